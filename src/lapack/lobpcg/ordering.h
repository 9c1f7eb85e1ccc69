/* An order of rows and columns in which Hermitian sparse matrices have a narrow band. */
#ifndef TRIFLAME_LAPACK_LOBPCG_ORDERING_H
#define TRIFLAME_LAPACK_LOBPCG_ORDERING_H

#include "base/sparse.h"

typedef struct Ordering {
    unsigned *place; /* of each row; the caller frees it */
    dim_t bandwidth; /* the diagonals on one side of the main one */
} Ordering;

/* Cuthill and McKee's order for A, or the given one if that is as good. B may be NULL. */
Ordering narrowest_ordering(Check *check, const Sparse *A, const Sparse *B);

#endif
