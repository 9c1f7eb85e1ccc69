/* The Cholesky factor of A - shift B, for sparse A and B: reordered, and then banded or dense. */
#ifndef TRIFLAME_EIGEN_FACTOR_H
#define TRIFLAME_EIGEN_FACTOR_H

#include "eigen/operator.h"

typedef struct Ordering {
    unsigned *place; /* of each row; the caller frees it */
    dim_t bandwidth; /* the diagonals on one side of the main one */
} Ordering;

/* Cuthill and McKee's order for A, or the given one if that is as good. B may be NULL. */
Ordering rcm_ordering(Check *check, const Sparse *A, const Sparse *B);

typedef struct Factor {
    const Operator *A, *B;
    Ordering ordering;
    Tile storage; /* it has no memory until the first factorization */
    bool is_dense;
    double margin; /* the share of A's diagonal that is left out */

    /* The memory space in which the factor is applied, and its copies there. */
    MemorySpace space;
    Tile mirror, places;
} Factor;

/* Finds the ordering, and so the cost. Unless B is sparse, it is taken for the identity. */
Factor factor_plan(const Operator *A, const Operator *B);

/* How many factorizations fit in the time and memory that the automatic choice may spend. */
double affordable_attempts(const Factor *factor);

/* False if the matrix is not positive definite, or the check has failed. */
bool factorize(Factor *factor, double shift);

/* W := the solution for W, with its columns scaled to about 1. */
void factor_solve(Factor *factor, Tile W);

void factor_free(Factor *factor);

#endif
