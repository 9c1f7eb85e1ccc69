/* Kernels for the LU factorization. Pivots p are a column of ints, as in Routines.lu. */
#ifndef TRIFLAME_KERNELS_LU_H
#define TRIFLAME_KERNELS_LU_H

#include "kernels/kernel.h"

extern const Kernel lu_piv_kernel;   /* (p, A): A := L \ U, where P A = L U */
extern const Kernel lu_nopiv_kernel; /* (A): the same with P = I */

/* The same, but a zero pivot is not reported, since a failure would stop the later steps. */
extern const Kernel lu_piv_panel_kernel;
extern const Kernel lu_nopiv_panel_kernel;

/* (p, A): A := P A, or P^T A if `trans` is FLA_TRANSPOSE. */
extern const Kernel swap_rows_kernel;

/* (A, B): B := inv(L) B, where L is the unit lower triangle at the left of a wide A. */
extern const Kernel wide_trsm_kernel;

/* These fail at the first zero: on the diagonal of a matrix, or in a column. */
extern const Kernel zero_on_diagonal_kernel;
extern const Kernel zero_in_column_kernel;

/* Whether step i stays within so many rows. */
static inline bool is_valid_pivot(int pivot, dim_t i, dim_t row_count)
{
    return pivot >= 0 && i + (dim_t)pivot < row_count;
}

/* Of the factorization of an m by n matrix. */
static inline double lu_multiplications_for(dim_t m, dim_t n)
{
    const dim_t steps = min_dim(m, n);

    return product_of(m, n, steps) / 2 - product_of(steps, steps, steps) / 6;
}

static inline double lu_piv_multiplications(const Tile tiles[])
{
    return lu_multiplications_for(tiles[1].m, tiles[1].n);
}

static inline double lu_nopiv_multiplications(const Tile tiles[])
{
    return lu_multiplications_for(tiles[0].m, tiles[0].n);
}

/* A swap counts as one, since it takes at least as long. */
static inline double swap_multiplications(const Tile tiles[])
{
    return product_of(tiles[0].m, tiles[1].n, 1);
}

#endif
