#include "lapack/singularity.h"

#include <fenv.h>

#include "base/columns.h"
#include "base/elements.h"
#include "base/leaves.h"
#include "base/rounding.h"
#include "kernels/lu.h"
#include "lapack/lapack.h"
#include "supermatrix/exec/memory_space.h"

/* The square of a leaf that the main diagonal runs through. It may be empty. */
static Tile diagonal_part(Tile leaf, dim_t top, dim_t left)
{
    const dim_t first = max_dim(top, left);
    const dim_t end = min_dim(top + leaf.m, left + leaf.n);

    return first < end ? tile_part(leaf, first - top, first - left, end - first, end - first)
                       : tile_part(leaf, 0, 0, 0, 0);
}

/* Leaves are visited by columns, so the diagonal comes in its order. */
static void find_zero_in_leaf(Tile leaf, dim_t top, dim_t left, void *context)
{
    FLA_Error *first = context;
    const FLA_Error row = tile_first_zero_pivot(diagonal_part(leaf, top, left));

    if (*first == FLA_SUCCESS && row != FLA_SUCCESS)
        *first = row + (FLA_Error)max_dim(top, left);
}

static FLA_Error first_zero_pivot(FLA_Obj A)
{
    FLA_Error row = FLA_SUCCESS;

    if (is_leaf(A))
        return tile_first_zero_pivot(tile_of(A));
    for_each_leaf(A, find_zero_in_leaf, &row);
    return row;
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

FLA_Error find_zero_pivot(Check *check, FLA_Obj A)
{
    if (!is_on_device(A))
        return find_singularity(FLAT, A);
    return space_run(space_of(check, A), &zero_in_column_kernel, NULL,
                     (Tile[]){tile_diagonal(footprint(A))});
}

void report_zero_pivot(Call *call, FLA_Obj A)
{
    if (is_on_device(A)) {
        const Tile diagonal = tile_diagonal(footprint(A));

        submit(call, &zero_in_column_kernel, (Arguments){.first_row = first_row_of(call, A)},
               (FLA_Obj[]){object_located(A.base->location, diagonal, &(Base){0})});
    } else if (is_leaf(A)) {
        submit(call, &zero_on_diagonal_kernel, (Arguments){.first_row = first_row_of(call, A)}, &A);
    } else {
        for (dim_t k = 0; k < min_dim(rows(A), columns(A)); k++)
            report_zero_pivot(call, block_at(A, k, k));
    }
}

static void find_tiny_in_leaf(Tile leaf, dim_t top, dim_t left, void *is_found)
{
    *(bool *)is_found |= tile_has_tiny_pivot(diagonal_part(leaf, top, left));
}

bool has_tiny_pivot(FLA_Obj A)
{
    bool is_found = false;

    if (is_leaf(A))
        return tile_has_tiny_pivot(stored_tile(A));
    for_each_leaf(unflagged(A), find_tiny_in_leaf, &is_found);
    return is_found;
}

static void mark_in_leaf(Tile leaf, dim_t top, dim_t left, void *marks)
{
    const Tile square = diagonal_part(leaf, top, left);

    for (dim_t k = 0; k < square.m; k++)
        ((bool *)marks)[max_dim(top, left) + k] =
            tile_has_tiny_pivot(tile_part(square, k, k, 1, 1));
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
