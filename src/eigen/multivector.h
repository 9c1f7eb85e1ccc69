/*
 * Operations on multivectors, which are row-major matrices with many rows and few columns. They do
 * nothing once the memory space's check has failed. Small operands are in host memory.
 * kernels/multivector_routines.h explains pairs and weights.
 *
 * On the host, an operation is a graph with a task for each block of rows. The blocks do not depend
 * on the number of threads, so neither do the results. On a device, it is one kernel call in the
 * memory space's stream.
 */
#ifndef TRIFLAME_EIGEN_MULTIVECTOR_H
#define TRIFLAME_EIGEN_MULTIVECTOR_H

#include "base/columns.h"
#include "kernels/multivector.h"
#include "supermatrix/exec/memory_space.h"

/* The rows of a multivector that one task gets. */
dim_t block_height(Tile A);

/* An operand of a kernel. Each task gets `height` of its rows, or all of them if that is 0. */
typedef struct Partitioned {
    Tile tile;
    dim_t height;
} Partitioned;

/* Runs a kernel on the host, with a task for each block of its last operand. */
void run_as_tasks(Check *check, const Kernel *kernel, Arguments arguments,
                  const Partitioned parts[]);

/* Y := alpha A X, where A is the memory space's copy of a sparse matrix. */
void sparse_product(MemorySpace space, double alpha, Tile A, Tile X, Tile Y);

/* The small G := S^H Y. G may have any layout, and more precision. */
void inner_products(MemorySpace space, Tile S, Tile Y, Tile G);

/* S(:, to : to + C.n) := S(:, from : from + C.m) C, for a small C. The ranges may overlap. */
void combine(MemorySpace space, Tile S, dim_t from, Tile C, dim_t to);

/*
 * The norm of each column of S. S ends in a pair [B X, A X], and the norms of the residuals take
 * the place of those of A X.
 */
void residual_norms(MemorySpace space, Tile S, Tile weights, double norms[]);

/*
 * Forms the last weighted residuals of a pair [B X, A X], and stores them in its columns from `to`
 * on. If d has memory, they are multiplied by diag(d).
 */
void residual_directions(MemorySpace space, Tile d, Tile weights, Tile pair, dim_t to);

/* These two take any layout. The second scales each column by a power of two, to a size near 1. */
bool is_finite_in(MemorySpace space, Tile X);
bool equilibrate_columns(MemorySpace space, Tile X); /* false if one is not finite */

#endif
