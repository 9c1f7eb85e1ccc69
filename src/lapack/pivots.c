#include "lapack/pivots.h"

#include <fenv.h>

#include "base/elements.h"
#include "base/leaves.h"
#include "base/rounding.h"
#include "lapack/lapack.h"

static FLA_Error first_zero_pivot(FLA_Obj A)
{
    if (is_leaf(A))
        return tile_first_zero_pivot(tile_of(A));
    for (dim_t k = 0; k < rows(A); k++) {
        const FLA_Error row = first_zero_pivot(block_at(A, k, k));

        if (row != FLA_SUCCESS)
            return row + (FLA_Error)(k * block_size_at(A, A.base->depth, ROWS));
    }
    return FLA_SUCCESS;
}

FLA_Error find_singularity(Entry entry, FLA_Obj A)
{
    if (!can_look_at(entry, A))
        return FLA_SUCCESS;
    await_object(A, TO_READ);
    return first_zero_pivot(A);
}

/* The inverse of one leaf makes its own search. */
void submit_search_for_zero(Call *call, FLA_Uplo uplo, FLA_Obj A)
{
    if (is_leaf(A) || scalar_rows(A) <= block_size_at(A, 1, ROWS) ||
        call->executor == &graph_executor)
        return;
    on_diagonal(call, &singularity_kernel, (Arguments){.beta = one, uplo, .diag = nonunit}, A);
    sync_call(call);
}

bool has_tiny_pivot(FLA_Obj A)
{
    if (is_leaf(A))
        return tile_has_tiny_pivot(stored_tile(A));
    for (dim_t k = 0; k < rows(A); k++) {
        if (has_tiny_pivot(block_at(A, k, k)))
            return true;
    }
    return false;
}

static void mark_in_leaf(Tile leaf, dim_t top, dim_t left, void *marks)
{
    for (dim_t k = 0; top == left && k < leaf.m; k++)
        ((bool *)marks)[top + k] = tile_has_tiny_pivot(tile_part(leaf, k, k, 1, 1));
}

bool *mark_tiny_pivots(FLA_Obj A)
{
    bool *marks = calloc(max_dim(scalar_rows(A), 1), sizeof *marks);

    if (marks)
        for_each_leaf(A, mark_in_leaf, marks);
    return marks;
}

typedef struct Scaling {
    const bool *is_marked;
    Band band;
} Scaling;

static void scale_up_leaf(Tile leaf, dim_t top, dim_t left, void *context)
{
    const Scaling *scaling = context;

    for (dim_t j = 0; j < leaf.n; j++) {
        if (scaling->is_marked[left + j])
            tile_scale(band_from(scaling->band, top, left + j), real_scalar(1 / epsilon(leaf.type)),
                       tile_part(leaf, 0, j, leaf.m, 1));
    }
}

void scale_up_columns(const bool is_marked[], FLA_Uplo uplo, FLA_Obj A)
{
    fenv_t callers;

    await_object(A, TO_WRITE);
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    for_each_leaf(A, scale_up_leaf, &(Scaling){is_marked, triangle(uplo, nonunit)});
    fesetenv(&callers);
}
