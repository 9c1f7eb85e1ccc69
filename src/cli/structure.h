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
 * Returns the structure of a column-major A. If a unit diagonal has no triangle,
 * the check fails and names entries that show it. NaNs and infinities are ignored where possible,
 * here and below, because another check reports them.
 */
Structure detect_structure(Check *check, FLA_Obj A, FLA_Diag diag);

/*
 * For an A that is said to be positive definite: returns the largest gap between a(i, j) and the
 * conjugate of a(j, i), relative to sqrt(|a(i, i) a(j, j)|). If that is more than the errors of a
 * computed covariance explain, the check fails and names the entries.
 */
double measure_asymmetry(Check *check, FLA_Obj A);

#endif
