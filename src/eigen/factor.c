#include "eigen/factor.h"

#include "base/columns.h"
#include "base/memory.h"
#include "eigen/multivector.h"

enum {
    NARROW_BAND = 8, /* no sparse factor is much smaller, with its indices */
    SLENDER_BAND = 64,
    BASIS_BLOCKS = 8 /* of vectors, which may not be in memory yet when a factor is planned */
};

/* A device applies a band itself, which repays a factorization of up to this cost. */
static const double dearest_band_for_device = 1.5;

/* A factorization takes workspace, and other programs need memory too. */
static const double memory_margin = 1.4;

/* What nested dissection leaves of the fill that minimum degree gives to a solid mesh. */
static const Fill dissected_share = {0.45, 0.15};

/* The fill that minimum degree gives to a plane mesh, for each entry of the matrix. */
static const Fill plane_fill = {8, 2000};

static MemorySpace space_of_factor(const Factor *factor)
{
    return factor->matrix.A->staging.space;
}

static void plan_band(Factor *factor)
{
    const Shifted M = factor->matrix;

    factor->band.ordering =
        rcm_ordering(space_of_factor(factor).check, M.A->given.matrix, M.B->given.matrix);
    factor->cost = band_cost(M.A, factor->band.ordering.bandwidth, factor->vectors);
}

static double total_of(FactorCost cost)
{
    return cost_of_use(cost, 0, ITERATIONS_WITH_FACTOR);
}

static bool is_better(const Factor *factor, FactorCost cost)
{
    return total_of(cost) < total_of(factor->cost) ||
           (!factor_fits(factor, factor->cost) && cost.bytes < factor->cost.bytes);
}

/* Tries the next method of ordering. */
static void plan_sparse(Factor *factor)
{
    sparse_order(&factor->sparse, factor->matrix, (OrderingMethod)factor->orderings++);

    const FactorCost cost = sparse_cost(factor->matrix.A, factor->sparse.fill, factor->vectors);

    if (factor->sparse.order && (!factor->band.ordering.place || is_better(factor, cost))) {
        band_free(&factor->band);
        factor->cost = cost;
    } else {
        sparse_free(&factor->sparse);
        factor->orderings = ORDERING_METHODS;
    }
}

/* Whether the band is narrow or nearly full as it stands, so that no ordering can gain much. */
static bool is_banded(const Sparse *A, const Sparse *B)
{
    const dim_t entries = max_dim(A->starts[A->m], B ? B->starts[B->m] : 0);

    return given_bandwidth(A, B) < max_dim(NARROW_BAND, entries / A->m + 1);
}

Factor factor_plan(const Operator *A, const Operator *B, dim_t vectors)
{
    Factor factor = {.matrix = {.A = A, .B = B}, .vectors = vectors};

    if (is_banded(A->given.matrix, B->given.matrix))
        factor.orderings = ORDERING_METHODS;
    else if (!is_device(A->staging.space))
        plan_sparse(&factor);
    if (!factor.sparse.order)
        plan_band(&factor);
    return factor;
}

bool suits_device(const Factor *factor)
{
    return is_device(space_of_factor(factor)) && !factor->sparse.order &&
           factor->cost.factorization <= dearest_band_for_device;
}

bool is_slender(const Factor *factor)
{
    const double n = (double)factor->matrix.A->given.matrix->m;

    if (factor->sparse.order)
        return factor->sparse.fill.multiplications <= n * SLENDER_BAND * SLENDER_BAND / 2;
    return factor->band.ordering.bandwidth <= SLENDER_BAND;
}

static FactorCost cost_after_next_ordering(const Factor *factor)
{
    const Operator *A = factor->matrix.A;
    const double entries = (double)A->given.matrix->starts[A->given.matrix->m];
    const Fill known = factor->sparse.order ? factor->sparse.fill : (Fill){entries, entries};
    const Fill share = factor->sparse.order ? dissected_share : plane_fill;
    const Fill fill = {share.entries * known.entries,
                       share.multiplications * known.multiplications};
    FactorCost cost = sparse_cost(A, fill, factor->vectors);

    cost.factorization += ordering_cost(A, (OrderingMethod)factor->orderings);
    return cost;
}

static bool may_improve(const Factor *factor)
{
    return factor->orderings < ORDERING_METHODS && !suits_device(factor) &&
           !failed(space_of_factor(factor).check) &&
           is_better(factor, cost_after_next_ordering(factor));
}

FactorCost hoped_cost(const Factor *factor)
{
    return may_improve(factor) ? cost_after_next_ordering(factor) : factor->cost;
}

bool improve_plan(Factor *factor)
{
    const bool tries = may_improve(factor);

    if (tries)
        plan_sparse(factor);
    return tries;
}

bool factor_fits(const Factor *factor, FactorCost cost)
{
    const Tile block = factor->matrix.A->staging.in;
    const size_t basis = is_device(space_of_factor(factor)) ? 0 : BASIS_BLOCKS * tile_bytes(block);

    return !factor->lacks_memory && fits_in_memory(memory_margin * cost.bytes + (double)basis);
}

bool factorize(Factor *factor, double shift)
{
    Check *check = space_of_factor(factor).check;

    factor->matrix.shift = shift;
    if (!factor->sparse.L.owner && !factor->band.storage.memory)
        check_memory(check, factor->cost.bytes, "the Cholesky factor");
    if (failed(check) || factor->lacks_memory)
        return false;

    const FactorStatus status = factor->sparse.order
                                    ? sparse_factorize(&factor->sparse, factor->matrix)
                                    : band_factorize(&factor->band, factor->matrix);

    factor->lacks_memory = status == FACTOR_NO_MEMORY;
    if (factor->lacks_memory && factor->is_required)
        refuse(check, FLA_OUT_OF_MEMORY, "cannot allocate %s for the Cholesky factor",
               amount(factor->cost.bytes).text);
    return status == FACTOR_DONE;
}

/* W is row-major, and `work` column-major. Both are where the factor is applied. */
static void solve_beside_factor(Factor *factor, Tile W, Tile work)
{
    Check *check = space_of_factor(factor).check;
    const BandFactor *band = &factor->band;

    if (factor->sparse.order)
        substitute(check, (Triangular){.supernodes = factor->sparse.L}, &factor->work, W);
    else if (band->padded.band.memory)
        substitute(check, band->padded, &factor->work, W);
    else
        band_solve(band, W, work);
}

/* The factor is not on the device, so the vectors go to the host through the staging. */
static void solve_on_host(Factor *factor, Tile W, Tile staged)
{
    const MemorySpace space = space_of_factor(factor);
    const Tile both = allocate_tile(space.check, W.type, W.m, 2 * W.n, "a block of vectors");
    const Tile by_columns = tile_columns(both, W.n, W.n);
    const Tile by_rows = tile_transposed(tile_packed(W.type, W.n, W.m, both.memory));

    space_copy(space, W, staged);
    space_get(space, staged, object_over(by_columns, &(Base){0}));
    space_copy(host_space(space.check), by_columns, by_rows);
    solve_beside_factor(factor, by_rows, by_columns);
    space_copy(host_space(space.check), by_rows, by_columns);
    space_put(space, object_over(by_columns, &(Base){0}), staged);
    space_copy(space, staged, W);
    free(both.memory);
}

void factor_solve(Factor *factor, Tile W)
{
    const Staging staging = factor->matrix.A->staging;
    const Tile staged = tile_columns(staging.in, 0, W.n);

    if (failed(staging.space.check))
        return;
    if (factor->sparse.order ? !is_device(staging.space) : place_band(&factor->band, staging))
        solve_beside_factor(factor, W, staged);
    else
        solve_on_host(factor, W, staged);
}

void factor_free(Factor *factor)
{
    band_free(&factor->band);
    sparse_free(&factor->sparse);
    free(factor->work.memory);
    *factor = (Factor){0};
}
