#include "eigen/definite.h"

#include "base/columns.h"
#include "base/rounding.h"
#include "eigen/iteration.h"

enum {
    MARGIN_STEP = 64,
    MARGIN_EPSILONS = 4 /* without a margin, rounding lets half of all singular matrices pass */
};

/* A positive value has settled once its residual is this share of it. */
static const double settled_share = 0.01;

static void check_diagonal(Check *check, const Sparse *B)
{
    for (dim_t i = 0; i < B->m && !failed(check); i++) {
        if (sparse_at(B, i, i).real <= 0)
            refuse(check, FLA_NOT_POSITIVE_DEFINITE,
                   "B is not positive definite: counting from 1, entry (%lu, %lu) is %g", i + 1,
                   i + 1, sparse_at(B, i, i).real);
    }
}

/*
 * B - margin diag(B) has a Cholesky factor if the diagonally scaled B has no eigenvalue under
 * `margin`. This tries smaller and smaller margins.
 */
static Definiteness try_factoring(Check *check, const Operator *B, double least_margin)
{
    static const Operator identity = {.scale = 1};
    Factor factor = factor_plan(B, &identity);
    const double attempts = failed(check) ? 1 : affordable_attempts(&factor);

    factor.margin = well_conditioned;
    for (int k = 1; attempts >= 1 && !factorize(&factor, 0); k++) {
        if (factor.margin == least_margin)
            refuse(check, FLA_NOT_POSITIVE_DEFINITE,
                   "B is not positive definite to working precision: it has no Cholesky factor");
        if (failed(check))
            break;
        factor.margin =
            k + 1 < attempts ? fmax(factor.margin / MARGIN_STEP, least_margin) : least_margin;
    }

    const Definiteness found = {attempts >= 1, factor.margin};

    factor_free(&factor);
    return found;
}

static FLA_Bool is_still_positive(const FLA_Lobpcg_result *so_far, void *context)
{
    (void)context;
    return so_far->values[0] > 0;
}

static void check_smallest(Check *check, const FLA_Lobpcg_result *result, bool has_settled,
                           bool is_equilibrated)
{
    const double value = result->values[0];
    const char *subject = is_equilibrated ? "with its diagonal scaled to about 1, it" : "it";

    if (value <= 0)
        refuse(check, FLA_NOT_POSITIVE_DEFINITE,
               "B is not positive definite: %s has an eigenvalue of %g or less", subject, value);
    else if (has_settled && value <= result->residuals[0])
        refuse(
            check, FLA_NOT_POSITIVE_DEFINITE,
            "B is not positive definite to working precision: %s has an eigenvalue of %g or less",
            subject, value);
}

/* Runs LOBPCG on B alone. Every Ritz value is an upper bound on B's smallest eigenvalue. */
static Definiteness probe(MemorySpace home, const Operator *B, Tile shape, dim_t max_iterations)
{
    Check *check = home.check;
    const FLA_Lobpcg_options options = {
        .tolerance = settled_share,
        .max_iterations = max_iterations ? max_dim(max_iterations, LEAST_AUXILIARY_LIMIT) : 0,
        .preconditioner = B->given.matrix ? FLA_PRECONDITIONER_JACOBI : FLA_PRECONDITIONER_NONE,
        .monitor = is_still_positive};
    Basis basis = basis_create(home, B->given, &options, shape);
    FLA_Lobpcg_result *result = result_create(check, 1);

    basis.A.name = B->name;
    basis.equilibration = equilibrate_operator(&basis.A);

    const bool has_settled = result && iterate(&basis, &options, FLA_Clock(), result);
    Definiteness found = {has_settled, 1};

    if (result && !failed(check)) {
        check_smallest(check, result, has_settled, basis.equilibration.forward.matrix);
        if (has_settled)
            found.smallest = result->values[0] * basis.A.scale / basis.equilibration.lightest;
    }
    FLA_Lobpcg_result_free(result);
    basis_free(&basis);
    return found;
}

Definiteness check_definite(MemorySpace home, const Operator *B, Tile shape, dim_t max_iterations)
{
    Check *check = home.check;
    const Sparse *matrix = B->given.matrix;
    const double margin = MARGIN_EPSILONS * epsilon(shape.type);

    if (matrix)
        check_diagonal(check, matrix);
    if (failed(check) || !is_given(B->given))
        return (Definiteness){true, 1};

    const double dominance = matrix ? diagonal_dominance(matrix) : 0;
    const Definiteness factored = matrix && dominance < well_conditioned
                                      ? try_factoring(check, B, margin)
                                      : (Definiteness){0};

    if (factored.is_settled)
        return factored;
    if (dominance > margin)
        return (Definiteness){true, dominance};
    return probe(home, B, tile_columns(shape, 0, 1), max_iterations);
}
