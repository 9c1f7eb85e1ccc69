/* A run of LOBPCG, from checked arguments to its result. */
#ifndef TRIFLAME_EIGEN_ITERATION_H
#define TRIFLAME_EIGEN_ITERATION_H

#include "eigen/basis.h"

enum {
    LEAST_AUXILIARY_LIMIT = 1000 /* the least iteration limit of the auxiliary runs and solves */
};

/* A result for k pairs, with nothing in it yet. NULL if the check has failed. */
FLA_Lobpcg_result *result_create(Check *check, dim_t pairs);

/*
 * Iterates until the result's pairs have converged, and returns whether they did. Their vectors are
 * then the first of the basis. `began` is on FLA_Clock.
 */
bool iterate(Basis *basis, const FLA_Lobpcg_options *options, double began,
             FLA_Lobpcg_result *result);

#endif
