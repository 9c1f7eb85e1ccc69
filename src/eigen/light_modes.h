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

/*
 * X := inv(B + w A) X, where w is 1, -1 or 0. X and `work` are row-major. Returns false if `work`
 * has under five columns, or if a solve needs more than `limit` iterations.
 */
bool amplify_light_modes(const Operator *A, const Operator *B, Staging staging, Tile X, Tile work,
                         dim_t limit);

#endif
