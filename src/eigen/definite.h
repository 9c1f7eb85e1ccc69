/*
 * Checks that B is positive definite. The main run might never meet a vector that shows otherwise.
 */
#ifndef TRIFLAME_EIGEN_DEFINITE_H
#define TRIFLAME_EIGEN_DEFINITE_H

#include "eigen/operator.h"

typedef struct Definiteness {
    bool is_settled; /* false if the check ran out of iterations */
    double smallest; /* roughly the smallest eigenvalue of B once its diagonal is scaled to 1 */
} Definiteness;

/* A B whose `smallest` is above this needs no special care, so no larger value is looked for. */
static const double well_conditioned = 1.0 / 32;

/*
 * Refuses a B that is not positive definite. `shape` is that of the eigenvectors. The answer is
 * certain for a sparse B that is diagonally dominant or affordable to factor. For any other B,
 * LOBPCG estimates the smallest eigenvalue.
 */
Definiteness check_definite(MemorySpace home, const Operator *B, Tile shape, dim_t max_iterations);

#endif
