/*
 * Kernels on a block of rows of a tall matrix, which is row-major so that a row's numbers are read
 * together. They run in host memory only.
 *
 * A "pair" is two halves of one width, side by side: B X, then A X. Its "weights" have a row of
 * doubles, theta and w, for each of their columns.
 */
#ifndef TRIFLAME_KERNELS_CPU_TALL_H
#define TRIFLAME_KERNELS_CPU_TALL_H

#include "kernels/kernel.h"

/* (A, X, Y): Y := alpha A X, for the rows of the sparse A from first_row on. alpha is real. */
extern const Kernel sparse_product_kernel;

/* (S, Y, G): G := S^H Y, for a row-major G. */
extern const Kernel inner_products_kernel;

/*
 * (C, S): C.n columns of S := C.m columns of S, times C. The former start `shift` columns after the
 * latter, and S is just wide enough for both.
 */
extern const Kernel combine_kernel;

/*
 * (S, weights, sums): the sum of squares of each column of S, as a row of doubles. S ends in a
 * pair, and A X counts as the residuals A X - theta B X.
 */
extern const Kernel residual_squares_kernel;

/*
 * (d, weights, pair): the last weights.m residuals, each times its w, go to the columns from
 * `shift` on. Their rows are scaled by the doubles in d, if diag is FLA_NONUNIT_DIAG.
 */
extern const Kernel directions_kernel;

#endif
