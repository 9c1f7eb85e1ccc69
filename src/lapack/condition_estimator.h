/* Estimates the condition number of a product of triangles, in the 1-norm. */
#ifndef TRIFLAME_LAPACK_CONDITION_ESTIMATOR_H
#define TRIFLAME_LAPACK_CONDITION_ESTIMATOR_H

#include "dispatch/entry.h"

/* One triangle of the operand A, and the op that makes it a factor. */
typedef struct TriangularFactor {
    FLA_Uplo uplo;
    FLA_Trans trans;
    FLA_Diag diag;
} TriangularFactor;

/* The product of one or two factors, or its inverse. */
typedef struct Product {
    unsigned count;
    TriangularFactor factors[2];
    bool is_inverted;
} Product;

Product adjoint_product(Product M);

/* The reciprocal, for factors in a checked square A. If `norm` is 0, M's own is estimated too. */
double estimate_rcond(Check *check, Entry entry, Product M, FLA_Obj A, double norm);

#endif
