/* These give a checked matrix a structure. Each first waits for the matrix's pending tasks. */
#ifndef TRIFLAME_UTILITIES_STRUCTURE_H
#define TRIFLAME_UTILITIES_STRUCTURE_H

#include "utilities/arguments.h"

/* Zeroes the other triangle, and sets the diagonal unless it is non-unit. */
void triangularize(FLA_Uplo uplo, FLA_Diag diag, FLA_Obj A);

/* Whether A is square, so that `mirror` can copy its uplo triangle to the other. */
void check_mirrorable(Check *check, FLA_Uplo uplo, FLA_Obj A);
void mirror(Symmetry symmetry, FLA_Uplo uplo, FLA_Obj A);

/* Replaces each number x on the diagonal by change(x, argument). */
void change_diagonal(Scalar (*change)(Scalar x, Scalar argument), Scalar argument, FLA_Obj A);

#endif
