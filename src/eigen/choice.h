/* Whether a Cholesky factor is worth its cost, beside the iterations that Jacobi would take. */
#ifndef TRIFLAME_EIGEN_CHOICE_H
#define TRIFLAME_EIGEN_CHOICE_H

#include "eigen/shift.h"

/* How far a run is from its end. */
typedef struct Standing {
    double residual; /* the largest */
    double excess;   /* the largest ratio of a residual to its goal */
} Standing;

/* The logarithm of the least such residual up to some iteration. */
typedef struct Checkpoint {
    dim_t iteration;
    double log_residual;
} Checkpoint;

typedef struct Choice {
    double iteration_cost; /* without a factor */
    double sweep_cost;     /* of each further sweep of Jacobi */
    double step, spent;    /* the cost of the last iteration and of all, over iteration_cost */
    dim_t limit;           /* on the iterations */
    dim_t shortest_trial;  /* of Jacobi, in iterations */
    double log_excess;
    Checkpoint old, recent, now;
} Choice;

Choice choice_for(const Operator *A, const Operator *B, dim_t vectors, dim_t limit);

/* Whether the factor is so cheap that Jacobi need not be tried. This may improve its plan. */
bool pays_at_once(Choice *choice, Factor *factor, Bracket bracket);

/*
 * Whether the factor should now replace Jacobi. Call it before each iteration, with the further
 * sweeps of the last one. This may improve the plan too.
 */
bool pays_now(Choice *choice, Factor *factor, dim_t sweeps, Standing standing);

/* How many factorizations the search for a first shift may take. */
double affordable_attempts(const Choice *choice, const Factor *factor);

/* How many iterations with the factor cost as much as a factorization. */
double factorization_in_steps(const Choice *choice, const Factor *factor);

#endif
