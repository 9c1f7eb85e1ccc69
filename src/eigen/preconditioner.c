#include "eigen/preconditioner.h"

#include "base/columns.h"
#include "base/elements.h"
#include "base/memory.h"
#include "base/rounding.h"
#include "eigen/multivector.h"

enum {
    SHORTEST_USE = 10 /* iterations before a factor may be replaced */
};

/*
 * A factor that is singular but for rounding lets the null vectors swamp the other directions. If
 * the shift of a slow run is within the first share of the Ritz values' spread, it moves down by
 * the second.
 */
static const double singular_share = 1e-5;
static const double retreat_share = 1e-3;

static void refuse_shifts(Check *check)
{
    refuse(check, FLA_NOT_POSITIVE_DEFINITE, "no shift gives A - shift B a Cholesky factor");
}

/* From here on the run depends on the factor, so it fails if it cannot have another. */
static void use_factor(MemorySpace space, Preconditioner *T)
{
    space_free(space, T->row_scales);
    T->row_scales = (Tile){0};
    polynomial_free(&T->polynomial);
    T->kind = FLA_PRECONDITIONER_CHOLESKY;
    T->shift = T->closest_shift = T->factor.matrix.shift;
    T->factor.is_required = true;
    T->age = 0;
}

/* Returns false if the run is to start with Jacobi. The plan then stays, unless it has failed. */
static bool start_with_factor(MemorySpace space, Preconditioner *T, bool was_asked_for)
{
    T->factor.is_required = was_asked_for;
    while (was_asked_for && improve_plan(&T->factor))
        continue;
    if (!was_asked_for && !pays_at_once(&T->choice, &T->factor, T->bracket))
        return false;
    if (find_shift(&T->factor, T->bracket, affordable_attempts(&T->choice, &T->factor))) {
        use_factor(space, T);
        return true;
    }
    if (was_asked_for)
        refuse_shifts(space.check);
    factor_free(&T->factor);
    return false;
}

static void use_jacobi(MemorySpace space, Preconditioner *T, const Operator *A, const Operator *B)
{
    const Bracket bracket = T->bracket;
    const Sparse *matrix = A->given.matrix;
    const double least =
        cbrt(is_single(matrix->datatype) ? FLT_MIN : DBL_MIN); /* 1 / least^2 fits */
    const Tile column = allocate_tile(space.check, FLA_DOUBLE, matrix->m, 1, "the diagonal");
    double *scales = column.memory;

    T->kind = FLA_PRECONDITIONER_JACOBI;
    T->shift = bracket.above > 0 ? 0 : 2 * bracket.above - bracket.unit / 1000;
    for (dim_t i = 0; i < matrix->m && scales; i++)
        scales[i] = 1 / fmax(diagonal_at(A, i) - T->shift * diagonal_at(B, i), least);
    T->row_scales = space_allocate(space, FLA_DOUBLE, matrix->m, 1, "the diagonal");
    space_put(space, object_over(column, &(Base){0}), T->row_scales);
    free(scales);
}

Preconditioner preconditioner_for(MemorySpace space, const FLA_Lobpcg_options *options,
                                  const Operator *A, const Operator *B, RowScaling inverse,
                                  dim_t vectors)
{
    Check *check = space.check;
    const FLA_Preconditioner wanted = options->preconditioner;
    Preconditioner T = {.kind = FLA_PRECONDITIONER_NONE};

    if (options->precondition) {
        T.kind = FLA_PRECONDITIONER_CALLBACK;
        T.callback = (FLA_Operator){NULL, options->precondition, options->precondition_context};
        T.scaling = inverse;
    }
    if (failed(check) || options->precondition || wanted == FLA_PRECONDITIONER_NONE ||
        !A->given.matrix)
        return T;

    T.bracket = bracket_for(A, B);
    T.choice = choice_for(A, B, vectors, iteration_limit(options));
    if (wanted != FLA_PRECONDITIONER_JACOBI)
        T.factor = factor_plan(A, B, vectors);
    if (wanted == FLA_PRECONDITIONER_JACOBI ||
        !start_with_factor(space, &T, wanted == FLA_PRECONDITIONER_CHOLESKY))
        use_jacobi(space, &T, A, B);
    if (wanted == FLA_PRECONDITIONER_AUTO && T.kind == FLA_PRECONDITIONER_JACOBI &&
        T.bracket.above > 0 && !is_device(space) && !B->given.apply && !failed(check))
        T.polynomial = polynomial_for(A, B);
    return T;
}

void weigh_factor(Preconditioner *T, Standing standing)
{
    T->is_factor_due = T->kind == FLA_PRECONDITIONER_JACOBI && T->factor.matrix.A &&
                       pays_now(&T->choice, &T->factor, T->polynomial.sweeps, standing);
}

/* How far below the lowest Ritz value a shift should be. */
static double best_distance(const Preconditioner *T, Estimate estimate)
{
    const double eps = epsilon(T->factor.matrix.A->given.matrix->datatype);

    return fmax(fmax(estimate.spread / 4, 2 * estimate.residual),
                fmax(T->bracket.least, 16 * eps * fabs(estimate.lowest)));
}

static void review_shift(MemorySpace space, Preconditioner *T, Estimate estimate)
{
    const double age = (double)++T->age - factorization_in_steps(&T->choice, &T->factor);
    const double gap = estimate.lowest - T->shift;
    const double distance = best_distance(T, estimate);

    if (age >= SHORTEST_USE && gap >= 4 * distance) {
        if (!descend(&T->factor, estimate.lowest, distance, T->shift))
            refuse_shifts(space.check);
        use_factor(space, T);
    } else if (age >= ITERATIONS_WITH_FACTOR && gap < singular_share * estimate.spread) {
        move_shift(space, T, T->shift, retreat_share * estimate.spread);
        T->age = 0;
    }
}

void renew_factor(MemorySpace space, Preconditioner *T, Estimate estimate)
{
    const double size = fmax(-estimate.lowest, estimate.lowest + estimate.spread);

    /* Where every value is zero to rounding, sweeps gain nothing. */
    tune_polynomial(&T->polynomial, size > T->bracket.rounding / 16 ? size : INFINITY);
    if (T->is_factor_due) {
        T->is_factor_due = false;
        if (find_shift_under(&T->factor, T->bracket, estimate.lowest, best_distance(T, estimate)))
            use_factor(space, T);
        else
            factor_free(&T->factor);
    } else if (T->kind == FLA_PRECONDITIONER_CHOLESKY && !T->factor.matrix.B->given.apply) {
        review_shift(space, T, estimate);
    }
}

void move_shift(MemorySpace space, Preconditioner *T, double top, double distance)
{
    if (!descend(&T->factor, top, distance, -INFINITY))
        refuse_shifts(space.check);
    T->shift = T->factor.matrix.shift;
}

void precondition(Preconditioner *T, Staging staging, Tile W)
{
    if (T->kind == FLA_PRECONDITIONER_CHOLESKY) {
        factor_solve(&T->factor, W);
    } else if (T->kind == FLA_PRECONDITIONER_JACOBI) {
        apply_polynomial(&T->polynomial, T->row_scales, W);
    } else if (T->kind == FLA_PRECONDITIONER_CALLBACK) {
        const Tile out = tile_columns(staging.out, 0, W.n);

        copy_scaled(staging.space, T->scaling, W, tile_columns(staging.in, 0, W.n));
        call_back("the preconditioner", T->callback, staging, W.n);
        equilibrate_columns(staging.space, out);
        copy_scaled(staging.space, T->scaling, out, W);
        if (T->scaling.matrix)
            equilibrate_columns(staging.space, W);
    }
}

void preconditioner_free(MemorySpace space, Preconditioner *T)
{
    space_free(space, T->row_scales);
    polynomial_free(&T->polynomial);
    factor_free(&T->factor);
}
