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
    LONGEST_SMALL = 128,
    LONGEST_SHORT_TRMV = 4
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

/* A Case in one register. */
typedef struct PackedCase {
    int16_t uplo, trans;
    int32_t diag;
} PackedCase;

static inline Case unpack_case(PackedCase is)
{
    return (Case){is.uplo, is.trans, is.diag};
}

/* The shortest products cannot pay for a Step in memory. The increment is positive. */
typedef void ShortTrmv(PackedCase packed, long order, void *a, long lda, void *x, long incx);
__attribute__((visibility("hidden"))) ShortTrmv short_trmv_s, short_trmv_d, short_trmv_c,
    short_trmv_z;

static inline void short_trmv(Case is, const Tile *A, const Tile *x)
{
    ShortTrmv *const in_type[] = {short_trmv_s, short_trmv_d, short_trmv_c, short_trmv_z};

    in_type[type_index(A->type)]((PackedCase){(int16_t)is.uplo, (int16_t)is.trans, is.diag},
                                 (long)A->m, A->memory, (long)A->cs, x->memory, (long)x->rs);
}

/* The row swaps of an LU_SOLVE: B := P B, or P^T B if it is transposed. */
void permute_by_loops(const Step *step, const Output *B);

static inline Loops *loops_for(const Step *step, FLA_Datatype type)
{
    return step_loops[step->kind].in_type[type_index(type)];
}

#endif
