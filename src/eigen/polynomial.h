/*
 * Further sweeps of Jacobi, weighted so that together they apply a Chebyshev polynomial in the
 * diagonally scaled A. A sweep gains about as much as an iteration of LOBPCG, at the cost of one
 * sparse product. It is for the host, and for a sparse A with a positive diagonal.
 */
#ifndef TRIFLAME_EIGEN_POLYNOMIAL_H
#define TRIFLAME_EIGEN_POLYNOMIAL_H

#include "eigen/operator.h"

/* A struct of zeros makes no sweeps. */
typedef struct Polynomial {
    const Operator *A;
    double bound;    /* on the eigenvalues of the diagonally scaled A */
    double quotient; /* the typical a(i, i) / b(i, i) */
    dim_t sweeps;
    dim_t most_sweeps; /* in any iteration so far */
    Tile work;
} Polynomial;

/* B is sparse or the identity. Without the memory for it, the result is a struct of zeros. */
Polynomial polynomial_for(const Operator *A, const Operator *B);

/* Sets the number of sweeps for Ritz values up to this size. Large ones need none. */
void tune_polynomial(Polynomial *p, double value);

/* W holds residuals that have been multiplied by the row scales, which are 1 over A's diagonal. */
void apply_polynomial(const Polynomial *p, Tile row_scales, Tile W);

void polynomial_free(Polynomial *p);

#endif
