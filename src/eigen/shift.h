/* Finding a shift below the spectrum, so that A - shift B has a Cholesky factor. */
#ifndef TRIFLAME_EIGEN_SHIFT_H
#define TRIFLAME_EIGEN_SHIFT_H

#include "eigen/factor.h"

/* What is known of the smallest eigenvalue without solving for it. */
typedef struct Bracket {
    double below;    /* a bound if B is the identity, and otherwise a guess */
    double above;    /* the least a(i, i) / b(i, i) */
    double unit;     /* the size of the large eigenvalues */
    double rounding; /* a shift by this outweighs the errors of a factorization */
    double least;    /* a smaller shift, if that one would swamp the smallest rows */
} Bracket;

Bracket bracket_for(const Operator *A, const Operator *B);

/* Each of the rest returns whether it found a factor, which then has the shift. */

/* Tries shifts ever further below `top`, down to `least`. */
bool descend(Factor *factor, double top, double distance, double least);

/* Looks for a shift near the smallest eigenvalue, in about so many factorizations. */
bool find_shift(Factor *factor, Bracket bracket, double attempts);

/* The same, where a Ritz value at `top` is likely to be within `distance` of that eigenvalue. */
bool find_shift_under(Factor *factor, Bracket bracket, double top, double distance);

#endif
