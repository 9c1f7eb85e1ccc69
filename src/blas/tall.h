/*
 * Passes over tall row-major matrices in host memory. Each is a graph with a task for every block
 * of rows, returns with its result, and does nothing once the check has failed. The blocks do not
 * depend on the threads, so neither do the results. kernels/cpu/tall.h explains pairs and weights.
 */
#ifndef TRIFLAME_BLAS_TALL_H
#define TRIFLAME_BLAS_TALL_H

#include "base/columns.h"
#include "base/sparse.h"

/* Y := alpha A X. */
void sparse_product(Check *check, double alpha, const Sparse *A, Tile X, Tile Y);

/* G := S^H Y. G may have any layout, and more precision. */
void inner_products(Check *check, Tile S, Tile Y, Tile G);

/* The C.n columns of S from `to` on := its C.m columns from `from` on, times C. */
void combine(Check *check, Tile S, dim_t from, Tile C, dim_t to);

/* The norm of each column of S, which ends in a pair whose A X counts as the residuals. */
void residual_norms(Check *check, Tile S, Tile weights, double norms[]);

/* The pair's columns from `to` on := its last weighted residuals, times any diag(d). */
void residual_directions(Check *check, const double *d, Tile weights, Tile pair, dim_t to);

#endif
