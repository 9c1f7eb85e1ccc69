/* Whether a Ritz pair has converged. */
#ifndef TRIFLAME_LAPACK_LOBPCG_VERDICT_H
#define TRIFLAME_LAPACK_LOBPCG_VERDICT_H

#include "lapack/lobpcg/basis.h"

/* In the units of the scaled problem. */
typedef struct Tolerance {
    double relative, absolute;
} Tolerance;

/* What is remembered of one pair from iteration to iteration. It starts as zeros. */
typedef struct Watch {
    bool is_low; /* the residual is where rounding might stop it */
    double best; /* since then */
    dim_t last_gain;
    double floor, rested_at; /* as last found, and the residual then; or 0 */
} Watch;

FLA_Convergence judge_pair(const Basis *basis, dim_t j, Tolerance tolerance, dim_t iteration,
                           Watch *watch);

#endif
