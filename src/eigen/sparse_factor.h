/* A fill-reducing sparse Cholesky factor, by CHOLMOD. It is on the host, in double precision. */
#ifndef TRIFLAME_EIGEN_SPARSE_FACTOR_H
#define TRIFLAME_EIGEN_SPARSE_FACTOR_H

#include "eigen/cholmod/module.h"
#include "eigen/shifted.h"

/* It starts as zeros. */
typedef struct SparseFactor {
    int64_t *order;
    Fill fill; /* in that order */
    Supernodes L;
} SparseFactor;

/*
 * Orders the rows by this method, and keeps the order if it is the best so far. There is still none
 * if the module is missing, or memory runs out. That does not fail the check.
 */
void sparse_order(SparseFactor *factor, Shifted M, OrderingMethod method);

/* It needs an order. A lack of memory does not fail the check. */
FactorStatus sparse_factorize(SparseFactor *factor, Shifted M);

void sparse_free(SparseFactor *factor);

#endif
