/*
 * What a memory offers the eigensolver. Its tall matrices are row-major, so that a row's numbers
 * are read together. No tile is empty or conjugated, and sums are added in a fixed order.
 *
 * A "pair" is two halves of one width, side by side: B X, then A X. Its "weights" are two columns
 * of doubles, theta and w, with a row for each column of a half.
 */
#ifndef TRIFLAME_KERNELS_MULTIVECTOR_ROUTINES_H
#define TRIFLAME_KERNELS_MULTIVECTOR_ROUTINES_H

#include "kernels/routines.h"

typedef Status SparseProduct(Stream *stream, double alpha, Tile A, dim_t first_row, Tile X, Tile Y);
typedef Status MultivectorProduct(Stream *stream, Tile multivector, Tile other, Tile result);
typedef Status Directions(Stream *stream, Tile d, Tile weights, Tile pair, dim_t first);
typedef Status RowMove(Stream *stream, Tile places, Tile from, Tile to);

struct MultivectorRoutines {
    /* Y := alpha A X, for the rows from first_row on of the Sparse that the tile A holds. */
    SparseProduct *sparse_product;

    /* (S, Y, G): G := S^H Y, for a row-major G with no gaps. */
    MultivectorProduct *inner_products;

    /* (S, C, Y): Y := S C, where Y may be columns of the same rows as S, its own included. */
    MultivectorProduct *combine;

    /*
     * (S, weights, sums): the sum of squares of each column of S, as a row of doubles. S ends in a
     * pair, and A X counts as the residuals A X - theta B X.
     */
    MultivectorProduct *residual_squares;

    /*
     * The last weights.m residuals, each times its w, go to the columns from `first` on, where one
     * of the halves starts. Their rows are scaled by the doubles in d, if that has memory.
     */
    Directions *directions;

    /* The rest take any layout. This is largest_part of each column, as a row of doubles. */
    Status (*largest_parts)(Stream *stream, Tile X, Tile sizes);
    Status (*noise)(Stream *stream, unsigned long seed, dim_t first, Tile X); /* fill_with_noise */

    /* Row i goes to row places[i], and back. */
    RowMove *scatter, *gather;
};

#endif
