/*
 * Predicted times, in seconds on a nominal machine with a few cores. Only their ratios matter. They
 * come from counts and never from a clock, so that a run repeats its choices.
 */
#ifndef TRIFLAME_EIGEN_COST_H
#define TRIFLAME_EIGEN_COST_H

#include "eigen/cholmod/module.h"
#include "eigen/operator.h"

enum {
    ITERATIONS_WITH_FACTOR = 25 /* in a typical run */
};

typedef struct FactorCost {
    double factorization;
    double solve; /* for the whole block of vectors */
    double bytes;
} FactorCost;

/* One iteration on so many vectors, without its preconditioner. */
double iteration_cost(const Operator *A, const Operator *B, dim_t vectors);

/* One further sweep of Jacobi. */
double sweep_cost(const Operator *A, dim_t vectors);

/* A factor of the sparse A's order, which is applied to blocks of so many vectors. */
FactorCost band_cost(const Operator *A, dim_t bandwidth, dim_t vectors);
FactorCost sparse_cost(const Operator *A, Fill fill, dim_t vectors);

/* Finding an order for the sparse factor. */
double ordering_cost(const Operator *A, OrderingMethod method);

/* A factorization, and so many iterations with its solves. */
static inline double cost_of_use(FactorCost cost, double iteration, double iterations)
{
    return cost.factorization + iterations * (iteration + cost.solve);
}

#endif
