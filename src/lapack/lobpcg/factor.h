/* The Cholesky factor of A - shift B, for sparse A and B: reordered, and then banded or dense. */
#ifndef TRIFLAME_LAPACK_LOBPCG_FACTOR_H
#define TRIFLAME_LAPACK_LOBPCG_FACTOR_H

#include "lapack/lobpcg/operator.h"
#include "lapack/lobpcg/ordering.h"

typedef struct Factor {
    Ordering ordering;
    Tile storage; /* it has no memory until the first factorization */
    bool is_dense;
    double margin; /* the share of A's diagonal that is left out */
} Factor;

/* Finds the ordering, and so the cost. Unless B is sparse, it is taken for the identity. */
Factor factor_plan(Check *check, const Operator *A, const Operator *B);

/* How many factorizations fit in the time and memory that may be spent unasked. */
double affordable_attempts(const Factor *factor);

/* False if the matrix is not positive definite, or the check has failed. */
bool factorize(Check *check, Factor *factor, const Operator *A, double shift, const Operator *B);

/* W := the solution for W, with columns of unit length. `work` is column-major and of W's shape. */
void factor_solve(Check *check, const Factor *factor, Tile W, Tile work);

void factor_free(Factor *factor);

#endif
