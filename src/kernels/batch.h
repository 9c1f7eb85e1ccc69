/* One operation on many matrices of one shape, and what a back end offers to run it with. */
#ifndef TRIFLAME_KERNELS_BATCH_H
#define TRIFLAME_KERNELS_BATCH_H

#include "kernels/routines.h"

typedef enum BatchOperation {
    BATCH_TRINV,      /* A := X, where X A = I; a singular A stays as it is */
    BATCH_CHOL,       /* A := L, where A = L L^H */
    BATCH_SPDINV,     /* A := inv(A), for a positive definite A */
    BATCH_TRSM,       /* B := alpha inv(A) B */
    BATCH_TRMM,       /* B := alpha A B */
    BATCH_CHOL_SOLVE, /* B := inv(A A^H) B */
    BATCH_LU,         /* A := L \ U, where P A = L U; a singular A is completed */
    BATCH_LU_SOLVE    /* B := inv(U) inv(L) P B */
} BatchOperation;

/*
 * The tiles are those of the first member, with the case folded in. They may have any strides. None
 * is empty, and the count is not 0. A is lower in the three Cholesky operations, and conjugated
 * only where it is an input. B is never conjugated. The two LU operations use all of A's tile, and
 * have a column p of pivots, as in Routines.
 */
typedef struct Batch {
    BatchOperation operation;
    dim_t count;
    Triangle A;
    Tile B;
    dim_t a_stride, b_stride; /* in elements, from one member to the next */
    Scalar alpha;             /* 1 in the operations that have none; it may be 0 */

    /* Where A is the output: an entry for each member, in A's memory. `run` sets them all. */
    FLA_Error *statuses;

    Tile p;
    dim_t p_stride;
} Batch;

typedef struct BatchRoutines {
    /* Whether `run` can take this batch, and is faster than a loop over the single routines. */
    bool (*suits)(const Batch *batch);

    /*
     * Takes a batch that suits, or any range of its members. A member's result depends only on its
     * own numbers, to the bit. On a device it waits for nothing.
     */
    Status (*run)(Stream *stream, const Batch *batch);

    /*
     * On a device: if one of at most INT_MAX statuses is a failure, sets failure[0] to the index of
     * the first and failure[1] to its row. Those two are pinned, like a routine's pivot.
     */
    Status (*find_failure)(Stream *stream, const FLA_Error *statuses, dim_t count, int failure[2]);

    /*
     * On a device, before an LU solve: fills B with NaN in each member that has a pivot outside
     * its rows. The call cannot refuse those, since it does not wait to see them.
     */
    Status (*mark_bad_pivots)(Stream *stream, const Batch *batch);

    /* Like find_failure, for the first column with a zero. A has at most INT_MAX elements. */
    Status (*find_zero)(Stream *stream, Tile A, int failure[2]);
} BatchRoutines;

static inline bool writes_a(BatchOperation operation)
{
    return operation <= BATCH_SPDINV || operation == BATCH_LU;
}

static inline bool has_row_swaps(BatchOperation operation)
{
    return operation == BATCH_LU || operation == BATCH_LU_SOLVE;
}

/* The elements of A that the operation uses. */
static inline Band band_of_a(const Batch *batch)
{
    return has_row_swaps(batch->operation) ? everything : triangle(batch->A.uplo, batch->A.diag);
}

/* The `count` members that start at `first`. */
static inline Batch batch_part(Batch batch, dim_t first, dim_t count)
{
    const size_t size = type_size(batch.A.tile.type);

    batch.count = count;
    batch.A.tile.offset += first * batch.a_stride * size;
    batch.B.offset += first * batch.b_stride * size;
    batch.p.offset += first * batch.p_stride * sizeof(int);
    if (batch.statuses)
        batch.statuses += first;
    return batch;
}

#endif
