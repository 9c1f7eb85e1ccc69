#include "eigen/iteration.h"

#include "base/array.h"
#include "base/memory.h"
#include "base/rounding.h"
#include "eigen/convergence.h"

enum {
    SHORTEST_SEARCH = 3, /* iterations */
    EARLY_CONVERGENCE = 5,
    SHORTEST_STALL = 4,
    MOST_VAIN_INVERSIONS = 8 /* after these, more iterations cannot help */
};

/*
 * If a spare vector's residual is this share of its gap to the wanted values, the vector holds at
 * most this share of any lower eigenvector.
 */
static const double settled_share = 0.01;

/* If no mode gains more than this from amplification, none is light enough to hide. */
static const double harmless_amplification = 1.5;

/* Up to this gain, a light mode is only just hidden, and a few steps bring it out. */
static const double moderate_amplification = 2.5;

/* The iteration lets heavy modes outgrow light ones, even from an amplified start. */
static const double least_visibility = 0.1;

/*
 * The gain that is assumed of a preconditioner of unknown quality. With it, the count of iterations
 * can still show a gap in double precision, but in single only above an exact zero.
 */
static const double largest_gain = 1e6;

/* The default in double precision. Only an ill-conditioned B hides a mode from so small a one. */
static const double strict_tolerance = 1e-8;

/*
 * The search for missed pairs. A user's start may span eigenvectors that are not the lowest, and
 * their residuals cannot show that. So once they have converged, the spare vectors are replaced by
 * random ones, which run until they settle above the wanted values. A random start gets the same
 * search if it converges very early, as it can when most eigenvalues are equal.
 */
typedef struct Search {
    bool is_allowed, is_needed, has_begun;
    dim_t began;
    double least_sum; /* if the wanted values fall below this sum, a pair had been missed */
} Search;

/*
 * The search for light modes. Ordinary steps favour heavy modes, so a pair can converge while it
 * holds a little of a lower mode that is light. Once the pairs have converged, a few steps amplify
 * the light modes in all the residuals, which brings such a mode out. The start may have lacked it,
 * so the search then goes on with new spare vectors, until they settle above the wanted values.
 */
typedef struct LightSearch {
    bool is_allowed;
    dim_t steps, length;
    double least_sum; /* as in Search */
} LightSearch;

/* Detects a stall of the first unconverged pair. */
typedef struct Stall {
    dim_t pair, last_gain;
    double residual; /* at its last gain */
    dim_t began;     /* the last iteration without an exact inverse */
} Stall;

typedef struct Run {
    Basis *basis;
    Preconditioner T;
    FLA_Lobpcg_result *result;
    dim_t k;
    Array history; /* which the result owns */
    double unit;   /* an eigenvalue of the user's problem over that of the scaled one */
    Tolerance tolerance;
    Progress *progress; /* for the wanted pairs and the next */
    Search search;
    LightSearch light;
    RoughMode rough;
    bool has_tested_null_space;

    dim_t locked; /* the pairs before this one have converged */
    Stall stall;
    bool spare_has_settled;
} Run;

FLA_Lobpcg_result *result_create(Check *check, dim_t pairs)
{
    const size_t each = 2 * sizeof(double) + sizeof(FLA_Convergence);
    FLA_Lobpcg_result *result =
        allocate_zeros(check, (double)(sizeof *result + pairs * each), 1, "the result");

    if (result) {
        result->pairs = pairs;
        result->values = (void *)(result + 1);
        result->residuals = result->values + pairs;
        result->convergence = (void *)(result->residuals + pairs);
        result->preconditioner = FLA_PRECONDITIONER_NONE;
        name_space(host_space(check), result->device, sizeof result->device);
    }
    return result;
}

void FLA_Lobpcg_result_free(FLA_Lobpcg_result *result)
{
    if (result)
        free(result->history);
    free(result);
}

static bool has_exact_inverse(const Run *run)
{
    return run->T.kind == FLA_PRECONDITIONER_CHOLESKY &&
           (run->T.shift == 0 || !run->basis->B.given.apply);
}

/*
 * The factor by which B may shrink a missed mode's share of this pair's residual. Only a mode that
 * is much lighter than the pair can hide, and the amplified start makes up for most of that.
 */
static double visibility_for(const Basis *basis, Pair pair)
{
    const double lightness = fmax(basis->B.smallest_row * pow(pair.norm_of_x, 2), 1);

    return basis->visibility * fmin(fmax(basis->conditioning * lightness, least_visibility), 1);
}

/* An exact inverse amplifies the lowest modes whatever their mass, so it has full visibility. */
static Tolerance tolerance_now(const Run *run, dim_t j)
{
    Tolerance tolerance = run->tolerance;

    tolerance.visibility =
        has_exact_inverse(run) ? 1 : visibility_for(run->basis, basis_pair(run->basis, j));
    tolerance.is_preconditioner_weak =
        run->T.kind == FLA_PRECONDITIONER_NONE || run->T.kind == FLA_PRECONDITIONER_JACOBI;
    tolerance.gain = tolerance.is_preconditioner_weak || has_exact_inverse(run)
                         ? pow((double)run->T.polynomial.most_sweeps + 1, 2)
                         : largest_gain;
    tolerance.shift = has_exact_inverse(run) ? run->T.closest_shift : -INFINITY;
    tolerance.factored_at = has_exact_inverse(run) ? run->stall.began : 0;
    return tolerance;
}

static FLA_Convergence test_pair(Run *run, dim_t j)
{
    const FLA_Convergence convergence =
        j < run->k && is_in_doubt(run->basis, j, run->rough)
            ? FLA_PAIR_UNCONVERGED
            : test_convergence(run->basis, j, tolerance_now(run, j), run->result->iterations,
                               &run->progress[j]);

    if (convergence == FLA_PAIR_UNCONVERGED)
        run->basis->least_residual =
            fmin(run->basis->least_residual, basis_pair(run->basis, j).residual);
    return convergence;
}

/* A dense solve covers the whole space, but an inaccurate one may put its pairs out of order. */
static bool may_have_missed_pairs(const Run *run)
{
    const dim_t iterations = run->result->iterations;

    if (run->basis->is_dense)
        return iterations > 0 || run->basis->ritz.is_rough;
    return iterations <= EARLY_CONVERGENCE;
}

static void evaluate(Run *run)
{
    FLA_Lobpcg_result *result = run->result;

    basis_evaluate(run->basis);
    if (failed(run->basis->space.check))
        return;
    track_rough_mode(run->basis, &run->rough);
    result->converged = run->locked = 0;
    run->basis->least_residual = INFINITY;
    for (dim_t j = 0; j < run->k; j++) {
        const Pair pair = basis_pair(run->basis, j);

        result->values[j] = pair.given_value * run->unit + 0.0; /* a zero has no sign */
        result->residuals[j] = pair.given_residual * fabs(run->unit);
        result->convergence[j] = test_pair(run, j);
        result->converged += result->convergence[j] != FLA_PAIR_UNCONVERGED;
        run->locked += result->converged == j + 1;
    }
    if (run->locked == run->k && may_have_missed_pairs(run))
        run->search.is_needed = run->search.is_allowed;
    if (run->search.has_begun || run->light.steps > SHORTEST_SEARCH) {
        const Pair spare = basis_pair(run->basis, run->k);
        const double lead = spare.value - basis_pair(run->basis, run->k - 1).value;

        run->spare_has_settled = test_pair(run, run->k) != FLA_PAIR_UNCONVERGED ||
                                 spare.residual <= settled_share * lead;
        if (run->spare_has_settled && run->light.steps >= 2 * (dim_t)SHORTEST_SEARCH)
            run->light.length = run->light.steps;
    }
}

/* The sum of the wanted values, minus `residuals` times the sum of their residuals. */
static double sum_of_values(const Run *run, double residuals)
{
    double sum = 0;

    for (dim_t j = 0; j < run->k; j++) {
        const Pair pair = basis_pair(run->basis, j);

        sum += pair.value - residuals * pair.residual;
    }
    return sum;
}

static bool needs_new_search(const Run *run)
{
    return run->search.is_needed && run->locked == run->k &&
           (!run->search.has_begun || sum_of_values(run, -2) < run->search.least_sum);
}

static bool is_under_way(const LightSearch *light)
{
    return light->steps < light->length;
}

static bool needs_light_step(const Run *run)
{
    const LightSearch *light = &run->light;
    const double amplification = run->basis->amplification;
    const bool is_harmless = amplification > 0 && amplification <= harmless_amplification;

    return is_under_way(light) ||
           (light->is_allowed && run->locked == run->k && !is_harmless &&
            (light->steps == 0 || sum_of_values(run, -2) < light->least_sum));
}

static bool has_converged(const Run *run)
{
    if (needs_light_step(run))
        return false;
    if (run->locked < run->k || !run->search.is_needed)
        return run->locked == run->k;
    return !needs_new_search(run) && run->spare_has_settled &&
           run->result->iterations >= run->search.began + SHORTEST_SEARCH;
}

/*
 * Rayleigh-Ritz cannot correct an error whose square is below rounding. With a nearly singular
 * factor, null vectors dominate the search directions, and such errors remain. Inverse iteration
 * removes them.
 */
static bool needs_inverse_iteration(Run *run)
{
    const Basis *basis = run->basis;
    const dim_t now = run->result->iterations;
    const double residual = basis_pair(basis, run->locked).residual;
    const bool is_gaining = run->stall.pair != run->locked || residual < run->stall.residual / 2 ||
                            residual > 10 * sqrt(epsilon(basis->array.type)) * basis->A.norm;
    const dim_t began = has_exact_inverse(run) ? run->stall.began : now;
    const bool has_stalled =
        !is_gaining && now - run->stall.last_gain >= max_dim(SHORTEST_STALL, (now - began) / 3);

    if (is_gaining || has_stalled || began == now)
        run->stall = (Stall){run->locked, now, residual, began};
    return has_exact_inverse(run) && has_stalled;
}

static bool needs_null_space_test(const Run *run)
{
    const Progress *progress = &run->progress[run->locked];

    return !run->has_tested_null_space && run->locked < run->k &&
           lacks_only_a_gap(run->basis, run->locked, progress) &&
           may_be_null_space(run->basis, progress->size);
}

static void review_preconditioner(Run *run)
{
    const Basis *basis = run->basis;
    const Pair first = basis_pair(basis, 0);
    const double spread = basis_pair(basis, basis->m - 1).value - first.value;

    renew_factor(basis->space, &run->T, (Estimate){first.value, first.residual, spread});
}

static void renew_spare_vectors(Run *run)
{
    run->progress[run->k] = (Progress){0};
    basis_restart(run->basis, run->k);
}

/*
 * The spare vectors may be slow to settle where only the run's own preconditioner is strong, so the
 * search is no longer than the run before it.
 */
static void take_light_step(Run *run)
{
    LightSearch *light = &run->light;
    const bool is_long = run->basis->amplification > moderate_amplification;
    const dim_t longest = 2 * (dim_t)SHORTEST_SEARCH + (is_long ? run->result->iterations : 0);

    if (!is_under_way(light))
        *light = (LightSearch){true, 0, longest, sum_of_values(run, 2)};
    if (light->steps++ == SHORTEST_SEARCH)
        renew_spare_vectors(run);
    else
        basis_advance_light_modes(run->basis);
}

static void advance(Run *run)
{
    run->result->iterations++;
    review_preconditioner(run);
    if (needs_light_step(run)) {
        take_light_step(run);
    } else if (needs_new_search(run)) {
        run->search = (Search){true, true, true, run->result->iterations, sum_of_values(run, 2)};
        renew_spare_vectors(run);
    } else if (needs_null_space_test(run)) {
        run->has_tested_null_space = true;
        run->tolerance.null_bound =
            confirm_null_space(run->basis, &run->T, run->progress[run->locked].size);
    } else if (needs_inverse_iteration(run)) {
        basis_invert(run->basis, &run->T);
    } else {
        basis_advance(run->basis, &run->T, run->locked);
    }
}

static bool has_ended(const Run *run, dim_t limit)
{
    return has_converged(run) || run->result->iterations == limit ||
           (run->locked < run->k &&
            run->progress[run->locked].vain_inversions >= MOST_VAIN_INVERSIONS);
}

static Standing standing_of(const Run *run)
{
    Standing standing = {DBL_MIN, 1};

    for (dim_t j = run->locked; j < run->k; j++) {
        const Pair pair = basis_pair(run->basis, j);

        standing.residual = fmax(standing.residual, pair.residual);
        standing.excess =
            fmax(standing.excess, pair.residual / likely_goal(run->basis, pair, run->tolerance));
    }
    return standing;
}

/* The monitor hears of a factor before the run waits for it. */
static void record(Run *run)
{
    FLA_Lobpcg_result *result = run->result;

    if (!array_append(&run->history, result->residuals, run->k, sizeof(double)))
        refuse(run->basis->space.check, FLA_OUT_OF_MEMORY, "no memory for the residual history");
    result->history = run->history.items;
    result->preconditioner = run->T.is_factor_due ? FLA_PRECONDITIONER_CHOLESKY : run->T.kind;
    result->shift = run->T.shift / mass_share(run->basis, run->T.shift) * run->unit + 0.0;
}

static Tolerance tolerance_for(const FLA_Lobpcg_options *options, FLA_Datatype type, double unit)
{
    if (options->tolerance == 0 && options->absolute_tolerance == 0)
        return (Tolerance){.relative = is_single(type) ? 1e-4 : strict_tolerance};
    return (Tolerance){.relative = options->tolerance,
                       .absolute = options->absolute_tolerance / fabs(unit)};
}

/* At a loose tolerance, a mode with a tenth of the others' mass is already light enough to hide. */
static void guard_light_modes(Run *run, dim_t limit)
{
    Basis *basis = run->basis;
    const bool is_loose = is_single(basis->array.type) || run->tolerance.absolute > 0 ||
                          run->tolerance.relative > strict_tolerance;

    if (has_exact_inverse(run) && basis->conditioning < 1)
        basis->amplifier = &run->T;
    if (!is_given(basis->B.given) || basis->is_dense || has_exact_inverse(run) ||
        (basis->conditioning == 1 && !is_loose))
        return;
    run->light.is_allowed = is_loose && run->search.is_allowed;

    /* If the diagonal of B is uneven, scaling the random vectors does more, and cannot fail. */
    if (basis->conditioning < 1 || basis->visibility == 1)
        basis->solve_limit = max_dim(limit, LEAST_AUXILIARY_LIMIT);
}

bool iterate(Basis *basis, const FLA_Lobpcg_options *options, double began,
             FLA_Lobpcg_result *result)
{
    Check *check = basis->space.check;
    const dim_t limit = iteration_limit(options);
    const double unit = basis->B.scale / basis->A.scale;
    const bool has_start = options->start.base && !basis->is_dense;
    const bool may_search = result->pairs < basis->m && !(has_start && options->trusts_start);
    Run run = {basis,
               preconditioner_for(basis->space, options, &basis->A, &basis->B,
                                  basis->equilibration.inverse, basis->m),
               result,
               result->pairs,
               .unit = unit,
               .tolerance = tolerance_for(options, basis->array.type, unit),
               .progress =
                   allocate_zeros(check, (double)result->pairs + 1, sizeof(Progress), "the pairs"),
               .search = {.is_allowed = may_search, .is_needed = may_search && has_start}};

    guard_light_modes(&run, limit);
    free(result->history); /* of an earlier run */
    result->history = NULL;
    result->iterations = 0;
    result->is_dense = basis->is_dense;
    name_space(basis->space, result->device, sizeof result->device);
    for (basis_start(basis, options->start); !failed(check); advance(&run)) {
        evaluate(&run);
        if (!failed(check) && has_ended(&run, limit) && basis_refine(basis, run.locked))
            evaluate(&run);
        if (!failed(check) && !has_ended(&run, limit))
            weigh_factor(&run.T, standing_of(&run));
        record(&run);
        if (failed(check))
            break;
        result->seconds = FLA_Clock() - began;
        result->was_stopped =
            options->monitor && !options->monitor(result, options->monitor_context);
        if (has_ended(&run, limit) || result->was_stopped)
            break;
    }
    result->preconditioner = run.T.kind;
    for (dim_t j = 0; j < run.k && !failed(check); j++) {
        if (!(fabs(result->values[j]) <= largest_number(basis->array.type)))
            refuse(check, FLA_NOT_FINITE, "the eigenvalues overflow: scale A down, or B up");
    }
    basis->amplifier = NULL;
    preconditioner_free(basis->space, &run.T);
    free(run.progress);
    return !failed(check) && has_converged(&run) && !basis->may_miss_modes;
}
