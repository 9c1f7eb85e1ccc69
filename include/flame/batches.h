/**
 * @file
 * One operation on many matrices of one shape.
 */
#ifndef TRIFLAME_FLAME_BATCHES_H
#define TRIFLAME_FLAME_BATCHES_H

#include "types.h"

/**
 * `count` matrices shaped like `first`, each `stride` elements after the one before. `first` is a
 * flat view, on the host or on a device. Members may be interleaved. An input with a stride of 0 is
 * shared by all members. Outputs must not overlap each other or an input.
 */
typedef struct FLA_Batch {
    FLA_Obj first;
    dim_t count, stride;
} FLA_Batch;

/**
 * FLA_Trinv, FLA_Chol and FLA_SPDinv on each member. A member that fails spoils no other.
 *
 * `statuses` is NULL, or has an entry for each member, which gets FLA_SUCCESS or the failed row.
 * If a member fails, the call returns FLA_BATCH_FAILED. With `statuses` NULL, the handler is also
 * told the first such member and its row.
 *
 * For A in CUDA memory, `statuses` must be in CUDA memory too. A call that is given it only queues
 * its work, and returns FLA_SUCCESS. For A in an OpenCL buffer, `statuses` is a host array.
 */
FLA_Error FLA_Trinv_batch(FLA_Uplo uplo, FLA_Diag diag, FLA_Batch A, FLA_Error *statuses);
FLA_Error FLA_Chol_batch(FLA_Uplo uplo, FLA_Batch A, FLA_Error *statuses);
FLA_Error FLA_SPDinv_batch(FLA_Uplo uplo, FLA_Batch A, FLA_Error *statuses);

/** FLA_Trsm and FLA_Trmm on each pair of members. The counts must be equal. */
FLA_Error FLA_Trsm_batch(FLA_Side side, FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag,
                         FLA_Obj alpha, FLA_Batch A, FLA_Batch B);
FLA_Error FLA_Trmm_batch(FLA_Side side, FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag,
                         FLA_Obj alpha, FLA_Batch A, FLA_Batch B);

/** Overwrites each B with the solution of its system. A holds the factors from FLA_Chol_batch. */
FLA_Error FLA_Chol_solve_batch(FLA_Uplo uplo, FLA_Batch A, FLA_Batch B);

/**
 * FLA_LU_piv on each member, which may be rectangular. Each member of p is an FLA_INT vector, which
 * gets min(m, n) pivots. A singular member is factored to the end, and its status is the row of its
 * first zero pivot. `statuses` and the result are as for FLA_Chol_batch.
 */
FLA_Error FLA_LU_piv_batch(FLA_Batch A, FLA_Batch p, FLA_Error *statuses);

/**
 * Overwrites each B with the solution of its system. A and p are from FLA_LU_piv_batch. A pivot
 * that is negative or points past the last row is refused, except in CUDA memory. There the call
 * does not wait to see the pivots, and that member's solution is all NaN.
 */
FLA_Error FLA_LU_piv_solve_batch(FLA_Batch A, FLA_Batch p, FLA_Batch B);

#endif
