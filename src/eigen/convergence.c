/*
 * Rounding puts a floor under a residual. A floor taken from the norm of A would pass any small
 * eigenvalue of a badly scaled matrix. So the floor comes from the terms that this pair's residual
 * is summed from, and the residual must also have stopped falling.
 *
 * The residual of a slow run can look the same while its value is still far too high. But the value
 * of a slow run keeps falling, and a value at the floor only moves up and down.
 *
 * A slow run can also rest on a plateau near a higher eigenvalue. So a residual at the floor proves
 * a value only if it is small beside that value. A value nearer to zero must either stand clear of
 * its own rounding error, or be zero beside a gap above it.
 */
#include "eigen/convergence.h"

#include "base/rounding.h"
#include "eigen/multivector.h"

enum {
    FLOOR_EPSILONS = 32,
    USUAL_EPSILONS = 3,
    WAITS_FOR_HIGH_FLOOR = 4,
    JUMP_FACTOR = 1000,   /* a residual this far above the floor belongs to a new vector */
    ERROR_SAMPLES = 10,   /* over which the rounding error of a value is averaged */
    SHORTEST_WAIT = 10,   /* iterations without halving; a long run waits longer */
    LIGHT_MODE_WAIT = 100 /* the limit to which a low visibility raises that wait */
};

/* A value that falls by this share of the tolerance in a whole wait has settled. */
static const double settled_share = 0.1;

/* A residual that is this share of its value shows the value to be right, however slow the run. */
static const double accurate_share = 0.01;

/* After inverse iteration, an error of this share of a value, or of a gap, is small beside it. */
static const double error_share = 0.025;

/* A residual that is this share of its value would show a missed pair, if B were the identity. */
static const double detecting_share = 1e-4;

/* A fall by this share of a residual's rounding errors is no progress, even to a value of zero. */
static const double negligible_share = 4e-6;

/* The error bound from a residual of this share of its value keeps the value away from zero. */
static const double resolving_share = 0.5;

/* A value that is this share of the least gap that a run can resolve counts as isolated. */
static const double isolated_share = 0.005;

/* An isolated value under this share of a residual's rounding errors is zero. */
static const double null_share = 1e-3;

/* A value under this share of them comes from sums that cancel exactly, however it was reached. */
static const double exact_share = 1e-5;

static double limit_for(Tolerance tolerance, Pair pair)
{
    return fmax(tolerance.relative * fabs(pair.value), tolerance.absolute);
}

double likely_goal(const Basis *basis, Pair pair, Tolerance tolerance)
{
    return fmax(limit_for(tolerance, pair),
                epsilon(basis->array.type) * basis_term_bound(basis, pair));
}

static double floor_for(const Basis *basis, double size)
{
    return FLOOR_EPSILONS * epsilon(basis->array.type) * (size + basis->ritz.norm);
}

/* A Ritz value has the errors of the Rayleigh-Ritz step, which a fresh quotient lacks. */
static bool is_zero_to_rounding(const Basis *basis, dim_t j, double size)
{
    const double rounding = epsilon(basis->array.type) * size;
    const double value = fabs(basis_pair(basis, j).value);

    return value <= rounding ||
           (value <= floor_for(basis, size) && fabs(basis_quotient(basis, j)) <= rounding);
}

/*
 * The floor for a pair whose terms have this size. It includes the errors of the Rayleigh-Ritz
 * step, but only up to half of the pair's digits and 1% of a nonzero value. It leaves out those of
 * a dense solve, which later iterations can remove.
 */
static double true_floor(const Basis *basis, dim_t j, double size)
{
    const Pair pair = basis_pair(basis, j);
    const double eps = epsilon(basis->array.type);
    const double own = FLOOR_EPSILONS * eps * size;
    const double with_ritz_errors = fmin(floor_for(basis, size), sqrt(eps) * size);

    if (basis->origin == FROM_DENSE_SOLVE)
        return own;
    if (is_zero_to_rounding(basis, j, size))
        return with_ritz_errors;
    return fmax(own, fmin(with_ritz_errors, accurate_share * fabs(pair.value)));
}

/*
 * The iterations over which a value is averaged, so that a long run's trend shows through noise.
 * Those before a factor do not count, or the average would go on falling long after the value.
 */
static double averaging_span(Tolerance tolerance, dim_t iteration)
{
    return fmax((double)(iteration - tolerance.factored_at) / 50, 1);
}

/* The rounding error of the average. Only rounding makes a Ritz value rise, so rises measure it. */
static double noise_of_average(const Progress *progress, double eps)
{
    const double noise =
        fmin(2 * progress->rise, eps * progress->size) + 4 * eps * fabs(progress->value);

    return noise / (2 * sqrt(progress->span) - 1) + negligible_share * eps * progress->size;
}

/*
 * A Ritz value is updated from step to step, so rounding can make it drift smoothly, even through
 * zero. Its distance from a fresh Rayleigh quotient shows that error, and the product's too.
 */
static void sample_error(const Basis *basis, dim_t j, Progress *progress)
{
    const double distance = fabs(basis_quotient(basis, j) - progress->value);

    progress->samples = min_dim(progress->samples + 1, ERROR_SAMPLES);
    progress->error += (distance - progress->error) / (double)progress->samples;
}

/* The most that the modulus of the value may be. */
static double level_of(const Basis *basis, const Progress *progress)
{
    const double noise = noise_of_average(progress, epsilon(basis->array.type));

    return fabs(progress->average) + fmax(noise / 2, progress->error);
}

/*
 * N iterations resolve the spectrum down to about size / N^2. Among closer eigenvalues, the Ritz
 * value stays of that order. It can fall far lower only if a gap separates it from the rest, as for
 * a null vector. With a factor, the distance from its shift takes the place of the size.
 */
static bool has_outrun_cluster(const Basis *basis, Tolerance tolerance, const Progress *progress,
                               dim_t iteration)
{
    const double level = level_of(basis, progress);
    const bool is_exact = level < exact_share * epsilon(basis->array.type) * progress->size;
    const double reach =
        fmin(progress->size / (is_exact ? 1 : tolerance.gain), progress->value - tolerance.shift);

    return level * pow((double)iteration, 2) < isolated_share * reach;
}

/*
 * Whether a later pair of the block has found an eigenvalue far above those before it. Only its
 * residual can show that it is not still on its way down, unless inverse iteration has moved it.
 */
static bool has_gap_in_block(const Basis *basis, dim_t j, double level, bool is_inverted)
{
    for (dim_t i = j + 1; i < basis->m; i++) {
        const Pair next = basis_pair(basis, i);

        if (level < (is_inverted ? error_share : isolated_share) * next.value &&
            (is_inverted || next.residual <= resolving_share * next.value))
            return true;
        level = fmax(level, fabs(next.value));
    }
    return false;
}

/* A gap in the block must hold now, since the later values may go on falling. */
static void review_isolation(const Basis *basis, dim_t j, Tolerance tolerance, dim_t iteration,
                             Progress *progress)
{
    const double level = level_of(basis, progress);

    /* Rows that could not be scaled down would make any value look like zero. */
    if (progress->size == 0 || basis->equilibration.is_partial)
        return;
    progress->has_shown_gap |= basis->origin == FROM_DENSE_SOLVE ||
                               has_outrun_cluster(basis, tolerance, progress, iteration);
    progress->is_isolated = progress->has_shown_gap ||
                            fabs(progress->value) < tolerance.null_bound ||
                            has_gap_in_block(basis, j, level, progress->was_inverted);
}

/* A value is also blurred if it is so small that a fall by much of it would pass as negligible. */
static bool is_blurred(const Basis *basis, const Progress *progress)
{
    const double negligible = negligible_share * epsilon(basis->array.type) * progress->size;

    return progress->error + negligible > error_share * fabs(progress->value);
}

/* Inverse iteration leaves no plateau, so then only rounding can make a settled value wrong. */
static bool is_accurate(const Basis *basis, const Progress *progress)
{
    return progress->was_inverted && !basis->equilibration.is_partial &&
           progress->samples == ERROR_SAMPLES && !is_blurred(basis, progress);
}

static void follow_value(Progress *progress, double value, double span)
{
    progress->span = span;
    progress->rise = fmax(progress->rise, value - progress->value);
    progress->average += (value - progress->average) / span;
    progress->value = value;
}

/* A light mode takes longer to appear, so a low visibility lengthens the wait. */
static bool has_waited(const Progress *progress, double visibility, dim_t iteration)
{
    const dim_t least = (dim_t)fmin(SHORTEST_WAIT / sqrt(visibility), LIGHT_MODE_WAIT);

    return iteration - progress->last_gain >= max_dim(least, iteration / 5);
}

/* In a null space, rounding can push a Ritz value below zero, where its quotient does not go. */
static bool has_dipped_by_rounding(const Basis *basis, dim_t j, const Progress *progress)
{
    return progress->is_isolated && -progress->average > 2 * fabs(basis_quotient(basis, j));
}

/*
 * The error of a value goes with the square of its residual. So beside a residual this small, only
 * the rounding errors of the Rayleigh-Ritz step can still move the value.
 */
static bool is_fixed_by_residual(const Basis *basis, Pair pair, double visibility)
{
    return pair.residual < visibility * pow(epsilon(basis->array.type), 2.0 / 3) * fabs(pair.value);
}

/* Whether the value has fallen by enough to matter since the present wait began. */
static bool is_falling(const Basis *basis, dim_t j, Tolerance tolerance, const Progress *progress)
{
    const Pair pair = basis_pair(basis, j);
    const double rounding = epsilon(basis->array.type) * progress->size;
    const double least = fmax(progress->least_fall, settled_share * limit_for(tolerance, pair));

    if (tolerance.is_preconditioner_weak && progress->is_isolated &&
        fabs(progress->average) < null_share * rounding)
        return false;
    return progress->lowest - progress->average > least &&
           !has_dipped_by_rounding(basis, j, progress) &&
           !is_fixed_by_residual(basis, pair, tolerance.visibility);
}

/*
 * Most floors are near the errors of the terms. A residual may also rest well above those while a
 * light mode slowly appears. So with a B, a higher floor counts only after several waits, or after
 * fewer if a low visibility has made each of them longer. An ill-conditioned B needs only one,
 * since its start vectors already hold the light modes.
 */
static void measure_floor(const Basis *basis, dim_t j, double visibility, Progress *progress)
{
    const Pair pair = basis_pair(basis, j);
    const double eps = epsilon(basis->array.type);
    const bool allows_high_floor =
        !is_given(basis->B.given) || basis->conditioning < 1 || basis->origin != FROM_STEP ||
        pair.residual <= progress->floor ||
        (double)progress->idle_waits + 1 >= WAITS_FOR_HIGH_FLOOR * sqrt(visibility);

    progress->size = basis_term_size(basis, j);
    progress->floor = true_floor(basis, j, progress->size);
    if (!allows_high_floor)
        progress->floor = fmin(progress->floor, USUAL_EPSILONS * eps * progress->size);
    progress->least_fall = noise_of_average(progress, eps);
    progress->measured_at = pair.residual;
}

/* The vector of a zero row meets no rounding, so its residual could fall until it underflows. */
static bool is_negligible(const Basis *basis, Pair pair)
{
    const double least_size = basis->A.smallest_row * pair.norm_of_x / pair.norm_of_bx;

    return pair.residual < negligible_share * epsilon(basis->array.type) * least_size;
}

static bool is_at_floor(const Basis *basis, dim_t j, Tolerance tolerance, dim_t iteration,
                        Progress *progress)
{
    const Pair pair = basis_pair(basis, j);
    const double residual = pair.residual;
    const double larger = fmax(residual, pair.given_residual);

    if (!(residual <=
          floor_for(basis, basis_term_bound(basis, pair)) * (progress->is_low ? JUMP_FACTOR : 1))) {
        *progress = (Progress){.has_value = true, .value = pair.value};
        return false;
    }
    if (!progress->is_low) {
        /* Inverse iteration is tested with no wait, so its own change to the value must count. */
        const bool looks_back = progress->has_value && basis->origin != FROM_STEP;
        const double before = looks_back ? progress->value : pair.value;

        *progress = (Progress){
            true, before, true, iteration, .best = larger, .average = before, .lowest = before};
    }
    follow_value(progress, pair.value, averaging_span(tolerance, iteration));

    const bool is_resolved = residual <= resolving_share * fabs(pair.value);
    const bool has_halved = larger < progress->best / 2 && !is_negligible(basis, pair);
    const bool has_stalled = basis->origin != FROM_STEP ||
                             (!has_halved && has_waited(progress, tolerance.visibility, iteration));

    /* The floor depends on the vector, so it is computed again when the vector has changed. */
    const bool measures =
        has_stalled || (residual <= progress->floor && residual < progress->measured_at / 2);

    if (measures)
        measure_floor(basis, j, tolerance.visibility, progress);
    if (has_halved && basis->origin == FROM_STEP)
        progress->samples = 0;
    if (!is_resolved)
        sample_error(basis, j, progress);
    if (basis->origin == FROM_INVERSE_ITERATION) {
        progress->was_inverted = true;
        progress->vain_inversions += residual <= progress->floor && is_blurred(basis, progress);
    }
    review_isolation(basis, j, tolerance, iteration, progress);

    const bool has_fallen = is_falling(basis, j, tolerance, progress);

    progress->idle_waits = has_fallen || has_halved ? 0 : progress->idle_waits + has_stalled;
    if (has_fallen)
        progress->floor = 0;
    if (has_halved)
        progress->best = larger;
    if (has_halved || measures) {
        progress->last_gain = iteration;
        progress->lowest = fmin(progress->lowest, progress->average);
    }
    return residual <= progress->floor &&
           (is_resolved || progress->is_isolated || is_accurate(basis, progress));
}

bool lacks_only_a_gap(const Basis *basis, dim_t j, const Progress *progress)
{
    return progress->was_inverted && basis_pair(basis, j).residual <= progress->floor;
}

/*
 * A light unknown does not show in the caller's residual, so the equilibrated residual must pass
 * too. If the equilibrated B still has light modes, that residual must be small enough to show one.
 */
static double equilibrated_limit(Tolerance tolerance, Pair pair)
{
    const double limit = limit_for(tolerance, pair);
    const double usual = sqrt(EVEN_SPREAD) * limit; /* allows for the spread of an even B */

    if (tolerance.visibility == 1)
        return usual;
    return fmin(usual, tolerance.visibility * fmax(limit, detecting_share * fabs(pair.value)));
}

FLA_Convergence test_convergence(const Basis *basis, dim_t j, Tolerance tolerance, dim_t iteration,
                                 Progress *progress)
{
    const Pair pair = basis_pair(basis, j);
    const bool is_within = pair.given_residual <=
                           fmax(tolerance.relative * fabs(pair.given_value), tolerance.absolute);

    if (is_within && pair.residual <= equilibrated_limit(tolerance, pair))
        return FLA_PAIR_CONVERGED;
    if (!is_at_floor(basis, j, tolerance, iteration, progress))
        return FLA_PAIR_UNCONVERGED;
    return is_within ? FLA_PAIR_CONVERGED : FLA_PAIR_AT_FLOOR;
}
