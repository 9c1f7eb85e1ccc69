#include "eigen/preconditioner.h"

#include "base/columns.h"
#include "base/elements.h"
#include "base/memory.h"
#include "base/rounding.h"
#include "eigen/multivector.h"

enum {
    MOST_BISECTIONS = 6,
    MOST_WIDENINGS = 16,
    NARROW_BAND = 64,      /* a solve with it costs about as much as the rest of an iteration */
    SHORTEST_USE = 10,     /* iterations before a factor may be replaced */
    SHORTEST_DEFERRAL = 50 /* iterations of Jacobi before a factor replaces it */
};

/* What is known of the smallest eigenvalue without solving for it. */
typedef struct Bracket {
    double below;    /* a bound if B is the identity, and otherwise a guess */
    double above;    /* the least a(i, i) / b(i, i) */
    double unit;     /* the size of the large eigenvalues */
    double rounding; /* a shift by this outweighs the errors of a factorization */
    double least;    /* a smaller shift, if that one would swamp the smallest rows */
} Bracket;

static Bracket bracket_for(const Operator *A, const Operator *B)
{
    const double unit = A->norm > 0 ? A->norm / (B->given.matrix ? B->norm : 1) : 1;
    const double eps = epsilon(A->given.matrix->datatype);
    const double rounding = 16 * eps * unit;
    const double fine_unit = A->norm > 0 ? unit * (A->smallest_row / A->norm) : unit;
    const double least = fmin(rounding, sqrt(eps) * fmax(fine_unit, DBL_MIN));
    double above = INFINITY;

    for (dim_t i = 0; i < A->given.matrix->m; i++)
        above = fmin(above, diagonal_at(A, i) / diagonal_at(B, i));

    const double below = B->given.matrix ? fmin(above, 0) - unit : gershgorin_bound(A) - least;

    return (Bracket){below, above, unit, rounding, least};
}

/* Tries shifts ever further below `top`, down to `least`, until one has a factor. */
static bool descend(Preconditioner *T, double top, double distance, double least)
{
    for (int k = 0; k < MOST_WIDENINGS; k++, distance *= 16) {
        T->shift = fmax(top - distance, least);
        if (factorize(&T->factor, T->shift))
            return true;
    }
    return false;
}

/* The nearer the shift is to the smallest eigenvalue, the better, so long as it is below it. */
static bool find_shift(Preconditioner *T, Bracket bracket, double attempts)
{
    const double top = fmin(bracket.above, 0);
    double near = bracket.least;
    double far = fmax(top - bracket.below, bracket.rounding);

    T->shift = fmax(bracket.below, 0);
    if (bracket.above > 0 && factorize(&T->factor, T->shift))
        return true;
    T->shift = top - near; /* enough for a matrix that is only singular */
    if (factorize(&T->factor, T->shift))
        return true;

    /* The distance that is needed may be of any size, so it is its logarithm that is bisected. */
    for (int k = 0; k < MOST_BISECTIONS && k + 3 < attempts; k++) {
        const double middle = sqrt(near) * sqrt(far);

        *(factorize(&T->factor, top - middle) ? &far : &near) = middle;
    }
    return descend(T, top, far, -INFINITY);
}

/*
 * The factor uses the identity for a callback B. That is rough if B is equilibrated, so the shift
 * is moved further from the spectrum.
 */
static bool loosen_shift(Preconditioner *T)
{
    if (!T->factor.B->given.apply || !T->factor.B->scaling.matrix || T->shift >= 0)
        return true;
    return descend(T, T->shift, -T->shift, -INFINITY);
}

static void refuse_shifts(Check *check)
{
    refuse(check, FLA_NOT_POSITIVE_DEFINITE, "no shift gives A - shift B a Cholesky factor");
}

static bool try_cholesky(Check *check, Preconditioner *T, const Operator *A, const Operator *B,
                         Bracket bracket, bool was_asked_for)
{
    T->factor = factor_plan(A, B);

    /* Eigenvalues far from zero tend to lie far apart, and need no help unless B hides them. */
    const bool is_worthwhile = bracket.above > -bracket.unit / 100 || B->given.matrix ||
                               T->factor.ordering.bandwidth <= NARROW_BAND;
    const double attempts = failed(check) ? 0 : affordable_attempts(&T->factor);

    if ((was_asked_for || (is_worthwhile && attempts >= 1)) && find_shift(T, bracket, attempts) &&
        loosen_shift(T))
        return true;
    if (was_asked_for)
        refuse_shifts(check);
    if (is_worthwhile || attempts < 1)
        factor_free(&T->factor);
    return false;
}

static void use_jacobi(MemorySpace space, Preconditioner *T, const Operator *A, const Operator *B,
                       Bracket bracket)
{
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
                                  const Operator *A, const Operator *B, RowScaling inverse)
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

    const Bracket bracket = bracket_for(A, B);

    T.kind = FLA_PRECONDITIONER_CHOLESKY;
    T.least_distance = bracket.least;
    if (wanted == FLA_PRECONDITIONER_JACOBI ||
        !try_cholesky(check, &T, A, B, bracket, wanted == FLA_PRECONDITIONER_CHOLESKY))
        use_jacobi(space, &T, A, B, bracket);
    return T;
}

void tighten_shift(MemorySpace space, Preconditioner *T, Estimate estimate)
{
    const bool is_deferred = T->kind == FLA_PRECONDITIONER_JACOBI;
    const double distance =
        fmax(fmax(estimate.spread / 4, 2 * estimate.residual),
             fmax(T->least_distance, 16 * epsilon(T->factor.storage.type) * fabs(estimate.lowest)));

    /* A factorization costs about as much as its solves in so many iterations. */
    const dim_t least_age = (is_deferred ? SHORTEST_DEFERRAL : SHORTEST_USE) +
                            T->factor.storage.m / (4 * estimate.vectors);

    if (!T->factor.ordering.place || T->factor.B->given.apply || ++T->age < least_age ||
        (!is_deferred && estimate.lowest - T->shift < 4 * distance))
        return;
    if (!descend(T, estimate.lowest, distance, is_deferred ? -INFINITY : T->shift))
        refuse_shifts(space.check);
    space_free(space, T->row_scales);
    *T = (Preconditioner){FLA_PRECONDITIONER_CHOLESKY, T->shift, .factor = T->factor,
                          .least_distance = T->least_distance};
}

void move_shift(MemorySpace space, Preconditioner *T, double top, double distance)
{
    if (!descend(T, top, distance, -INFINITY))
        refuse_shifts(space.check);
}

void precondition(Preconditioner *T, Staging staging, Tile W)
{
    if (T->kind == FLA_PRECONDITIONER_CHOLESKY) {
        factor_solve(&T->factor, W);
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
    factor_free(&T->factor);
}
