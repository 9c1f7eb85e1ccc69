/*
 * Plain loops on the calling thread, which need no memory or library. They take the steps that are
 * too small to pay for the way into the library, and are the last resort for any other.
 */
#ifndef TRIFLAME_NETLIB_LOOPS_H
#define TRIFLAME_NETLIB_LOOPS_H

#include "netlib/step.h"

typedef FLA_Error Loops(const Step *step, const Output *B);

typedef struct StepLoops {
    Loops *in_type[FLOATING_TYPES];
    dim_t most_work[FLOATING_TYPES]; /* for which they beat the library */
} StepLoops;

extern __attribute__((visibility("hidden"))) const StepLoops step_loops[STEP_KINDS];

enum {
    LONGEST_FOR_LOOPS = 128
};

/* The work is the product of a step's three sizes. With one column, the loops always win. */
static inline bool suits_loops(const Step *step, const Tile *B)
{
    const dim_t inner = step->A ? step->A->m : min_dim(B->m, B->n);

    if (B->m > LONGEST_FOR_LOOPS || B->n > LONGEST_FOR_LOOPS)
        return false;
    return (B->n == 1 && B->rs == 1 && step->kind != TBSV) ||
           B->m * B->n * inner <= step_loops[step->kind].most_work[type_index(B->type)];
}

/* Returns FLA_SUCCESS or a failed pivot's row. */
static inline FLA_Error run_by_loops(const Step *step, const Output *B)
{
    return step_loops[step->kind].in_type[type_index(B->tile.type)](step, B);
}

#endif
