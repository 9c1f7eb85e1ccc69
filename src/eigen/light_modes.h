/*
 * Random vectors that hold a fair share of every mode, however ill-conditioned B is.
 *
 * If both A z and B z are tiny, the mode z hardly shows in a random vector or in a residual. No
 * diagonal scaling helps unless z lies along single unknowns. But z is also an eigenvector of
 * inv(B + w A) B, with the eigenvalue 1 / (1 + w lambda). So for a random g and x = inv(B + w A) g,
 * B x holds as much of z as of any other mode with a similar lambda, and so does the residual of x.
 */
#ifndef TRIFLAME_EIGEN_LIGHT_MODES_H
#define TRIFLAME_EIGEN_LIGHT_MODES_H

#include "eigen/operator.h"

/* A solve ends when its residual has fallen by this factor, and fails at the limit. */
typedef struct SolveGoal {
    double reduction;
    dim_t limit; /* in iterations */
} SolveGoal;

/*
 * X := inv(B + w A) X, where w is 1, -1 or 0. X and `work` are row-major. Returns about the factor
 * by which the lightest modes have gained on the heaviest. Returns 0 if `work` has under five
 * columns, or if a solve fails. The columns that failed are left as they were.
 */
double amplify_light_modes(const Operator *A, const Operator *B, Tile X, Tile work, SolveGoal goal);

#endif
