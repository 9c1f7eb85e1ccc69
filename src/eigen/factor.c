#include "eigen/factor.h"

#include "base/columns.h"
#include "base/elements.h"
#include "base/memory.h"
#include "base/rounding.h"
#include "eigen/multivector.h"

/* A second or two on a few cores, and memory that any workstation can spare. */
static const double affordable_flops = 5e10;
static const double affordable_bytes = 1 << 30;

enum {
    /* A band this narrow is no larger than a few of the vectors, whatever their length. */
    ALWAYS_AFFORDABLE_ROWS = 8,

    /* Blocks of vectors to leave free on a device: two for Tbsv, and one for the other kernels. */
    SPARE_BLOCKS = 3
};

Factor factor_plan(const Operator *A, const Operator *B)
{
    const Sparse *matrix = A->given.matrix;
    const Ordering ordering = rcm_ordering(A->staging.space.check, matrix, B->given.matrix);
    const bool is_dense = 2 * ordering.bandwidth >= matrix->m;
    const dim_t height = is_dense ? matrix->m : ordering.bandwidth + 1;

    return (Factor){A, B, ordering, tile_packed(matrix->datatype, height, matrix->m, NULL),
                    .is_dense = is_dense};
}

double affordable_attempts(const Factor *factor)
{
    const Tile L = factor->storage;
    const double numbers = (double)L.m * (double)L.n;
    const double bytes = numbers * (double)type_size(L.type);
    const double flops = flops_of(L.type, numbers * (double)L.m / (factor->is_dense ? 6 : 2));

    if (L.m <= ALWAYS_AFFORDABLE_ROWS)
        return INFINITY;
    return bytes <= affordable_bytes && fits_in_memory(4 * bytes) ? affordable_flops / flops : 0;
}

static void add_element(const Factor *factor, dim_t i, dim_t j, Scalar value)
{
    const dim_t row = factor->ordering.place[i];
    const dim_t column = factor->ordering.place[j];
    const dim_t stored_row = factor->is_dense ? row : row - column;

    if (row >= column)
        tile_put(factor->storage, stored_row, column,
                 scalar_sum(tile_get(factor->storage, stored_row, column), value));
}

static void add_multiple(const Factor *factor, double alpha, const Operator *M)
{
    const Sparse *matrix = M->given.matrix;

    for (dim_t i = 0; i < factor->storage.n && alpha != 0; i++) {
        if (!matrix) {
            add_element(factor, i, i, real_scalar(alpha));
            continue;
        }
        FOR_EACH_ENTRY (k, matrix, i)
            add_element(factor, i, sparse_columns(matrix)[k],
                        scalar_times(alpha, scalar_times(M->scale, sparse_value(matrix, k))));
    }
}

static void drop_mirrors(Factor *factor)
{
    space_drop(factor->space, factor->mirror);
    space_drop(factor->space, factor->places);
    factor->mirror = factor->places = (Tile){0};
}

bool factorize(Factor *factor, double shift)
{
    Check *check = factor->A->staging.space.check;
    Tile *L = &factor->storage;

    drop_mirrors(factor);
    if (L->memory)
        tile_fill(everything, zero, *L);
    else
        *L = allocate_tile(check, L->type, L->m, L->n, "the Cholesky factor");
    if (failed(check))
        return false;
    add_multiple(factor, 1, factor->A);
    add_multiple(factor, -shift, factor->B);
    for (dim_t i = 0; i < L->n && factor->margin > 0; i++)
        add_element(factor, i, i, real_scalar(-factor->margin * diagonal_at(factor->A, i)));

    const FLA_Error status = (factor->is_dense ? FLA_Chol : FLA_Chol_band)(
        FLA_LOWER_TRIANGULAR, object_over(*L, &(Base){0}));

    keep(check, status < 0 ? status : FLA_SUCCESS);
    return status == FLA_SUCCESS;
}

static void make_mirrors(Factor *factor, Staging staging)
{
    const MemorySpace space = staging.space;
    const Tile places = tile_packed(FLA_INT, factor->storage.n, 1, factor->ordering.place);
    const double bytes = (double)(tile_bytes(factor->storage) + tile_bytes(places) +
                                  SPARE_BLOCKS * tile_bytes(staging.in));

    factor->space =
        is_device(space) && space_has_room(space, bytes) ? space : host_space(space.check);
    factor->mirror = space_mirror(factor->space, factor->storage, "the Cholesky factor");
    factor->places = space_mirror(factor->space, places, "the order of the rows");
}

/* `work` is column-major and has W's shape. Both are in the factor's memory space. */
static void solve_in_factor_space(const Factor *factor, Tile W, Tile work)
{
    const FLA_Uplo lower = FLA_LOWER_TRIANGULAR;
    const MemorySpace space = factor->space;
    const FLA_Obj L = object_located(space.where, factor->mirror, &(Base){0});
    const FLA_Obj X = object_located(space.where, work, &(Base){0});

    space_run(space, &permute_kernel, &(bool){false}, (Tile[]){factor->places, W, work});
    if (failed(space.check))
        return;
    if (factor->is_dense) {
        keep(space.check, FLA_Chol_solve(lower, L, X, X));
    } else {
        keep(space.check, FLA_Tbsv(lower, FLA_NO_TRANSPOSE, FLA_NONUNIT_DIAG, L, X));
        if (!failed(space.check))
            keep(space.check, FLA_Tbsv(lower, FLA_CONJ_TRANSPOSE, FLA_NONUNIT_DIAG, L, X));
    }
    equilibrate_columns(space, work); /* an overflow is refused with the inner products */
    space_run(space, &permute_kernel, &(bool){true}, (Tile[]){factor->places, work, W});
}

void factor_solve(Factor *factor, Tile W)
{
    const Staging staging = factor->A->staging;
    const Tile staged = tile_columns(staging.in, 0, W.n);
    Check *check = staging.space.check;

    if (!failed(check) && !factor->mirror.memory)
        make_mirrors(factor, staging);
    if (failed(check))
        return;
    if (is_device(factor->space) == is_device(staging.space)) {
        solve_in_factor_space(factor, W, staged);
        return;
    }

    /* The device has no room for the factor, so the vectors go to the host through the staging. */
    const Tile both = allocate_tile(check, W.type, W.m, 2 * W.n, "a block of vectors");
    const Tile copy = tile_columns(both, 0, W.n);

    space_copy(staging.space, W, staged);
    space_get(staging.space, staged, object_over(copy, &(Base){0}));
    solve_in_factor_space(factor, copy, tile_columns(both, W.n, W.n));
    space_put(staging.space, object_over(copy, &(Base){0}), staged);
    space_copy(staging.space, staged, W);
    free(both.memory);
}

void factor_free(Factor *factor)
{
    drop_mirrors(factor);
    free(factor->ordering.place);
    free(factor->storage.memory);
    *factor = (Factor){0};
}
