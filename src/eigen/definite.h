/*
 * Finds out whether B is positive definite. The main run might never meet a vector that shows
 * otherwise.
 */
#ifndef TRIFLAME_EIGEN_DEFINITE_H
#define TRIFLAME_EIGEN_DEFINITE_H

#include "eigen/operator.h"

/* To working precision. */
typedef enum Inertia {
    POSITIVE_DEFINITE,
    POSITIVE_SINGULAR,
    INDEFINITE
} Inertia;

typedef struct Definiteness {
    Inertia inertia;
    bool is_settled;    /* false if the test ran out of iterations */
    double smallest;    /* roughly the smallest eigenvalue of B once its diagonal is scaled to 1 */
    char evidence[128]; /* that it is indefinite */
} Definiteness;

/* A B whose `smallest` is above this needs no special care, so no larger value is looked for. */
static const double well_conditioned = 1.0 / 32;

/*
 * `shape` is that of the eigenvectors. The answer is certain for a sparse B that is diagonally
 * dominant or worth factoring. For any other B, LOBPCG estimates the smallest eigenvalue.
 */
Definiteness test_definite(MemorySpace home, const Operator *B, Tile shape, dim_t max_iterations);

#endif
