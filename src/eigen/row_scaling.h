/* A real diagonal matrix that multiplies the rows of vectors, on a device or on the host. */
#ifndef TRIFLAME_EIGEN_ROW_SCALING_H
#define TRIFLAME_EIGEN_ROW_SCALING_H

#include "base/sparse.h"
#include "supermatrix/exec/memory_space.h"

/* A struct of zeros is the identity. */
typedef struct RowScaling {
    Sparse *matrix;
    Tile mirror; /* its copy in the memory space */
} RowScaling;

/* Row i is multiplied by 2^exponents[i]. Free it even if the check has failed. */
RowScaling row_scaling_create(MemorySpace space, FLA_Datatype type, dim_t n,
                              const double exponents[]);
void row_scaling_free(MemorySpace space, RowScaling D);

static inline double row_factor(RowScaling D, dim_t i)
{
    return D.matrix ? sparse_at(D.matrix, i, i).real : 1;
}

/* Y := D X in the memory space. X and Y have any layouts, and do not overlap. */
void copy_scaled(MemorySpace space, RowScaling D, Tile X, Tile Y);

/* X := D X on the host. */
void scale_rows(RowScaling D, Tile X);

/* D A D, to be freed with free. NULL if the check has failed. */
Sparse *scaled_on_both_sides(Check *check, RowScaling D, const Sparse *A);

#endif
