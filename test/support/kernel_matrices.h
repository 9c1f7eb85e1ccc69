/* Covariances of Gaussian processes: smooth, and positive definite only by a small jitter. */
#ifndef TRIFLAME_TEST_KERNEL_MATRICES_H
#define TRIFLAME_TEST_KERNEL_MATRICES_H

#include "support/reference.h"

enum {
    KERNEL_KINDS = 4
};

/*
 * Kind 0 is exp(-(xi - xj)^2 / 0.09) on even points from 0 to 1, with 1e-10 added to the diagonal,
 * or 1e-4 in single precision. The others have a shorter scale, heavier tails, or scattered points.
 * A complex one has a phase that turns along x.
 */
Dense kernel_matrix(FLA_Datatype type, unsigned kind, dim_t n);

/* Its Cholesky factor, L or L', rounded to the datatype. */
Dense kernel_factor(FLA_Datatype type, unsigned kind, FLA_Uplo uplo, dim_t n);

/* |A B - I| / (n |A| |B| eps), with eps as in LAPACK's tests. */
double inverse_ratio(FLA_Datatype type, Dense A, Dense B);

#endif
