/* The diagonal of A or B: read from a sparse matrix, or estimated from a callback's products. */
#ifndef TRIFLAME_EIGEN_DIAGONAL_H
#define TRIFLAME_EIGEN_DIAGONAL_H

#include "eigen/operator.h"

/*
 * The diagonal before M's scale is applied, to be freed with free. For a definite callback, each
 * element is usually right to within a factor of a few. NULL if the check has failed.
 */
double *diagonal_of(const Operator *M);

/* The ratio of the largest modulus to the smallest that is not zero, or 0 if all are zero. */
double spread_of(const double numbers[], dim_t count);

#endif
