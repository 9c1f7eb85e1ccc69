#include "eigen/row_scaling.h"

#include "base/elements.h"
#include "base/memory.h"
#include "base/rounding.h"
#include "eigen/multivector.h"

RowScaling row_scaling_create(MemorySpace space, FLA_Datatype type, dim_t n,
                              const double exponents[])
{
    RowScaling D = {.matrix = sparse_create(space.check, type, n, n, n)};

    if (!D.matrix)
        return D;
    for (dim_t i = 0; i < n; i++)
        sparse_set_row(D.matrix, i, &(RowEntry){i, real_scalar(exp2(exponents[i]))}, 1);
    D.mirror = space_mirror(space, sparse_as_tile(D.matrix), "the scales of the rows");
    return D;
}

void row_scaling_free(MemorySpace space, RowScaling D)
{
    space_drop(space, D.mirror);
    free(D.matrix);
}

/* The sparse product takes row-major operands, and a single column is always one. */
void copy_scaled(MemorySpace space, RowScaling D, Tile X, Tile Y)
{
    if (!D.matrix) {
        space_copy(space, X, Y);
        return;
    }

    const dim_t width = X.cs == 1 && Y.cs == 1 ? X.n : 1;

    for (dim_t j = 0; j < X.n; j += width)
        sparse_product(space, 1, D.mirror, tile_columns(X, j, width), tile_columns(Y, j, width));
}

void scale_rows(RowScaling D, Tile X)
{
    for (dim_t i = 0; i < X.m && D.matrix; i++)
        tile_scale(everything, real_scalar(row_factor(D, i)), tile_row(X, i));
}

Sparse *scaled_on_both_sides(Check *check, RowScaling D, const Sparse *A)
{
    RowEntry *row = allocate_zeros(check, (double)A->n, sizeof *row, "a row");
    Sparse *scaled = sparse_create(check, A->datatype, A->m, A->n, A->starts[A->m]);

    for (dim_t i = 0; i < A->m && scaled; i++) {
        dim_t count = 0;

        FOR_EACH_ENTRY (k, A, i) {
            const dim_t j = sparse_columns(A)[k];
            const Scalar half_scaled = scalar_times(row_factor(D, j), sparse_value(A, k));

            row[count++] = (RowEntry){j, scalar_times(row_factor(D, i), half_scaled)};
        }
        sparse_set_row(scaled, i, row, count);
    }
    free(row);
    return scaled;
}
