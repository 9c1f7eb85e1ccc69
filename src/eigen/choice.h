/* Whether a Cholesky factor is worth its cost, beside the iterations that Jacobi would take. */
#ifndef TRIFLAME_EIGEN_CHOICE_H
#define TRIFLAME_EIGEN_CHOICE_H

#include "eigen/shift.h"

/* The logarithm of the least error up to some iteration. */
typedef struct Checkpoint {
    dim_t iteration;
    double log_error;
} Checkpoint;

typedef struct Choice {
    double iteration_cost; /* without a factor */
    dim_t limit;           /* on the iterations */
    dim_t shortest_trial;  /* of Jacobi, in iterations */
    Checkpoint old, recent, now;
} Choice;

Choice choice_for(const Operator *A, const Operator *B, dim_t vectors, dim_t limit);

/* Whether the factor is so cheap that Jacobi need not be tried. This may improve its plan. */
bool pays_at_once(Choice *choice, Factor *factor, Bracket bracket);

/*
 * Whether the factor should now replace Jacobi. Call it before each iteration, with the ratio of
 * the worst residual to its goal. This may improve the plan too.
 */
bool pays_now(Choice *choice, Factor *factor, double error);

/* How many factorizations the search for a first shift may take. */
double affordable_attempts(const Choice *choice, const Factor *factor);

/* How many iterations with the factor cost as much as a factorization. */
double factorization_in_steps(const Choice *choice, const Factor *factor);

#endif
