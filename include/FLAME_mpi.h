/**
 * @file
 * Matrices that are distributed over MPI ranks, in ScaLAPACK's block-cyclic layout.
 *
 * Link with `pkg-config --libs triflame-mpi`. A distributed matrix is a hierarchical object of
 * depth 1. These operations take such objects: FLASH_Chol(), FLASH_Chol_solve(), FLASH_SPDinv(),
 * FLASH_Trinv(), FLASH_Ttmm(), FLASH_Trsm(), FLASH_Trsv(), FLASH_Trmm(), FLASH_Gemm() and
 * FLASH_Herk(). Any other gives FLA_WRONG_MEMORY.
 *
 * Those operations are collective, as is each function below that says so. Every rank of the grid
 * makes the same calls in the same order, from one thread at a time, and gets the same status. If
 * that is FLA_FAILURE, the output is undefined. After any other error, no matrix has been written.
 *
 * A rank finds the others through any one of its operands. That may be a handle whose matrix it has
 * freed, or could not create. If it passes only zeroed objects, it tells the others on all its
 * grids. A grid whose next call is of the same function, or that first runs a region's graph, then
 * refuses every call on every rank. If it passes only local matrices, the call is a local one. The
 * other ranks then get an error when that rank makes a different call on the grid, frees the grid
 * and its matrices, or calls MPI_Finalize.
 */
#ifndef TRIFLAME_FLAME_MPI_H
#define TRIFLAME_FLAME_MPI_H

#include <mpi.h>

#include "FLAME.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/** The ranks of a communicator, arranged in rows and columns. */
typedef struct FLASH_Grid_struct *FLASH_Grid;

/** Whether consecutive ranks fill a row of the grid, or a column. */
typedef int FLASH_Grid_order;
#define FLASH_GRID_ROW_MAJOR    0
#define FLASH_GRID_COLUMN_MAJOR 1

/**
 * Arranges all the ranks of `comm` in a grid. It is collective.
 *
 * If `rows` or `columns` is 0, it is chosen so that the grid is as square as it can be. MPI must
 * have been started, at any thread level. The grid has its own duplicate of `comm`. From now on,
 * the ranks on one node share its cores and its cards out. A failure sets `*grid` to NULL.
 */
FLA_Error FLASH_Grid_create(MPI_Comm comm, int rows, int columns, FLASH_Grid_order order,
                            FLASH_Grid *grid);

/**
 * Frees a grid, and sets it to NULL. Every rank calls it, before or after MPI_Finalize, and none
 * waits for the others. Matrices on the grid stay usable until they are freed.
 */
FLA_Error FLASH_Grid_free(FLASH_Grid *grid);

/** The shape of a grid, and this rank's place in it. */
typedef struct FLASH_Grid_info {
    int rows, columns;
    int row, column;
    /** The bytes of matrices that this rank has received since the grid was created. */
    dim_t bytes_received;
} FLASH_Grid_info;

/** Describes a grid. A NULL grid is reported, and gives zeros. */
FLASH_Grid_info FLASH_Grid_get_info(FLASH_Grid grid);

/**
 * How a matrix is dealt out, as in a ScaLAPACK descriptor. Block (i, j) belongs to the rank in row
 * `(source_row + i) % rows` and column `(source_column + j) % columns` of the grid. Each rank keeps
 * its blocks in order, in one column-major array.
 */
typedef struct FLASH_Layout {
    /** The size of the whole matrix. */
    dim_t m, n;
    /** The size of a block. Blocks in the last row and column may be smaller. */
    dim_t mb, nb;
    /** The place in the grid of the rank that has the first block. */
    int source_row, source_column;
} FLASH_Layout;

/** Gives the size of this rank's array for a layout, as ScaLAPACK's numroc does. */
FLA_Error FLASH_Grid_local_size(FLASH_Grid grid, FLASH_Layout layout, dim_t *m, dim_t *n);

/**
 * Creates a distributed matrix with uninitialised elements. It is collective. Free it with
 * FLASH_Obj_free(). After a failure, `*H` is no matrix, and every call refuses it.
 */
FLA_Error FLASH_Obj_create_distributed(FLA_Datatype datatype, FLASH_Grid grid, FLASH_Layout layout,
                                       FLA_Obj *H);

/**
 * Lays a distributed matrix over each rank's own array in host memory, with no copy. It is
 * collective. `ld` is the distance between the array's columns, in elements. A rank that owns no
 * block may pass NULL. Free the matrix with FLASH_Obj_free_without_buffer().
 */
FLA_Error FLASH_Obj_create_distributed_over(FLA_Datatype datatype, FLASH_Grid grid,
                                            FLASH_Layout layout, void *buffer, dim_t ld,
                                            FLA_Obj *H);

/** The elements that one rank holds. Element (i, j) is at `buffer[i + j * ld]`. */
typedef struct FLASH_Local_array {
    void *buffer;
    dim_t m, n, ld;
} FLASH_Local_array;

/**
 * Returns this rank's part of a distributed matrix, or of a view. In a region, it first waits as
 * FLA_Obj_wait() does. Any other object is reported, and gives zeros.
 */
FLASH_Local_array FLASH_Obj_local_array(FLA_Obj H);

/**
 * Returns the row of H that row i of the local array holds, or the same for column j. All count
 * from 0. An index outside the array is reported, and gives 0.
 */
dim_t FLASH_Obj_global_row(FLA_Obj H, dim_t i);
dim_t FLASH_Obj_global_column(FLA_Obj H, dim_t j);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
