/* The factors of an equation times a vector, by plain loops in double precision. */
#ifndef TRIFLAME_BENCH_FACTORS_H
#define TRIFLAME_BENCH_FACTORS_H

#include "base/tile.h"

/* A matrix of an equation: a band of a tile, with the entries that are not stored. */
typedef struct Factor {
    Tile tile;
    Band band;
    bool adds_identity;
    FLA_Trans mirror; /* gives the other triangle; 0 if that is zero */
} Factor;

Factor with_trans(FLA_Trans trans, Factor M);

/* y := M x. Returns the Frobenius norm of M. */
double multiply(Factor M, const Scalar *x, Scalar *y);

/* y := P y, for pivots in Triflame's form or LAPACK's. False if one is outside its m rows. */
bool permute(Tile pivots, bool is_native, dim_t m, Scalar *y);

/* y := Q y, for the reflectors below the diagonal of V. `spare` is as long as a column of V. */
void reflect(Tile V, Tile T, bool is_native, Scalar *y, Scalar *spare);

#endif
