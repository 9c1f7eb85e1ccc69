/**
 * @file
 * The LU factorization, general solves and the general inverse.
 *
 * operations.h explains the `FLA_` and `FLASH_` forms of each name. The matrices may be in device
 * memory.
 *
 * The pivots p of an m by n matrix are an FLA_INT vector of min(m, n) entries, in the same memory
 * as the matrix. They are relative and zero-based: step i swaps rows i and `i + p[i]`. P is the
 * permutation that takes those steps in order.
 *
 * **Pivots.** A flat p may have more entries than it needs. So may the hierarchical column that
 * FLASH_LU_piv() gets with a tall A.
 *
 * A call that reads pivots checks them before it moves a row. A pivot that is negative, or points
 * past the last row, gives FLA_INVALID_VALUE, and nothing is written. In device memory, the check
 * waits for the stream.
 *
 * If an open region has still to compute the pivots, the check is a task, and FLASH_Queue_end()
 * returns the error. The swaps and solves are then cancelled, and X holds a copy of B.
 *
 * **Where it runs.**
 *
 * - On the cores, one task factors each panel, by recursion on its columns. A matrix with at most
 *   512 columns and four times as many rows is one recursion, whose products OpenBLAS's threads
 *   share.
 * - From host memory on GPUs, each block column stays on one device. A row of U is downloaded as
 *   soon as it is finished, and L takes its later swaps at the end.
 * - If the matrix outgrows the GPUs' caches, a group of block columns stays on the devices while
 *   the earlier panels stream past. A column that does not fit is left to the cores.
 * - In CUDA memory, the factorization is one kernel call, whatever the block size. A matrix that is
 *   not column-major is packed an eighth at a time, or 64 MiB if that is more.
 * - With OpenCL, panels and swaps run on the cores. So the factorization and the inverse use such a
 *   device only if you name it, and a buffer is factored on a copy.
 */
#ifndef TRIFLAME_FLAME_LU_H
#define TRIFLAME_FLAME_LU_H

#include "types.h"

/**
 * The form of a vector of pivots. LAPACK's are absolute and one-based: `ipiv[i] = p[i] + i + 1`.
 */
typedef int FLA_Pivot_type;
#define FLA_NATIVE_PIVOTS 700
#define FLA_LAPACK_PIVOTS 701

/**
 * Factors an m by n matrix as `P A = L U`, with partial pivoting, as LAPACK's getrf does.
 *
 * L and U overwrite A, and L's unit diagonal is not stored. Each pivot is the first of the largest
 * entries in its whole column, where a complex number counts as `|re| + |im|`. So the pivots are
 * LAPACK's, unless two candidates differ only by rounding.
 *
 * A singular A is factored to the end, and the call returns the zero-based row of the first zero
 * pivot. In a region that row comes from FLASH_Queue_end(), and no task is cancelled. Only an exact
 * zero counts. Rounding usually leaves a tiny pivot instead, which FLA_LU_rcond() reveals.
 *
 * The call divides by a subnormal or huge pivot, since its reciprocal would overflow or lose
 * digits. A NaN spreads through the factors and is not reported, but the pivots stay within the
 * matrix.
 *
 * A hierarchical A may have any depth and ragged edges. Its blocks must be square, and p must have
 * blocks of the same length. One thread factors each column of the outermost blocks, so keep those
 * narrow: about n / (2 t) columns for t threads.
 */
FLA_Error FLA_LU_piv(FLA_Obj A, FLA_Obj p);
FLA_Error FLASH_LU_piv(FLA_Obj A, FLA_Obj p);
FLA_Error FLA_LU_piv_blk_external(FLA_Obj A, FLA_Obj p);

/**
 * Factors a matrix as `A = L U`, without pivoting. That is stable only for some matrices, such as
 * diagonally dominant ones.
 */
FLA_Error FLA_LU_nopiv(FLA_Obj A);
FLA_Error FLASH_LU_nopiv(FLA_Obj A);

/**
 * Solves a square system from its LU factors: `X := inv(A) B`, as LAPACK's getrs does.
 *
 * X may be B, which is otherwise kept. A zero pivot is not reported, and gives infinities or NaN.
 *
 * To solve with the transpose, take the steps in the opposite order:
 *
 *     FLA_Trsm(FLA_LEFT, FLA_UPPER_TRIANGULAR, FLA_TRANSPOSE, FLA_NONUNIT_DIAG, FLA_ONE, A, B);
 *     FLA_Trsm(FLA_LEFT, FLA_LOWER_TRIANGULAR, FLA_TRANSPOSE, FLA_UNIT_DIAG, FLA_ONE, A, B);
 *     FLA_Apply_pivots(FLA_LEFT, FLA_TRANSPOSE, p, B);
 */
FLA_Error FLA_LU_piv_solve(FLA_Obj A, FLA_Obj p, FLA_Obj B, FLA_Obj X);
FLA_Error FLASH_LU_piv_solve(FLA_Obj A, FLA_Obj p, FLA_Obj B, FLA_Obj X);

/** Solves a square system from the factors of FLA_LU_nopiv(): `X := inv(A) B`. X may be B. */
FLA_Error FLA_LU_nopiv_solve(FLA_Obj A, FLA_Obj B, FLA_Obj X);
FLA_Error FLASH_LU_nopiv_solve(FLA_Obj A, FLA_Obj B, FLA_Obj X);

/**
 * Overwrites the LU factors of A with inv(A), as LAPACK's getri does.
 *
 * The computed inverse X has a small `X A - I`. A zero on U's diagonal returns its zero-based row,
 * and leaves the factors untouched. Both forms wait for their result, even inside a region. There
 * both the call and FLASH_Queue_end() return a failure.
 *
 * It inverts U, and then solves `X L = inv(U)` from the last panel to the first. The workspace is
 * one panel of L.
 */
FLA_Error FLA_LU_piv_inv(FLA_Obj A, FLA_Obj p);
FLA_Error FLASH_LU_piv_inv(FLA_Obj A, FLA_Obj p);

/**
 * Swaps rows or columns: `A := op(P) A` on the left, or `A := A op(P)` on the right, as LAPACK's
 * laswp does. p may have fewer steps than P has rows.
 */
FLA_Error FLA_Apply_pivots(FLA_Side side, FLA_Trans trans, FLA_Obj p, FLA_Obj A);
FLA_Error FLASH_Apply_pivots(FLA_Side side, FLA_Trans trans, FLA_Obj p, FLA_Obj A);

/** Sets a square A to the permutation matrix P. */
FLA_Error FLA_Form_perm_matrix(FLA_Obj p, FLA_Obj A);

/** Converts pivots of the other type to this one, in place. */
FLA_Error FLA_Shift_pivots_to(FLA_Pivot_type type, FLA_Obj p);

#endif
