/* The matrix that a Cholesky factor is made of. */
#ifndef TRIFLAME_EIGEN_SHIFTED_H
#define TRIFLAME_EIGEN_SHIFTED_H

#include "eigen/operator.h"

/* A - shift B, for a sparse A. Unless B is sparse, it is taken for the identity. */
typedef struct Shifted {
    const Operator *A, *B;
    double shift;

    /* The share of A's diagonal that is left out. With a margin, a zero there becomes a 1. */
    double margin;
} Shifted;

/*
 * Row i of the lower triangle, in order, and how many entries it has. Its pattern is the same for
 * every shift and margin, and ends in the diagonal.
 */
dim_t shifted_row(Shifted M, dim_t i, RowEntry row[]);

#endif
