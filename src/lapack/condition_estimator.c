/*
 * Hager's method searches for the column of a matrix that has the largest sum, using only products
 * with the matrix and its adjoint. This is Higham and Tisseur's form of it, on two vectors at once.
 * Norms are held as their logarithms to base 2, so they cannot overflow.
 */
#include "lapack/condition_estimator.h"

#include "base/columns.h"
#include "base/elements.h"
#include "base/rounding.h"
#include "dispatch/scratch.h"
#include "lapack/lapack.h"

enum {
    VECTORS = 2,
    MOST_ROUNDS = 5
};

static const double least_gain = 1e-4; /* in a logarithm; any less may be rounding */

typedef struct Estimator {
    Check *check;
    Entry entry;
    FLA_Obj A;
    Scratch work; /* the vectors, in A's memory */
    Tile X, Y;    /* the vectors on the host, and their next value */
} Estimator;

Product adjoint_product(Product M)
{
    Product adjoint = M;

    for (unsigned k = 0; k < M.count; k++) {
        adjoint.factors[k] = M.factors[M.count - 1 - k];
        adjoint.factors[k].trans =
            transposes(adjoint.factors[k].trans) ? FLA_NO_TRANSPOSE : FLA_CONJ_TRANSPOSE;
    }
    return adjoint;
}

/* Y := 2^exponent F X, or with inv(F). Returns the size of Y's largest element. */
static double try_factor(const Estimator *e, TriangularFactor F, bool is_inverted, int exponent)
{
    const bool is_flat = e->entry == FLAT;

    tile_copy(everything, e->X, e->Y);
    tile_scale(everything, real_scalar(ldexp(1, exponent)), e->Y);
    await_object(e->work.object, TO_WRITE);
    space_put(e->work.space, object_over(e->Y, &(Base){0}), e->work.tile);
    if (!failed(e->check) && is_inverted)
        keep(e->check, (is_flat ? FLA_Trsm : FLASH_Trsm)(FLA_LEFT, F.uplo, F.trans, F.diag, FLA_ONE,
                                                         e->A, e->work.object));
    else if (!failed(e->check))
        keep(e->check, (is_flat ? FLA_Trmm : FLASH_Trmm)(FLA_LEFT, F.uplo, F.trans, F.diag, FLA_ONE,
                                                         e->A, e->work.object));
    await_object(e->work.object, TO_WRITE);
    space_get(e->work.space, e->work.tile, object_over(e->Y, &(Base){0}));
    return largest_part(e->Y);
}

/*
 * X := F X, or inv(F) X, over the power of two that brings it near 1. Returns that exponent, or
 * infinity if the result is not finite. One that nears either end of the range is computed again,
 * from an X that is scaled the other way.
 */
static double apply_factor(const Estimator *e, TriangularFactor F, bool is_inverted)
{
    const int range = is_single(e->X.type) ? FLT_MAX_EXP : DBL_MAX_EXP;
    const int far = range / 4 * 3;
    double largest = try_factor(e, F, is_inverted, 0);
    const int exponent = !isfinite(largest) ? -far : largest < ldexp(1, -far) ? range / 2 : 0;

    if (exponent != 0)
        largest = try_factor(e, F, is_inverted, exponent);
    if (!isfinite(largest) || failed(e->check))
        return INFINITY;

    const double scale = unit_scale(e->X.type, largest);

    tile_copy(everything, e->Y, e->X);
    tile_scale(everything, real_scalar(scale), e->X);
    return -log2(scale) - exponent;
}

/* The same for all of M. */
static double apply(const Estimator *e, Product M)
{
    double exponent = 0;

    for (unsigned k = 0; k < M.count && isfinite(exponent); k++)
        exponent += apply_factor(e, M.factors[M.is_inverted ? k : M.count - 1 - k], M.is_inverted);
    return exponent;
}

/* Gives every element a modulus of 1, and returns the 1-norm that X had. */
static double replace_by_signs(Tile X)
{
    double largest = 0;

    for (dim_t j = 0; j < X.n; j++) {
        double sum = 0;

        for (dim_t i = 0; i < X.m; i++) {
            const Scalar x = tile_get(X, i, j);
            const double size = modulus(x);

            sum += size;
            tile_put(X, i, j, size >= DBL_MIN ? (Scalar){x.real / size, x.imag / size} : one);
        }
        largest = fmax(largest, sum);
    }
    return largest;
}

/* X := the unit vectors of the two rows that hold its largest elements. Returns the largest. */
static double replace_by_unit_vectors(Tile X)
{
    double sizes[VECTORS] = {0, 0};
    dim_t places[VECTORS] = {0, 0};

    for (dim_t i = 0; i < X.m; i++) {
        const double size = fmax(modulus(tile_get(X, i, 0)), modulus(tile_get(X, i, 1)));
        const unsigned rank = size > sizes[0] ? 0 : 1;

        if (size > sizes[1]) {
            sizes[1] = sizes[0];
            places[1] = places[0];
            sizes[rank] = size;
            places[rank] = i;
        }
    }
    tile_fill(everything, zero, X);
    for (dim_t j = 0; j < VECTORS; j++)
        tile_put(X, places[j], j, one);
    return sizes[0];
}

/* Each has a 1-norm of n or less. All ones alone would miss two rows that are nearly equal. */
static void start_vectors(Tile X)
{
    fill_with_noise(X, 1, 0);
    tile_fill(everything, one, tile_columns(X, 0, 1));
    tile_scale(everything, real_scalar(0.5), tile_columns(X, 1, 1));
}

/* A lower bound on the logarithm of M's 1-norm, or infinity. */
static double estimate_log_norm(const Estimator *e, Product M)
{
    double bound = -INFINITY;

    start_vectors(e->X);
    for (int round = 0; round < MOST_ROUNDS && bound < INFINITY; round++) {
        const double exponent = apply(e, M) - (round == 0 ? log2((double)e->X.m) : 0);

        if (!isfinite(exponent))
            return INFINITY;
        bound = fmax(bound, exponent + log2(replace_by_signs(e->X)));

        const double adjoint_exponent = apply(e, adjoint_product(M));
        const double next = adjoint_exponent + log2(replace_by_unit_vectors(e->X));

        if (round > 0 && next <= bound + least_gain)
            break;
        bound = fmax(bound, next);
    }
    return bound;
}

/* Even with a norm given, one product is needed to tell a NaN from a singular matrix. */
static double log_of_norm(const Estimator *e, Product M, double given)
{
    if (given == 0 || isinf(given))
        return estimate_log_norm(e, M);
    start_vectors(e->X);
    return isfinite(apply(e, M)) ? log2(given) : INFINITY;
}

static double reciprocal_condition(const Estimator *e, Product M, double norm)
{
    const double log_norm = log_of_norm(e, M, norm);

    if (log_norm == INFINITY)
        refuse(e->check, FLA_NOT_FINITE, "A has a NaN or an infinity");
    if (!isfinite(log_norm))
        return 0;
    M.is_inverted = true;
    return exp2(-fmax(log_norm + estimate_log_norm(e, M), 0));
}

double estimate_rcond(Check *check, Entry entry, Product M, FLA_Obj A, double norm)
{
    const dim_t n = scalar_rows(A);
    const Scratch both =
        create_scratch(host_space(check), A.base->datatype, n, 2UL * VECTORS, no_blocks);
    const Estimator e = {check,
                         entry,
                         A,
                         create_scratch_like(check, A, n, VECTORS),
                         tile_columns(both.tile, 0, VECTORS),
                         tile_columns(both.tile, VECTORS, VECTORS)};
    const double result = failed(check) || n == 0 ? 1 : reciprocal_condition(&e, M, norm);

    free_scratch(e.work);
    free_scratch(both);
    return result;
}
