/*
 * Rounding puts a floor under a residual, but one that is taken from the norm of A would pass any
 * small eigenvalue of a badly scaled matrix. So a residual is at the floor only if it has stopped
 * falling, and is as small as the numbers that this pair is actually computed from allow.
 *
 * The residual of a slow run can look like that too, while its value is still far too high. But
 * the value of a slow run keeps falling, and one at the floor only moves up and down.
 */
#include "lapack/lobpcg/convergence.h"

#include "base/rounding.h"
#include "blas/tall.h"

enum {
    FLOOR_EPSILONS = 32,
    USUAL_EPSILONS = 3,
    WAITS_FOR_HIGH_FLOOR = 4,
    SCATTER = 1000,       /* a residual that rises further is that of another eigenvalue */
    LEAST_PATIENCE = 10,  /* iterations without halving; a slow run is given longer */
    HIDDEN_PATIENCE = 100 /* the most that an ill-conditioned B raises that to */
};

/* A value that falls by this share of the tolerance in a whole wait has settled. */
static const double settled_share = 0.1;

/* A residual that is this share of its value shows the value to be right, however slow the run. */
static const double telling_share = 0.01;

/* A residual that is this share of its value would show a missed pair, if B were the identity. */
static const double revealing_share = 1e-4;

/* A fall by this share of a residual's rounding errors is no progress, even to a value of zero. */
static const double negligible_share = 4e-6;

static double limit_for(Tolerance tolerance, Pair pair)
{
    return fmax(tolerance.relative * fabs(pair.value), tolerance.absolute);
}

static double floor_for(const Basis *basis, double size)
{
    return FLOOR_EPSILONS * epsilon(basis->array.type) * (size + basis->projection.norm);
}

static double highest_floor(const Basis *basis, Pair pair)
{
    return floor_for(basis, (basis->A.norm + fabs(pair.value) * basis->B.norm) * pair.norm_of_x /
                                pair.norm_of_bx);
}

/* The size of the numbers that the residual is computed from. This reads the vector. */
static double size_of_terms(const Basis *basis, dim_t j, Pair pair)
{
    const Tile x = tile_columns(ritz_vectors(basis), j, 1);
    const double ax = absolute_product(&basis->A, basis->staging, x, pair.norm_of_x);
    const double bx = absolute_product(&basis->B, basis->staging, x, pair.norm_of_x);

    return (ax + fabs(pair.value) * bx) / pair.norm_of_bx;
}

/*
 * The errors of the small problem count too, but may take only half of the pair's digits, and must
 * not leave its value in doubt. Those of a dense solve do not, as later steps may remove them.
 */
static double true_floor(const Basis *basis, Pair pair, double size)
{
    const double eps = epsilon(basis->array.type);
    const double own = FLOOR_EPSILONS * eps * size;
    const double with_projection = fmin(floor_for(basis, size), sqrt(eps) * size);

    if (basis->origin == FROM_DENSE_SOLVE)
        return own;
    if (fabs(pair.value) <= eps * size)
        return with_projection;
    return fmax(own, fmin(with_projection, telling_share * fabs(pair.value)));
}

/* The iterations over which a value is averaged, so that a long run's trend shows through noise. */
static double averaging_span(dim_t iteration)
{
    return fmax((double)iteration / 50, 1);
}

/*
 * The least fall of the average that is progress. Only rounding makes a Ritz value rise, so its
 * rises measure its rounding errors.
 */
static double least_fall(const Watch *watch, double eps, double size, dim_t iteration)
{
    const double noise = fmin(2 * watch->rise, eps * size) + 4 * eps * fabs(watch->value);

    return noise / (2 * sqrt(averaging_span(iteration)) - 1) + negligible_share * eps * size;
}

static void follow_value(Watch *watch, double value, dim_t iteration)
{
    watch->rise = fmax(watch->rise, value - watch->value);
    watch->average += (value - watch->average) / averaging_span(iteration);
    watch->value = value;
}

/* A pair that B hides takes longer to emerge, as in conjugate gradients. */
static bool has_waited(const Watch *watch, double visibility, dim_t iteration)
{
    const dim_t least = (dim_t)fmin(LEAST_PATIENCE / sqrt(visibility), HIDDEN_PATIENCE);

    return iteration - watch->last_gain >= max_dim(least, iteration / 5);
}

/*
 * Most floors are near the errors of the terms. A residual may also rest well above those while a
 * pair of little mass slowly emerges, so with a B a higher floor takes several waits to be
 * believed. Fewer will do where a low visibility has made each of them longer.
 */
static void measure_floor(const Basis *basis, dim_t j, double visibility, dim_t iteration,
                          Watch *watch)
{
    const Pair pair = basis_pair(basis, j);
    const double eps = epsilon(basis->array.type);
    const double size = size_of_terms(basis, j, pair);
    const bool is_believed =
        !is_given(basis->B.given) || basis->origin != FROM_STEP || pair.residual <= watch->floor ||
        (double)watch->quiet_waits + 1 >= WAITS_FOR_HIGH_FLOOR * sqrt(visibility);

    watch->floor = true_floor(basis, pair, size);
    if (!is_believed)
        watch->floor = fmin(watch->floor, USUAL_EPSILONS * eps * size);
    watch->least_fall = least_fall(watch, eps, size, iteration);
    watch->rested_at = pair.residual;
}

static bool is_at_floor(const Basis *basis, dim_t j, Tolerance tolerance, dim_t iteration,
                        Watch *watch)
{
    const Pair pair = basis_pair(basis, j);
    const double residual = pair.residual;
    const double larger = fmax(residual, pair.given_residual);

    if (!(residual <= highest_floor(basis, pair) * (watch->is_low ? SCATTER : 1))) {
        *watch = (Watch){.has_value = true, .value = pair.value};
        return false;
    }
    if (!watch->is_low) {
        /* Inverse iteration is judged at once, so what it did to the value must count. */
        const bool looks_back = watch->has_value && basis->origin != FROM_STEP;
        const double before = looks_back ? watch->value : pair.value;

        *watch = (Watch){
            true, before, true, iteration, .best = larger, .average = before, .lowest = before};
    }
    follow_value(watch, pair.value, iteration);

    const bool has_halved = larger < watch->best / 2;
    const bool has_stalled = basis->origin != FROM_STEP ||
                             (!has_halved && has_waited(watch, tolerance.visibility, iteration));

    /* A floor belongs to the vector that it was found for, so it is found again if that changes. */
    const bool measures =
        has_stalled || (residual <= watch->floor && residual < watch->rested_at / 2);

    if (measures)
        measure_floor(basis, j, tolerance.visibility, iteration, watch);

    const bool has_fallen = watch->lowest - watch->average >
                            fmax(watch->least_fall, settled_share * limit_for(tolerance, pair));

    watch->quiet_waits = has_fallen || has_halved ? 0 : watch->quiet_waits + has_stalled;
    if (has_fallen)
        watch->floor = 0;
    if (has_halved)
        watch->best = larger;
    if (has_halved || measures) {
        watch->last_gain = iteration;
        watch->lowest = fmin(watch->lowest, watch->average);
    }
    return residual <= watch->floor;
}

/*
 * A light unknown does not show in the caller's residual, so the equilibrated one must pass too. If
 * that B still has vectors of little mass, the residual must be small enough to show one of them.
 */
static double equilibrated_limit(Tolerance tolerance, Pair pair)
{
    const double limit = limit_for(tolerance, pair);
    const double usual = sqrt(EVEN_SPREAD) * limit; /* an even B can shrink a residual by as much */

    if (tolerance.visibility == 1)
        return usual;
    return fmin(usual, tolerance.visibility * fmax(limit, revealing_share * fabs(pair.value)));
}

FLA_Convergence judge_pair(const Basis *basis, dim_t j, Tolerance tolerance, dim_t iteration,
                           Watch *watch)
{
    const Pair pair = basis_pair(basis, j);
    const bool is_within = pair.given_residual <= limit_for(tolerance, pair);

    if (is_within && pair.residual <= equilibrated_limit(tolerance, pair))
        return FLA_PAIR_CONVERGED;
    if (!is_at_floor(basis, j, tolerance, iteration, watch))
        return FLA_PAIR_UNCONVERGED;
    return is_within ? FLA_PAIR_CONVERGED : FLA_PAIR_AT_FLOOR;
}
