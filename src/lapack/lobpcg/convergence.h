/* Whether a Ritz pair has converged. */
#ifndef TRIFLAME_LAPACK_LOBPCG_CONVERGENCE_H
#define TRIFLAME_LAPACK_LOBPCG_CONVERGENCE_H

#include "lapack/lobpcg/basis.h"

/* In the units of the scaled problem. */
typedef struct Tolerance {
    double relative, absolute;
    double visibility; /* under 1 by the factor that B may shrink a missed pair's trace by */
} Tolerance;

/* What is remembered of one pair from iteration to iteration. It starts as zeros. */
typedef struct Watch {
    bool has_value;
    double value; /* in the last iteration */

    /* The rest is kept while the residual is where rounding might stop it. */
    bool is_low;
    dim_t last_gain;   /* the iteration at which the present wait began */
    dim_t quiet_waits; /* that have ended in a row with no progress */
    double best;       /* the residual when it last halved */
    double average;    /* of the latest values */
    double lowest;     /* of the averages at the start of each wait */
    double rise;       /* the largest of the value in one iteration */

    double floor, least_fall, rested_at; /* as last found, and the residual then; or 0 */
} Watch;

FLA_Convergence judge_pair(const Basis *basis, dim_t j, Tolerance tolerance, dim_t iteration,
                           Watch *watch);

#endif
