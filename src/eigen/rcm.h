/* An order of rows and columns in which Hermitian sparse matrices have a narrow band. */
#ifndef TRIFLAME_EIGEN_RCM_H
#define TRIFLAME_EIGEN_RCM_H

#include "base/sparse.h"

typedef struct Ordering {
    unsigned *place; /* of each row; the caller frees it */
    dim_t bandwidth; /* the diagonals on one side of the main one */
} Ordering;

/* Cuthill and McKee's order for A, or the given one if that is as good. B may be NULL. */
Ordering rcm_ordering(Check *check, const Sparse *A, const Sparse *B);

#endif
