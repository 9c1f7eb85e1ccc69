#include "eigen/definite.h"

#include "base/columns.h"
#include "base/rounding.h"
#include "eigen/iteration.h"

enum {
    MARGIN_STEP = 64,
    MARGIN_EPSILONS = 4,    /* without a margin, rounding lets half of all singular matrices pass */
    SINGULAR_EPSILONS = 16, /* times the norm; rounding moves a zero eigenvalue down by less */
    PROBE_VECTORS = 2,
    USUAL_PROBE = 100 /* iterations, for a finite-element mass matrix */
};

/* A positive value has settled once its residual is this share of it. */
static const double settled_share = 0.01;

/* In seconds. Certainty is worth this much more than a probe. */
static const double worth_of_proof = 0.25;

static const Operator identity = {.scale = 1};

static Definiteness settled(Inertia inertia, double smallest)
{
    return (Definiteness){inertia, true, smallest, ""};
}

/* The best that the diagonal allows. A semidefinite matrix has a zero there only in a zero row. */
static Definiteness test_diagonal(const Sparse *B)
{
    Definiteness found = settled(POSITIVE_DEFINITE, 1);

    for (dim_t i = 0; i < B->m && found.inertia != INDEFINITE; i++) {
        const double entry = sparse_at(B, i, i).real;

        if (entry > 0)
            continue;
        found.inertia = B->starts[i] == B->starts[i + 1] ? POSITIVE_SINGULAR : INDEFINITE;
        snprintf(found.evidence, sizeof found.evidence, "counting from 1, entry (%lu, %lu) is %g%s",
                 i + 1, i + 1, entry, entry == 0 ? ", but the rest of its row is not" : "");
    }
    return found;
}

static bool has_factor(Factor *factor, double margin)
{
    factor->matrix.margin = margin;
    return factorize(factor, 0);
}

/*
 * B - margin diag(B) has a Cholesky factor if the diagonally scaled B has no eigenvalue under
 * `margin`, outside its zero rows. This tries smaller and smaller margins.
 */
static Definiteness test_by_factor(Factor *factor, Inertia best, double attempts)
{
    const double eps = epsilon(factor->matrix.A->given.matrix->datatype);
    const double least = MARGIN_EPSILONS * eps;
    double margin = well_conditioned;

    for (int k = 1; best == POSITIVE_DEFINITE; k++) {
        if (has_factor(factor, margin))
            return settled(POSITIVE_DEFINITE, margin);
        if (margin == least)
            break;
        margin = k + 1 < attempts ? fmax(margin / MARGIN_STEP, least) : least;
    }

    /* A semidefinite matrix with a unit diagonal has no entry above 1. */
    const double norm = fmin(scaled_norm(factor->matrix.A), (double)factor->matrix.A->staging.in.m);

    if (has_factor(factor, -SINGULAR_EPSILONS * eps * norm))
        return settled(POSITIVE_SINGULAR, 0);
    return (Definiteness){INDEFINITE, !factor->lacks_memory, 0, "it has no Cholesky factor"};
}

/* Stops at a value that is negative, or at a null vector. `rounding` is epsilon times the norm. */
static FLA_Bool is_undecided(const FLA_Lobpcg_result *so_far, void *rounding)
{
    const double unit = *(double *)rounding;
    const bool is_null = so_far->values[0] <= MARGIN_EPSILONS * unit &&
                         so_far->residuals[0] <= SINGULAR_EPSILONS * unit;

    return so_far->values[0] >= -SINGULAR_EPSILONS * unit && !is_null;
}

static Definiteness judge_probe(const Basis *basis, const FLA_Lobpcg_result *result,
                                bool has_settled, double rounding)
{
    const double value = result->values[0];
    Definiteness found = {POSITIVE_DEFINITE, has_settled || result->was_stopped, 1, ""};

    /* In a long run, rounding can carry a Ritz value below zero, but not a fresh quotient. */
    if (value < -SINGULAR_EPSILONS * rounding &&
        basis_quotient(basis, 0) / basis->A.scale < -MARGIN_EPSILONS * rounding) {
        found = settled(INDEFINITE, 0);
        snprintf(found.evidence, sizeof found.evidence, "%s has an eigenvalue of %g or less",
                 basis->equilibration.forward.matrix ? "with its diagonal scaled to about 1, it"
                                                     : "it",
                 value);
    } else if (value <= MARGIN_EPSILONS * rounding ||
               (has_settled && value <= result->residuals[0])) {
        found.inertia = POSITIVE_SINGULAR;
    } else if (has_settled) {
        found.smallest = value * basis->A.scale / basis->equilibration.lightest;
    }
    return found;
}

/* Runs LOBPCG on B alone. Every Ritz value is an upper bound on B's smallest eigenvalue. */
static Definiteness probe(MemorySpace home, const Operator *B, Tile shape, dim_t limit)
{
    Check *check = home.check;
    double rounding = 0;
    const FLA_Lobpcg_options options = {
        .tolerance = settled_share,
        .max_iterations = limit,
        .preconditioner = B->given.matrix ? FLA_PRECONDITIONER_JACOBI : FLA_PRECONDITIONER_NONE,
        .monitor = is_undecided,
        .monitor_context = &rounding};
    Basis basis = basis_create(home, B->given, &options, tile_columns(shape, 0, 1), false);
    FLA_Lobpcg_result *result = result_create(check, 1);

    basis.A.name = B->name;
    basis.equilibration = equilibrate_operator(&basis.A);
    rounding = epsilon(shape.type) * basis.A.norm / basis.A.scale;

    const bool has_settled = result && iterate(&basis, &options, FLA_Clock(), result);
    const Definiteness found = result && !failed(check)
                                   ? judge_probe(&basis, result, has_settled, rounding)
                                   : settled(POSITIVE_DEFINITE, 1);

    FLA_Lobpcg_result_free(result);
    basis_free(&basis);
    return found;
}

/* A factor that costs more than the usual probe is made only if a probe of its cost fails. */
static Definiteness test_matrix(MemorySpace home, const Operator *B, Tile shape, dim_t limit,
                                Inertia best)
{
    const double dominance = diagonal_dominance(B->given.matrix);
    const double eps = epsilon(shape.type);

    if (best == POSITIVE_SINGULAR ? dominance >= -MARGIN_EPSILONS * eps
                                  : dominance >= well_conditioned)
        return settled(best, dominance);

    Factor factor = factor_plan(B, &identity, PROBE_VECTORS);
    const double step = iteration_cost(B, &identity, PROBE_VECTORS);
    const double budget = USUAL_PROBE * step + worth_of_proof;

    /* A device probes in less time than the host needs for an ordering. */
    while (!is_device(B->staging.space) && hoped_cost(&factor).factorization <= budget &&
           improve_plan(&factor))
        continue;

    const FactorCost cost = factor.cost;
    const double attempts = budget / cost.factorization;
    const bool fits = factor_fits(&factor, cost);
    const bool is_cheap = fits && (attempts >= 1 || suits_device(&factor));
    Definiteness found = is_cheap ? test_by_factor(&factor, best, attempts) : (Definiteness){0};

    if (!found.is_settled && dominance > MARGIN_EPSILONS * eps)
        found = settled(best, dominance);
    if (!found.is_settled && !failed(home.check)) {
        const double worth = fits && !is_cheap ? USUAL_PROBE + cost.factorization / step : INFINITY;

        found = probe(home, B, shape, (dim_t)fmin((double)limit, worth));
    }
    while (!found.is_settled && improve_plan(&factor))
        continue;
    if (!found.is_settled && factor_fits(&factor, factor.cost)) {
        const Definiteness proved = test_by_factor(&factor, best, 0);

        found = proved.is_settled ? proved : found;
    }
    factor_free(&factor);
    if (found.inertia == POSITIVE_DEFINITE)
        found.inertia = best;
    return found;
}

Definiteness test_definite(MemorySpace home, const Operator *B, Tile shape, dim_t max_iterations)
{
    const dim_t limit =
        max_iterations ? max_dim(max_iterations, LEAST_AUXILIARY_LIMIT) : DEFAULT_MAX_ITERATIONS;

    if (failed(home.check) || !is_given(B->given))
        return settled(POSITIVE_DEFINITE, 1);
    if (!B->given.matrix)
        return probe(home, B, shape, limit);

    const Definiteness best = test_diagonal(B->given.matrix);

    return best.inertia == INDEFINITE ? best : test_matrix(home, B, shape, limit, best.inertia);
}
