/* What the LU factorization shares with its solves, its inverse and its batches. */
#ifndef TRIFLAME_LAPACK_LU_H
#define TRIFLAME_LAPACK_LU_H

#include "kernels/lu.h"
#include "lapack/lapack.h"

static const FLA_Diag unit = FLA_UNIT_DIAG;

extern const Operation lu_piv_operation;       /* (p, A) */
extern const Operation lu_piv_solve_operation; /* (A, p, B, X) */

/* A := P A, or P^T A if trans is FLA_TRANSPOSE. The column p may have any blocks. */
void swap_rows(Call *call, FLA_Trans trans, FLA_Obj p, FLA_Obj A);

/* A := P A, for one block of pivots and one column of blocks. */
void swap_rows_of_panel(Call *call, FLA_Obj p, FLA_Obj A);

/* Checks that p is an FLA_INT vector, in any memory, that this entry accepts. */
void check_vector_of_ints(Check *check, Entry entry, FLA_Obj p);

/* The same, and that it goes with the checked output. Returns it as a column. */
FLA_Obj check_pivot_vector(Check *check, Entry entry, FLA_Obj p, const char *output_name,
                           FLA_Obj output);

/* Checks that this column has a pivot for each step of A. Returns it without any after those. */
FLA_Obj check_pivot_count(Check *check, FLA_Obj p, FLA_Obj A);

/*
 * Checks that the pivots stay within so many rows. If the open region has still to compute them, a
 * task checks them instead, and cancels those that would read bad ones.
 */
void check_pivot_values(Check *check, Entry entry, FLA_Obj p, dim_t row_count);

#endif
