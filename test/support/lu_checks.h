/* Pivots as objects, and LAPACK's tests of an LU factorization, a solve and an inverse. */
#ifndef TRIFLAME_TEST_LU_CHECKS_H
#define TRIFLAME_TEST_LU_CHECKS_H

#include "support/operands.h"

/* A vector of ints in the trial's blocks: a row or a column, with or without gaps. */
FLA_Obj pivot_operand(Trial *trial, dim_t count);

/* Pivots as a column of numbers, and the other way round. */
Dense pivots_in(FLA_Obj p);
void set_pivots(FLA_Obj p, Dense pivots);

/* Any steps that stay within so many rows. */
Dense random_pivots(dim_t count, dim_t row_count, uint64_t *seed);

/* P A. */
Dense permuted(Dense pivots, Dense A);

typedef enum MatrixKind {
    RANDOM_MATRIX,
    GRADED_ROWS,
    GRADED_COLUMNS,
    LOW_RANK,
    KERNEL_MATRIX,
    MATRIX_KINDS
} MatrixKind;

Dense matrix_of_kind(MatrixKind kind, FLA_Datatype type, dim_t m, dim_t n, uint64_t *seed);

/* It needs no pivoting. */
Dense dominant_matrix(FLA_Datatype type, dim_t m, dim_t n, uint64_t *seed);

/* The first zero on the diagonal, or FLA_SUCCESS. */
FLA_Error first_zero_of(Dense LU);

/*
 * That P A = L U, and that no multiplier exceeds its pivot if there are pivots. For a large A,
 * this and assert_inverse multiply both sides by random vectors.
 */
void assert_factors(FLA_Datatype type, Dense A, Dense LU, Dense pivots);
void assert_solution(FLA_Datatype type, Dense A, Dense X, Dense B);
void assert_inverse(FLA_Datatype type, Dense A, Dense X);

#endif
