#include "eigen/shift.h"

#include "base/rounding.h"

enum {
    MOST_BISECTIONS = 6,
    MOST_WIDENINGS = 16
};

Bracket bracket_for(const Operator *A, const Operator *B)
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

bool descend(Factor *factor, double top, double distance, double least)
{
    for (int k = 0; k < MOST_WIDENINGS; k++, distance *= 16) {
        if (factorize(factor, fmax(top - distance, least)))
            return true;
    }
    return false;
}

/* Most matrices are positive definite, or only singular. */
static bool try_near_zero(Factor *factor, Bracket bracket)
{
    return (bracket.above > 0 && factorize(factor, fmax(bracket.below, 0))) ||
           factorize(factor, fmin(bracket.above, 0) - bracket.least);
}

/* The distance that is needed may be of any size, so it is its logarithm that is bisected. */
static bool bisect(Factor *factor, Bracket bracket, double attempts)
{
    const double top = fmin(bracket.above, 0);
    double near = bracket.least;
    double far = fmax(top - bracket.below, bracket.rounding);

    for (int k = 0; k < MOST_BISECTIONS && k + 3 < attempts; k++) {
        const double middle = sqrt(near) * sqrt(far);

        *(factorize(factor, top - middle) ? &far : &near) = middle;
    }
    return descend(factor, top, far, -INFINITY);
}

/*
 * The factor uses the identity for a callback B. That is rough if B is equilibrated, so the shift
 * is moved further from the spectrum.
 */
static bool loosen_shift(Factor *factor)
{
    const Shifted M = factor->matrix;

    if (!M.B->given.apply || !M.B->scaling.matrix || M.shift >= 0)
        return true;
    return descend(factor, M.shift, -M.shift, -INFINITY);
}

bool find_shift(Factor *factor, Bracket bracket, double attempts)
{
    return (try_near_zero(factor, bracket) || bisect(factor, bracket, attempts)) &&
           loosen_shift(factor);
}

bool find_shift_under(Factor *factor, Bracket bracket, double top, double distance)
{
    /* The Ritz values say nothing of a factor that leaves B out. */
    if (factor->matrix.B->given.apply)
        return find_shift(factor, bracket, 0);

    /* A shift that gains little on zero is not worth the risk of a failed factorization. */
    if (top > 4 * distance && factorize(factor, top - distance))
        return true;
    if (top > -bracket.rounding && try_near_zero(factor, bracket))
        return true;
    return descend(factor, fmin(top, 0), distance, -INFINITY);
}
