/* The Cholesky factor of A - shift B, for sparse A and B: banded or sparse, whichever is cheaper.
 */
#ifndef TRIFLAME_EIGEN_FACTOR_H
#define TRIFLAME_EIGEN_FACTOR_H

#include "eigen/band_factor.h"
#include "eigen/cost.h"
#include "eigen/sparse_factor.h"

typedef struct Factor {
    Shifted matrix; /* the caller may set its margin */
    dim_t vectors;  /* in the blocks that it is applied to */
    FactorCost cost;
    bool is_required;   /* so a lack of memory fails the check */
    bool lacks_memory;  /* a factorization has run out of it */
    unsigned orderings; /* how many of the sparse factor's methods have been tried, in order */

    /* Only one of these is in use. */
    BandFactor band;
    SparseFactor sparse;
    Tile work; /* for substitution on the host */
} Factor;

/* Chooses the kind of factor, and finds an ordering that is quick to find, and so the cost. */
Factor factor_plan(const Operator *A, const Operator *B, dim_t vectors);

/* The cost that a slower ordering might lead to, with its own. If none is promising, the plan's. */
FactorCost hoped_cost(const Factor *factor);

/* Tries that ordering. Returns false if there is none. Call it before any factorization. */
bool improve_plan(Factor *factor);

/* Whether the plan is one that a device should have whatever its iterations cost. */
bool suits_device(const Factor *factor);

/* Whether its solves cost no more than the rest of an iteration, and a factorization little more.
 */
bool is_slender(const Factor *factor);

/* Whether a factor of this cost leaves the run enough memory, as far as is known. */
bool factor_fits(const Factor *factor, FactorCost cost);

/* False if the matrix is not positive definite, memory is lacking, or the check has failed. */
bool factorize(Factor *factor, double shift);

/* W := the solution for W, with its columns scaled to about 1. */
void factor_solve(Factor *factor, Tile W);

void factor_free(Factor *factor);

#endif
