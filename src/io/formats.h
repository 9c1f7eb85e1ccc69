/* Matrices in each format. These calls need the C locale. */
#ifndef TRIFLAME_IO_FORMATS_H
#define TRIFLAME_IO_FORMATS_H

#include "base/output.h"
#include "io/archive.h"
#include "io/listing.h"
#include "io/request.h"
#include "io/text.h"

#define NPY_MAGIC "\x93NUMPY"

/* A matrix as files know it. */
typedef struct FileMatrix {
    FLA_Obj matrix;
    FLA_File_format format;
} FileMatrix;

/*
 * Even when a reader fails the check, it may return a matrix to free. Those of text start from its
 * current line.
 */
FLA_Obj read_market(Text *text);
Sparse *read_sparse_market(Text *text);
FLA_Obj read_table(Text *text, TableOptions options);
FileMatrix read_npy(Check *check, FILE *input);

/* Reads all the members of a file from scipy.sparse.save_npz. */
Listing read_sparse_npz(Archive *archive);

void write_market(Output *output, FileMatrix array);
void write_npy(Output *output, FileMatrix array);
void write_csv(Output *output, FileMatrix array);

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

/*
 * for (Piece piece = {.whole = A}; next_piece(check, &piece);) visits A column by column. At the
 * end, or once the check has failed, this frees the buffer and returns false.
 */
bool next_piece(Check *check, Piece *piece);

/* The start of a .npy file. */
typedef struct NpyHeader {
    char kind;    /* b, i, u, f or c: Boolean, signed, unsigned, real or complex; S or U: text */
    size_t size;  /* of an element, in bytes */
    bool swapped; /* its byte order is not this machine's */
    bool fortran_order;
    int rank;
    dim_t shape[3]; /* 1 beyond the rank, which must be checked before this is used */
} NpyHeader;

static inline bool is_text(NpyHeader header)
{
    return header.kind == 'S' || header.kind == 'U';
}

NpyHeader read_npy_header(Check *check, FILE *input);

/* The numbers that follow such a header, as a matrix of shape[0] by shape[1]. */
FLA_Obj read_npy_numbers(Check *check, FILE *input, NpyHeader header);

/* For elements in this machine's byte order, and a rank of 1 or 2. */
void write_npy_header(Output *output, NpyHeader header);

#endif
