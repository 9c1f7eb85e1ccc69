/**
 * @file
 * The LU factorization, and what is done with its factors and pivots. The forms of a name are those
 * of operations.h.
 *
 * Pivots p are an FLA_INT vector in the same memory as the matrices. They are relative and
 * zero-based: step i swaps rows i and i + p[i]. P is the permutation that takes those steps in
 * order. A call that reads pivots refuses any that is negative or points past the last row.
 */
#ifndef TRIFLAME_FLAME_LU_H
#define TRIFLAME_FLAME_LU_H

#include "types.h"

/** LAPACK's pivots are absolute and one-based: ipiv[i] = p[i] + i + 1. */
typedef int FLA_Pivot_type;
#define FLA_NATIVE_PIVOTS 700
#define FLA_LAPACK_PIVOTS 701

/**
 * A := L \ U, where P A = L U, as LAPACK's getrf does. A is m by n, L has a unit diagonal, and p
 * gets min(m, n) pivots. Hierarchical A has square blocks, and p has blocks of the same length.
 * A singular A is factored to the end, and the zero-based row of the first zero pivot is returned.
 */
FLA_Error FLA_LU_piv(FLA_Obj A, FLA_Obj p);
FLA_Error FLASH_LU_piv(FLA_Obj A, FLA_Obj p);
FLA_Error FLA_LU_piv_blk_external(FLA_Obj A, FLA_Obj p);

/** The same without pivoting, which is stable only for some A, such as a diagonally dominant one.
 */
FLA_Error FLA_LU_nopiv(FLA_Obj A);
FLA_Error FLASH_LU_nopiv(FLA_Obj A);

/** X := inv(A) B, from the factors of a square A. X may be B. A zero pivot is not reported. */
FLA_Error FLA_LU_piv_solve(FLA_Obj A, FLA_Obj p, FLA_Obj B, FLA_Obj X);
FLA_Error FLASH_LU_piv_solve(FLA_Obj A, FLA_Obj p, FLA_Obj B, FLA_Obj X);
FLA_Error FLA_LU_nopiv_solve(FLA_Obj A, FLA_Obj B, FLA_Obj X);
FLA_Error FLASH_LU_nopiv_solve(FLA_Obj A, FLA_Obj B, FLA_Obj X);

/**
 * Overwrites the factors of A with inv(A). As with LAPACK's getri, the computed inverse X has a
 * small X A - I. A zero on U's diagonal returns its zero-based row and leaves A untouched. Both
 * forms wait for their result, even inside a region.
 */
FLA_Error FLA_LU_piv_inv(FLA_Obj A, FLA_Obj p);
FLA_Error FLASH_LU_piv_inv(FLA_Obj A, FLA_Obj p);

/** A := op(P) A on the left, or A op(P) on the right. p may have fewer steps than P has rows. */
FLA_Error FLA_Apply_pivots(FLA_Side side, FLA_Trans trans, FLA_Obj p, FLA_Obj A);
FLA_Error FLASH_Apply_pivots(FLA_Side side, FLA_Trans trans, FLA_Obj p, FLA_Obj A);

/** A := P, for a square A. */
FLA_Error FLA_Form_perm_matrix(FLA_Obj p, FLA_Obj A);

/** Converts pivots of the other type to this one, in place. */
FLA_Error FLA_Shift_pivots_to(FLA_Pivot_type type, FLA_Obj p);

#endif
