/**
 * @file
 * Sparse matrices, for the eigensolver.
 */
#ifndef TRIFLAME_FLAME_SPARSE_H
#define TRIFLAME_FLAME_SPARSE_H

#include "types.h"

/**
 * A sparse matrix in host memory, with at most 2^31 - 1 rows and columns. It never changes, so
 * threads may share it.
 */
typedef struct FLA_Sparse_struct *FLA_Sparse;

/**
 * Creates a sparse matrix from a copy of compressed sparse rows.
 *
 * Indices count from 0. Row i has the entries from `row_starts[i]` up to `row_starts[i + 1]` of
 * `columns` and `values`. A row's entries may come in any order, and repeated ones add up. A
 * Hermitian matrix needs both of its triangles.
 */
FLA_Error FLA_Sparse_create_from_csr(FLA_Datatype datatype, dim_t m, dim_t n, const int *row_starts,
                                     const int *columns, const void *values, FLA_Sparse *A);

/** Creates a sparse matrix as FLA_Sparse_create_from_csr() does, from 64-bit indices. */
FLA_Error FLA_Sparse_create_from_csr64(FLA_Datatype datatype, dim_t m, dim_t n,
                                       const long *row_starts, const long *columns,
                                       const void *values, FLA_Sparse *A);

/** Creates a copy of `old` in any datatype. A real copy takes the real part. */
FLA_Error FLA_Sparse_create_copy_of(FLA_Datatype datatype, FLA_Sparse old, FLA_Sparse *A);

/** Reads a sparse matrix from any file that FLA_Obj_read_file() reads, in the same datatype. */
FLA_Error FLA_Sparse_read_file(const char *path, FLA_Sparse *A);

/** Frees `*A`, unless it is NULL, and sets it to NULL. */
void FLA_Sparse_free(FLA_Sparse *A);

/**
 * Returns the datatype, the rows, the columns, or the number of entries that are not zero. Each is
 * 0 on an error.
 */
FLA_Datatype FLA_Sparse_datatype(FLA_Sparse A);
dim_t FLA_Sparse_length(FLA_Sparse A);
dim_t FLA_Sparse_width(FLA_Sparse A);
dim_t FLA_Sparse_nonzeros(FLA_Sparse A);

#endif
