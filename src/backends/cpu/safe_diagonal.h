/*
 * OpenBLAS multiplies by the reciprocals of a diagonal, which overflow or lose digits at the ends
 * of the range. These routines divide by such entries, and leave the rest to plain_routines.
 */
#ifndef TRIFLAME_BACKENDS_CPU_SAFE_DIAGONAL_H
#define TRIFLAME_BACKENDS_CPU_SAFE_DIAGONAL_H

#include "kernels/routines.h"

enum {
    /* A complex reciprocal passes through up to twice the entry, and must still be normal. */
    RANGE_MARGIN = 16
};

/* An entry is extreme if its size, |re| + |im|, is not between these. */
static inline double smallest_ordinary(bool single)
{
    return (single ? (double)FLT_MIN : DBL_MIN) * RANGE_MARGIN;
}

static inline double largest_ordinary(bool single)
{
    return (single ? (double)FLT_MAX : DBL_MAX) / RANGE_MARGIN;
}

/* Whether any of these entries, `step` elements apart, is too large or too small. */
bool has_extreme_entry(FLA_Datatype type, const void *entries, dim_t count, dim_t step);

static inline bool has_extreme_diagonal(const Triangle *A)
{
    return A->diag == FLA_NONUNIT_DIAG && has_extreme_entry(A->tile.type, tile_address(A->tile),
                                                            A->tile.m, A->tile.rs + A->tile.cs);
}

Status safe_trsm(FLA_Side side, Scalar alpha, Triangle A, Tile B);
void safe_trsv(Triangle A, Tile x);
void safe_tbsv(char trans, Triangle AB, Tile x);

/* A is of order 2 or more. */
Status safe_chol(Triangle A, int *pivot);

/* The plain Cholesky routine as a leaf of chol_recursive. */
Status chol_leaf(Stream *stream, Triangle A, dim_t first_row, int *pivot);

/* x := inv(A) x, as two solves: with the first n1 rows and columns of A, and with the others. */
void trsv_in_two(Triangle A, dim_t n1, Tile x);

#endif
