/* Whether B is positive definite. A run need never meet the vectors that would show it is not. */
#ifndef TRIFLAME_EIGEN_DEFINITE_H
#define TRIFLAME_EIGEN_DEFINITE_H

#include "eigen/operator.h"

typedef struct Definiteness {
    bool is_settled; /* false if the limit on iterations leaves the matter open */
    double smallest; /* roughly the smallest eigenvalue of B once its diagonal is scaled to 1 */
} Definiteness;

/* Above this, `smallest` makes no difference to a run, and is not looked for. */
static const double well_conditioned = 1.0 / 32;

/*
 * Refuses a B that is not, for vectors of this shape. That is certain for a sparse B that is
 * diagonally dominant or affordable to factor. Any other takes a run of its own.
 */
Definiteness check_definite(MemorySpace home, const Operator *B, Tile shape, dim_t max_iterations);

#endif
