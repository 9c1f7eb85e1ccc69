/* What kind of matrix a file holds. */
#ifndef TRIFLAME_CLI_STRUCTURE_H
#define TRIFLAME_CLI_STRUCTURE_H

#include "base/check.h"

typedef enum Structure {
    UNDECIDED,
    LOWER,
    UPPER,
    SPD
} Structure;

/* The triangle that holds the matrix, or its Cholesky factor. */
static inline FLA_Uplo uplo_of(Structure structure)
{
    return structure == UPPER ? FLA_UPPER_TRIANGULAR : FLA_LOWER_TRIANGULAR;
}

/*
 * The structure of a square, column-major A: the one claimed, or else the one it has. If A has
 * none, or is not Hermitian as claimed, this fails the check with entries that show it. It passes
 * over NaNs and infinities where it can, as they deserve their own message.
 */
Structure settle_structure(Check *check, FLA_Obj A, Structure claimed, FLA_Diag diag);

#endif
