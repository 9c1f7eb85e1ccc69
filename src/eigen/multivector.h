/*
 * Passes over tall row-major matrices at a site, which do nothing once its check has failed. Small
 * operands are in host memory. kernels/multivector_routines.h explains pairs and weights.
 *
 * On the host a pass is a graph with a task for every block of rows. The blocks do not depend on
 * the threads, so neither do the results. On a device it is one kernel call, in the site's queue.
 */
#ifndef TRIFLAME_EIGEN_MULTIVECTOR_H
#define TRIFLAME_EIGEN_MULTIVECTOR_H

#include "base/columns.h"
#include "kernels/multivector.h"
#include "supermatrix/exec/memory_space.h"

/* Y := alpha A X, where A is the site's mirror of a sparse matrix. */
void sparse_product(MemorySpace space, double alpha, Tile A, Tile X, Tile Y);

/* The small G := S^H Y. G may have any layout, and more precision. */
void inner_products(MemorySpace space, Tile S, Tile Y, Tile G);

/* The C.n columns of S from `to` on := its C.m columns from `from` on, times the small C. */
void combine(MemorySpace space, Tile S, dim_t from, Tile C, dim_t to);

/* The norm of each column of S, which ends in a pair whose A X counts as the residuals. */
void residual_norms(MemorySpace space, Tile S, Tile weights, double norms[]);

/* The pair's columns from `to` on := its last weighted residuals, times diag(d) if d has memory. */
void residual_directions(MemorySpace space, Tile d, Tile weights, Tile pair, dim_t to);

/* These two take any layout. The second brings the largest part of each column near 1, exactly. */
bool is_finite_at(MemorySpace space, Tile X);
bool equilibrate_columns(MemorySpace space, Tile X); /* false if one is not finite */

#endif
