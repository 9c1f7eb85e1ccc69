/* Plain loops over whole columns in host memory. */
#ifndef TRIFLAME_BASE_COLUMNS_H
#define TRIFLAME_BASE_COLUMNS_H

#include "base/tile.h"

static inline Tile tile_columns(Tile A, dim_t first, dim_t count)
{
    return tile_part(A, 0, first, A.m, count);
}

static inline Tile tile_row(Tile A, dim_t i)
{
    return tile_part(A, i, 0, 1, A.n);
}

/* The main diagonal, as a column. */
static inline Tile tile_diagonal(Tile A)
{
    A.rs += A.cs;
    return tile_part(A, 0, 0, min_dim(A.m, A.n), 1);
}

/* The columns from `first` on of an endless random matrix that the seed names. */
void fill_with_noise(Tile X, unsigned long seed, dim_t first);

/* The largest real or imaginary part in magnitude, or NaN if there is one. */
double largest_part(Tile X);

/* x^H y, and a norm that neither overflows nor underflows on the way. */
Scalar inner_product(Tile x, Tile y);
double column_norm(Tile x);

/* Gives each column a norm of 1, unless it is zero. */
void normalize_columns(Tile X);

#endif
