/* A Cholesky factor that is reordered, and then banded or dense. A device can apply it. */
#ifndef TRIFLAME_EIGEN_BAND_FACTOR_H
#define TRIFLAME_EIGEN_BAND_FACTOR_H

#include "eigen/shifted.h"
#include "eigen/substitution.h"

typedef struct Ordering {
    unsigned *place; /* of each row; the caller frees it */
    dim_t bandwidth; /* the diagonals on one side of the main one */
} Ordering;

/* Cuthill and McKee's order for A, or the given one if that is as good. B may be NULL. */
Ordering rcm_ordering(Check *check, const Sparse *A, const Sparse *B);

/* The bandwidth in the given order. */
dim_t given_bandwidth(const Sparse *A, const Sparse *B);

/* Set the ordering, and leave the rest as zeros. */
typedef struct BandFactor {
    Ordering ordering;
    Tile storage; /* it has no memory until the first factorization */
    bool is_dense;

    /* For a run on the host, the same band with rows of zeros below it. Otherwise it is empty. */
    Triangular padded;
    int64_t *indices; /* which that points to */

    /* The memory space in which the factor is applied, and its copies there. */
    MemorySpace space;
    Tile mirror, places;
} BandFactor;

/* A lack of memory for the factor itself does not fail the check. */
FactorStatus band_factorize(BandFactor *factor, Shifted M);

/* Whether the factor is applied in the staging's memory space. If not, it is on the host. */
bool place_band(BandFactor *factor, Staging staging);

/*
 * W := the solution for W by the BLAS, with its columns scaled to about 1. `work` is column-major
 * and has W's shape. Both are where place_band has put the factor.
 */
void band_solve(const BandFactor *factor, Tile W, Tile work);

void band_free(BandFactor *factor);

#endif
