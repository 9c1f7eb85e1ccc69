/* What the files of the batch routines share. */
#ifndef TRIFLAME_BACKENDS_CUDA_BATCH_BATCH_H
#define TRIFLAME_BACKENDS_CUDA_BATCH_BATCH_H

#include "backends/cuda/module.h"
#include "kernels/batch.h"

#ifdef __cplusplus
extern "C" {
#endif

/*
 * A routine that is given this stream acts on every member. Its tiles are parts of the first member
 * of A, B or p, so the recursions of single matrices serve batches as they are.
 */
typedef struct BatchStream {
    Stream stream; /* first, so that the stream leads back here */
    Batch batch;   /* A and B each start at their `memory`, which tells their parts apart */
} BatchStream;

static inline const Batch *batch_of(const Stream *stream)
{
    return &((const BatchStream *)stream)->batch;
}

/* The largest order that a kernel holds in shared memory. */
static inline dim_t largest_batch_leaf(FLA_Datatype type)
{
    return type == FLA_DOUBLE_COMPLEX ? 48 : 64;
}

/* What one launch does to a triangle, in this order. */
enum {
    STEP_CHOL = 1,
    STEP_TRINV = 2,
    STEP_TTMM = 4,
    STEP_FIRST = 8 /* it sets every status, and reads none */
};

/*
 * These leave a member alone if its status is a failure. The leaves take a triangle up to the
 * largest order, and only the inverse and the updates take an upper one.
 */
Status batch_factor_leaf(Stream *stream, unsigned steps, Triangle A, dim_t first_row);
Status batch_update_leaf(Stream *stream, BatchOperation operation, Scalar alpha, Triangle A,
                         Tile B);

enum {
    MOST_LU_ROWS = 1024 /* each has a thread */
};

/* The most columns of a panel with so many rows that one launch factors. It may be 0. */
dim_t widest_batch_panel(FLA_Datatype type, dim_t rows);

/* A leaf of lu_recursive. The one at row 0 sets every status, and a later one only adds failures.
 */
Status batch_lu_panel(Stream *stream, Tile A, Tile p, dim_t first_row, FLA_Error *statuses);

/* A := P A, for at most MOST_LU_ROWS rows. A pivot outside A swaps nothing. */
Status batch_swap_rows(Stream *stream, Tile p, Tile A);

/* Fills B with NaN in each member that has such a pivot. */
Status batch_mark_bad_pivots(Stream *stream, Tile p, Tile B);

/* C := alpha A B + beta C. If it is Hermitian, only its lower triangle is used. */
Status batch_gemm(Stream *stream, bool is_hermitian, Scalar alpha, Tile A, Tile B, Scalar beta,
                  Tile C);

Status batch_fill_zeros(Stream *stream, Tile B);

/*
 * Before an inverse by blocks: sets the statuses, and scales up each column whose pivot is tiny.
 * `is_tiny` has a flag for each row of each member. Afterwards, the same rows must be scaled up.
 */
Status batch_examine_pivots(Stream *stream, Triangle A, bool *is_tiny);
Status batch_scale_rows(Stream *stream, Triangle A, const bool *is_tiny);

Status batch_find_failure(Stream *stream, const FLA_Error *statuses, dim_t count, int failure[2]);
Status batch_find_zero(Stream *stream, Tile A, int failure[2]);

#ifdef __cplusplus
}
#endif

#endif
