/* The dense matrix behind a file: memory for it, and a walk over it in the file's order. */
#ifndef TRIFLAME_IO_DENSE_H
#define TRIFLAME_IO_DENSE_H

#include "base/check.h"

/* A column-major matrix of zeros, which takes up memory only as it is written. */
FLA_Obj create_zeros(Check *check, FLA_Datatype type, dim_t m, dim_t n);

/* Whole columns of a matrix, or part of one long column, in a packed buffer of their own. */
typedef struct Piece {
    Tile tile;
    dim_t i, j;
    FLA_Obj whole;
} Piece;

enum {
    PIECE_NUMBERS = 1 << 18
};

/* for (Piece piece = pieces_of(check, A); next_piece(check, &piece);) visits A column by column. */
Piece pieces_of(Check *check, FLA_Obj A);

/* At the end, or once the check has failed, frees the buffer and returns false. */
bool next_piece(const Check *check, Piece *piece);

#endif
