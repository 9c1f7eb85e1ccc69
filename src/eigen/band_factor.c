#include "eigen/band_factor.h"

#include "base/columns.h"
#include "base/elements.h"
#include "base/memory.h"
#include "eigen/multivector.h"

enum {
    /* Blocks of vectors to leave free on a device: two for Tbsv, and one for the other kernels. */
    SPARE_BLOCKS = 3
};

static void drop_mirrors(BandFactor *factor)
{
    space_drop(factor->space, factor->mirror);
    space_drop(factor->space, factor->places);
    factor->mirror = factor->places = (Tile){0};
}

/* Returns whether there was memory for them. */
static bool list_rows(BandFactor *factor, dim_t n)
{
    int64_t *indices = malloc(2 * n * sizeof *indices);

    for (dim_t i = 0; i < n && indices; i++)
        indices[i] = indices[n + factor->ordering.place[i]] = (int64_t)i;
    if (indices)
        factor->padded.supernodes = (Supernodes){.rows = indices, .order = indices + n};
    factor->indices = indices;
    return indices;
}

/* Returns whether the storage now holds zeros. */
static bool clear_storage(BandFactor *factor, const Operator *A)
{
    const dim_t n = A->given.matrix->m;
    Tile *L = &factor->storage;

    if (L->memory) {
        memset(L->memory, 0, tile_span(*L));
        return true;
    }
    factor->is_dense = 2 * factor->ordering.bandwidth >= n;

    const bool is_padded = !factor->is_dense && !is_device(A->staging.space);
    const dim_t height = factor->is_dense ? n : factor->ordering.bandwidth + 1;
    Tile whole =
        tile_packed(A->given.matrix->datatype, height + (is_padded ? PANEL_WIDTH - 1 : 0), n, NULL);

    if (!is_padded || list_rows(factor, n))
        whole.memory = calloc(whole.m * n, type_size(whole.type));
    if (whole.memory)
        prefer_huge_pages(whole.memory, tile_bytes(whole));
    if (is_padded)
        factor->padded.band = whole;
    *L = tile_part(whole, 0, 0, height, n);
    return L->memory;
}

/* An entry that the ordering moves above the diagonal is stored as its mirror image. */
static void put_entry(const BandFactor *factor, dim_t i, RowEntry entry)
{
    const unsigned *place = factor->ordering.place;
    const dim_t row = max_dim(place[i], place[entry.j]);
    const dim_t column = min_dim(place[i], place[entry.j]);

    tile_put(factor->storage, factor->is_dense ? row : row - column, column,
             conjugate_if(row != place[i], entry.value));
}

FactorStatus band_factorize(BandFactor *factor, Shifted M)
{
    Check *check = M.A->staging.space.check;
    const Sparse *A = M.A->given.matrix;

    drop_mirrors(factor);
    if (!clear_storage(factor, M.A))
        return FACTOR_NO_MEMORY;

    RowEntry *row = allocate_zeros(check, (double)A->m, sizeof *row, "a row");

    if (!row)
        return FACTOR_NO_MEMORY;
    for (dim_t i = 0; i < A->m; i++) {
        for (dim_t k = shifted_row(M, i, row); k-- > 0;)
            put_entry(factor, i, row[k]);
    }
    free(row);

    const FLA_Error status = (factor->is_dense ? FLA_Chol : FLA_Chol_band)(
        FLA_LOWER_TRIANGULAR, object_over(factor->storage, &(Base){0}));

    keep(check, status < 0 ? status : FLA_SUCCESS);
    return status == FLA_SUCCESS ? FACTOR_DONE : FACTOR_NOT_DEFINITE;
}

bool place_band(BandFactor *factor, Staging staging)
{
    const MemorySpace space = staging.space;
    const Tile places = tile_packed(FLA_INT, factor->storage.n, 1, factor->ordering.place);
    const double bytes = (double)(tile_bytes(factor->storage) + tile_bytes(places) +
                                  SPARE_BLOCKS * tile_bytes(staging.in));

    if (!factor->mirror.memory) {
        factor->space =
            is_device(space) && space_has_room(space, bytes) ? space : host_space(space.check);
        factor->mirror = space_mirror(factor->space, factor->storage, "the Cholesky factor");
        factor->places = space_mirror(factor->space, places, "the order of the rows");
    }
    return is_device(factor->space) == is_device(space);
}

void band_solve(const BandFactor *factor, Tile W, Tile work)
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

void band_free(BandFactor *factor)
{
    drop_mirrors(factor);
    free(factor->ordering.place);
    free(factor->storage.memory);
    free(factor->indices);
    *factor = (BandFactor){0};
}
