/* Small steps on flat matrices. Those that take a check do nothing once it has failed. */
#ifndef TRIFLAME_CLI_MATRICES_H
#define TRIFLAME_CLI_MATRICES_H

#include "base/check.h"
#include "base/rounding.h"

/* A view with flags, as the two arguments that a public call takes for it. */
static inline FLA_Obj unflagged(FLA_Obj A)
{
    A.flags = 0;
    return A;
}

static inline FLA_Trans trans_of(FLA_Obj A)
{
    if (A.flags & VIEW_CONJUGATED)
        return is_transposed(A) ? FLA_CONJ_TRANSPOSE : FLA_CONJ_NO_TRANSPOSE;
    return is_transposed(A) ? FLA_TRANSPOSE : FLA_NO_TRANSPOSE;
}

/* Frees a matrix, if it was ever created. */
void discard(FLA_Obj *A);

/* The narrowest that holds the numbers of both. */
static inline FLA_Datatype common_datatype(FLA_Datatype a, FLA_Datatype b)
{
    const FLA_Datatype real = is_single(a) && is_single(b) ? FLA_FLOAT : FLA_DOUBLE;

    return is_complex(a) || is_complex(b) ? complex_type(real) : real;
}

/* Replaces a matrix by its copy in a datatype that holds its numbers exactly. */
void promote(Check *check, FLA_Datatype type, FLA_Obj *A);

/* The value of FLA_Norm1, or one of its kin. */
double measure(Check *check, FLA_Error (*norm)(FLA_Obj A, FLA_Obj norm), FLA_Obj A);

/* An element for a message, such as "(2, 1) is 0.5-3i", counted from 1. */
typedef struct Mention {
    char text[128];
} Mention;

Mention mention(FLA_Obj A, dim_t i, dim_t j);

/* Finds a NaN or an infinity, given any norm of A: only one that is not finite starts a search. */
bool find_nonfinite(FLA_Obj A, double norm, Mention *found);

#endif
