/*
 * Plain loops on the calling thread, which need no memory or library. They take the steps that are
 * too small to pay for the way into the library, and are the last resort for any other.
 */
#ifndef TRIFLAME_NETLIB_LOOPS_H
#define TRIFLAME_NETLIB_LOOPS_H

#include "netlib/step.h"

/* Returns FLA_SUCCESS or a failed pivot's row. */
typedef FLA_Error Loops(const Step *step, const Output *B);

typedef struct StepLoops {
    Loops *in_type[FLOATING_TYPES];
    dim_t most_work[FLOATING_TYPES]; /* for which they beat the library */
} StepLoops;

extern __attribute__((visibility("hidden"))) const StepLoops step_loops[STEP_KINDS];

enum {
    LONGEST_SMALL = 128
};

static inline bool is_small(const Tile *B)
{
    return B->m <= LONGEST_SMALL && B->n <= LONGEST_SMALL;
}

/* The product of a small step's three sizes. */
static inline dim_t work_of(const Step *step, const Tile *B)
{
    return B->m * B->n * (step->A ? step->A->m : min_dim(B->m, B->n));
}

/* With one column, the loops always win. */
static inline bool suits_loops(const Step *step, const Tile *B)
{
    return is_small(B) &&
           ((B->n == 1 && B->rs == 1) ||
            work_of(step, B) <= step_loops[step->kind].most_work[type_index(B->type)]);
}

/* The row swaps of an LU_SOLVE: B := P B, or P^T B if it is transposed. */
void permute_by_loops(const Step *step, const Output *B);

static inline Loops *loops_for(const Step *step, FLA_Datatype type)
{
    return step_loops[step->kind].in_type[type_index(type)];
}

#endif
