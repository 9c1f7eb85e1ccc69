/**
 * @file
 * One operation on many matrices of one shape.
 *
 * The matrices of a batch are its members. Each call takes the datatypes and options of the call
 * for a single matrix. The order and the count may be any size, or 0. A member that fails, or that
 * holds a NaN, spoils no other. In a region, a batch call waits for the tasks that use its members,
 * and returns its own status.
 *
 * **Statuses.** `statuses` is NULL, or has an entry for each member. An entry gets FLA_SUCCESS, or
 * the zero-based row of the member's first failed pivot. If a member fails, the call returns
 * FLA_BATCH_FAILED. With `statuses` NULL, the handler is also told the first such member and its
 * row.
 *
 * For A in an OpenCL buffer, `statuses` is a host array. For A in CUDA memory, it must be device,
 * managed or pinned memory. A call that is given it then only queues its work, and returns
 * FLA_SUCCESS. A call on CUDA memory waits for its stream only if a member could fail and
 * `statuses` is NULL.
 *
 * **Mistakes.** These are refused before anything is written:
 *
 * - FLA_OBJECTS_OVERLAP: members of an output share an element with each other, with another
 *   operand or with `statuses`. The unused triangle counts too.
 * - FLA_NONCONFORMAL_DIMENSIONS: the counts differ. Give a shared A the count of B, and not 1.
 * - FLA_SIZE_TOO_LARGE: the count or the stride is too large for any memory, as a negative one
 *   would be.
 * - FLA_INVALID_ELEMTYPE: `first` is hierarchical.
 * - FLA_WRONG_MEMORY: the operands and `statuses` are in different memories, or the last member
 *   lies outside device memory.
 * - FLA_INVALID_STRIDES: interleaved operands have unrelated strides, and the search for an overlap
 *   takes more than 2^25 steps. For the usual layouts, the time of that check does not grow with
 *   the count.
 *
 * **Rounding.** Each member has the accuracy of a single call, though its last bits may differ. One
 * method computes all the members, so equal members give equal bits. A host batch on GPUs has two
 * exceptions: cards of different models may round differently, and the cores take over if a card
 * runs out of memory. From call to call, the method may change with the count, the layout and the
 * number of threads.
 *
 * **Where a batch runs.**
 *
 * - A host batch under about 2 million flops and 500 kB takes one pass on the calling thread. Up to
 *   five members take a loop of single calls.
 * - A larger host batch runs in chunks, on every thread. Small orders have one member in each
 *   vector lane.
 * - Members that are too few to keep the threads busy, or over 16 MiB each, take a loop of single
 *   calls. Only such a loop uses a block size or a variant that you have chosen.
 * - In CUDA memory, batch kernels run in the output's stream. A few large members take the single
 *   calls' kernels, and so does an LU of more than 1024 rows.
 * - An OpenCL buffer is copied to the host and back in chunks, and the call may wait for its queue.
 *   Members of 2 million flops or more take a loop of single calls.
 *
 * Most batches are bound by memory, so a copy to a GPU would cost more than it saves. By default, a
 * host batch may go to a GPU only if it has 4 flops for each byte. For Cholesky in double, that
 * means order 96. Such a batch starts on the cores, and the times of earlier calls then decide.
 * CUDA devices that `TRIFLAME_DEVICES` names get every batch, and OpenCL devices get only large
 * members. A batch travels in chunks of 4 MiB, and copies overlap with the computation.
 *
 * **Workspace.** It does not grow with the count. A host batch that goes to a GPU takes up to 128
 * MiB of host memory. On CUDA memory, a factorization without `statuses` takes up to 8 MiB, and a
 * large member takes what a single call does. A large member is copied whole if neither of its
 * strides is 1. It is also copied if the members are not aligned alike, and BLAS might round them
 * differently.
 */
#ifndef TRIFLAME_FLAME_BATCHES_H
#define TRIFLAME_FLAME_BATCHES_H

#include "lu.h"

/**
 * Many matrices of one shape, at equal distances in memory.
 *
 * Members may be interleaved, and the operands of a call may have different layouts. Outputs must
 * not overlap each other or an input.
 */
typedef struct FLA_Batch {
    /** The first member: a flat view, on the host or a device. An empty batch needs no buffer. */
    FLA_Obj first;

    /**
     * `count` is the number of members. `stride` is the number of elements from one member to the
     * next. An input with a stride of 0 is shared by all members.
     */
    dim_t count, stride;
} FLA_Batch;

/** Inverts each triangular member, as FLA_Trinv() does. A singular member stays as it was. */
FLA_Error FLA_Trinv_batch(FLA_Uplo uplo, FLA_Diag diag, FLA_Batch A, FLA_Error *statuses);

/**
 * Computes the Cholesky factor of each member, as FLA_Chol() does.
 *
 * A member that fails in row k has the factor of its leading k by k block. The rest of its triangle
 * is undefined.
 */
FLA_Error FLA_Chol_batch(FLA_Uplo uplo, FLA_Batch A, FLA_Error *statuses);

/**
 * Inverts each positive definite member, as FLA_SPDinv() does. A failed member's triangle is
 * undefined.
 */
FLA_Error FLA_SPDinv_batch(FLA_Uplo uplo, FLA_Batch A, FLA_Error *statuses);

/**
 * Solves a triangular system for each pair of members, as FLA_Trsm() does. A zero on a diagonal
 * gives infinities or NaN in that member's solution.
 */
FLA_Error FLA_Trsm_batch(FLA_Side side, FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag,
                         FLA_Obj alpha, FLA_Batch A, FLA_Batch B);

/** Multiplies each member of B by a triangular member of A, as FLA_Trmm() does. */
FLA_Error FLA_Trmm_batch(FLA_Side side, FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag,
                         FLA_Obj alpha, FLA_Batch A, FLA_Batch B);

/** Overwrites each B with the solution of its system. A holds the factors from FLA_Chol_batch(). */
FLA_Error FLA_Chol_solve_batch(FLA_Uplo uplo, FLA_Batch A, FLA_Batch B);

/**
 * Computes the LU factors of each member, as FLA_LU_piv() does. Members may be rectangular.
 *
 * Each member of p is an FLA_INT vector, which gets min(m, n) pivots. A singular member is factored
 * to the end, and its status is the row of its first zero pivot. A NaN is no failure, and its
 * pivots stay in range.
 */
FLA_Error FLA_LU_piv_batch(FLA_Batch A, FLA_Batch p, FLA_Error *statuses);

/**
 * Overwrites each B with the solution of its system. A and p are from FLA_LU_piv_batch().
 *
 * A pivot that is negative, or points past the last row, gives FLA_INVALID_VALUE. In CUDA memory
 * the call does not wait to see the pivots, and that member's solution is all NaN instead.
 */
FLA_Error FLA_LU_piv_solve_batch(FLA_Batch A, FLA_Batch p, FLA_Batch B);

/**
 * Converts each vector of pivots in place, as FLA_Shift_pivots_to() does. LAPACK's pivots are also
 * those of cuBLAS's batched LU. In CUDA memory the call only queues its work.
 */
FLA_Error FLA_Shift_pivots_to_batch(FLA_Pivot_type type, FLA_Batch p);

/**
 * Finds the first member that has failed, in the statuses that a call on A has written.
 *
 * Returns that member's row, or FLA_SUCCESS if none has failed. Unless `member` is NULL, it gets
 * the number of such a member. For A in CUDA memory, the device makes the search, and the call
 * waits for A's stream. So you can queue more work between a factorization and this call.
 */
FLA_Error FLA_Batch_find_failure(FLA_Batch A, const FLA_Error *statuses, dim_t *member);

/**
 * Finds the first zero on the diagonals of square members, which FLA_Trsm_batch() would divide by.
 *
 * The result and `member` are as for FLA_Batch_find_failure(). On a device, the call waits for A's
 * stream.
 */
FLA_Error FLA_Batch_find_zero_pivot(FLA_Batch A, dim_t *member);

#endif
