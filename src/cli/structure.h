/* What kind of matrix a file holds. */
#ifndef TRIFLAME_CLI_STRUCTURE_H
#define TRIFLAME_CLI_STRUCTURE_H

#include "base/check.h"

typedef enum Structure {
    UNDECIDED,
    LOWER,
    UPPER,
    SPD,
    GENERAL,

    /* Only detected. These are tried as SPD, and are GENERAL if that fails. */
    HERMITIAN_EXACTLY,
    HERMITIAN_TO_ROUNDING
} Structure;

/* The triangle that holds the matrix, or its Cholesky factor. */
static inline FLA_Uplo uplo_of(Structure structure)
{
    return structure == UPPER ? FLA_UPPER_TRIANGULAR : FLA_LOWER_TRIANGULAR;
}

/*
 * Returns the structure of a column-major A. It is detected if `claimed` is UNDECIDED. If A is not
 * Hermitian as claimed, or a unit diagonal has no triangle, the check fails and names entries that
 * show it. NaNs and infinities are ignored where possible, because another check reports them.
 */
Structure determine_structure(Check *check, FLA_Obj A, Structure claimed, FLA_Diag diag);

#endif
