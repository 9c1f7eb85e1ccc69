/*
 * Rounding puts a floor under a residual, but one that is taken from the norm of A would pass any
 * small eigenvalue of a badly scaled matrix. So a residual is at the floor only if it has stopped
 * falling, and is as small as the numbers that this pair is actually computed from allow.
 *
 * The residual of a slow run can look like that too, while its value is still far too high. But
 * the value of a slow run keeps falling, and one at the floor only moves up and down.
 *
 * A slow run can also rest on a plateau near a higher eigenvalue. So a residual at the floor proves
 * a value only if it is small beside that value. A value nearer to zero needs evidence of a gap.
 */
#include "eigen/convergence.h"

#include "base/rounding.h"
#include "eigen/multivector.h"

enum {
    FLOOR_EPSILONS = 32,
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

/* The error bound from a residual of this share of its value keeps the value away from zero. */
static const double resolving_share = 0.5;

/* A value that is this share of the least gap that a run can resolve counts as isolated. */
static const double isolated_share = 0.005;

/* An isolated value under this share of a residual's rounding errors is zero. */
static const double null_share = 1e-3;

static double limit_for(Tolerance tolerance, Pair pair)
{
    return fmax(tolerance.relative * fabs(pair.value), tolerance.absolute);
}

static double floor_for(const Basis *basis, double size)
{
    return FLOOR_EPSILONS * epsilon(basis->array.type) * (size + basis->ritz.norm);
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

/* The rounding error of the average. Only rounding makes a Ritz value rise, so rises measure it. */
static double noise_of_average(const Watch *watch, double eps, dim_t iteration)
{
    const double noise = fmin(2 * watch->rise, eps * watch->size) + 4 * eps * fabs(watch->value);

    return noise / (2 * sqrt(averaging_span(iteration)) - 1) + negligible_share * eps * watch->size;
}

/*
 * N iterations resolve the spectrum down to about size / N^2. Among closer eigenvalues, the Ritz
 * value stays of that order. It can fall far lower only if a gap separates it from the rest, as for
 * a null vector. A dense solve and inverse iteration have no such limit.
 */
static bool shows_gap(const Basis *basis, dim_t j, const Watch *watch, dim_t iteration)
{
    const double noise = noise_of_average(watch, epsilon(basis->array.type), iteration);
    double level = fabs(watch->average) + noise / 2;

    /* Rows that could not be scaled down would make any value look like zero. */
    if (watch->size == 0 || basis->equilibration.is_partial)
        return false;
    if (basis->origin != FROM_STEP ||
        level * pow((double)iteration, 2) < isolated_share * watch->size)
        return true;
    for (dim_t i = j + 1; i < basis->m; i++) {
        const Pair next = basis_pair(basis, i);

        if (level < isolated_share * next.value && next.residual <= resolving_share * next.value)
            return true;
        level = fmax(level, fabs(next.value));
    }
    return false;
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

/* Whether the value has fallen by enough to matter since the present wait began. */
static bool is_falling(const Basis *basis, Pair pair, Tolerance tolerance, const Watch *watch)
{
    const double rounding = epsilon(basis->array.type) * watch->size;
    const double least = fmax(watch->least_fall, settled_share * limit_for(tolerance, pair));

    if (tolerance.is_unaided && watch->is_isolated && fabs(watch->average) < null_share * rounding)
        return false;
    return watch->lowest - watch->average > least;
}

static bool is_at_floor(const Basis *basis, dim_t j, Tolerance tolerance, dim_t iteration,
                        Watch *watch)
{
    const Pair pair = basis_pair(basis, j);
    const double residual = pair.residual;
    const double larger = fmax(residual, pair.given_residual);

    if (!(residual <=
          floor_for(basis, basis_term_bound(basis, pair)) * (watch->is_low ? SCATTER : 1))) {
        *watch = (Watch){.has_value = true, .value = pair.value};
        return false;
    }
    if (!watch->is_low) {
        /* Inverse iteration is judged at once, so what it did to the value must count. */
        const bool looks_back = watch->has_value && basis->origin != FROM_STEP;
        const double before = looks_back ? watch->value : pair.value;

        *watch =
            (Watch){true, before, true, iteration, larger, .average = before, .lowest = before};
    }
    follow_value(watch, pair.value, iteration);

    const bool has_halved = larger < watch->best / 2;
    const bool has_stalled = basis->origin != FROM_STEP ||
                             (!has_halved && has_waited(watch, tolerance.visibility, iteration));

    /* A floor belongs to the vector that it was found for, so it is found again if that changes. */
    const bool measures =
        has_stalled || (residual <= watch->floor && residual < watch->rested_at / 2);

    if (measures) {
        watch->size = basis_term_size(basis, j);
        watch->floor = true_floor(basis, pair, watch->size);
        watch->least_fall = noise_of_average(watch, epsilon(basis->array.type), iteration);
        watch->rested_at = residual;
    }
    watch->is_isolated |= shows_gap(basis, j, watch, iteration);
    if (is_falling(basis, pair, tolerance, watch))
        watch->floor = 0;
    if (has_halved)
        watch->best = larger;
    if (has_halved || measures) {
        watch->last_gain = iteration;
        watch->lowest = fmin(watch->lowest, watch->average);
    }
    return residual <= watch->floor &&
           (watch->is_isolated || residual <= resolving_share * fabs(pair.value));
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
