/* Helpers for flat matrices. Those that take a check do nothing once it has failed. */
#ifndef TRIFLAME_CLI_MATRICES_H
#define TRIFLAME_CLI_MATRICES_H

#include "base/check.h"
#include "base/rounding.h"
#include "base/sparse.h"

/* An element of a whole, column-major matrix. tile_get is too slow for a loop over all of them. */
static inline Scalar element(const Tile *A, dim_t i, dim_t j)
{
    return value_in(A->type, A->memory, i + j * A->cs);
}

/* A column-major matrix with uninitialised elements. */
FLA_Obj create_matrix(Check *check, FLA_Datatype type, dim_t m, dim_t n);

/* Frees a matrix, if it was ever created. */
void free_matrix(FLA_Obj *A);

/* The narrowest datatype that holds the numbers of both. */
static inline FLA_Datatype common_datatype(FLA_Datatype a, FLA_Datatype b)
{
    const FLA_Datatype real = is_single(a) && is_single(b) ? FLA_FLOAT : FLA_DOUBLE;

    return is_complex(a) || is_complex(b) ? complex_type(real) : real;
}

/* Replaces a matrix by its copy in a datatype that holds its numbers exactly. */
void promote(Check *check, FLA_Datatype type, FLA_Obj *A);

/* The value of FLA_Norm1, or of another norm with that signature. */
double norm_of(Check *check, FLA_Error (*norm)(FLA_Obj A, FLA_Obj norm), FLA_Obj A);

/* An element for a message, such as "(2, 1) is 0.5-3i", counted from 1. */
typedef struct EntryText {
    char text[128];
} EntryText;

EntryText describe_entry(FLA_Obj A, dim_t i, dim_t j);

typedef struct Position {
    dim_t i, j;
    bool found;
} Position;

/* Finds a nonzero that lies strictly within the uplo triangle. */
Position find_nonzero(Tile A, FLA_Uplo uplo);

/*
 * Fails the check if A has a NaN or an infinity. The message has the entry between the two texts.
 */
void check_finite(Check *check, FLA_Obj A, FLA_Error code, const char *before, const char *after);

/* Reads a matrix that must be finite, and returns the file's format. Messages name the file. */
FLA_File_format read_finite(Check *check, const char *path, const char *after, FLA_Obj *A);

#endif
