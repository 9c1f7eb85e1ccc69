/* Linear algebra by its definitions, in plain loops that share nothing with the library. */
#ifndef TRIFLAME_TEST_REFERENCE_H
#define TRIFLAME_TEST_REFERENCE_H

#include <complex.h>

#include "support/testing.h"

typedef struct Dense {
    dim_t m, n;
    double complex *at; /* by columns */
} Dense;

#define AT(A, i, j) ((A).at[(i) + (j) * (A).m])

/* Matrices come from a pool that this empties, so that formulas can nest. */
void forget_matrices(void);

Dense zeros(dim_t m, dim_t n);
Dense identity(dim_t n);
Dense all_nan(dim_t m, dim_t n);

/* A real matrix, row by row. */
Dense matrix_of(dim_t m, dim_t n, const double *values);

/* Values that the datatype holds exactly. */
double complex random_number(FLA_Datatype type, uint64_t *seed);
Dense random_matrix(FLA_Datatype type, dim_t m, dim_t n, uint64_t *seed);
Dense rounded(FLA_Datatype type, Dense A);

/* Well conditioned, with NaN wherever a triangular routine must not look. */
Dense random_triangle(FLA_Datatype type, FLA_Uplo uplo, FLA_Diag diag, dim_t n, uint64_t *seed);

bool is_stored(FLA_Uplo uplo, FLA_Diag diag, dim_t i, dim_t j);

/* The matrix that a stored triangle stands for, and the other way round, with NaN in the rest. */
Dense as_triangle(FLA_Uplo uplo, FLA_Diag diag, Dense A);
Dense only_triangle(FLA_Uplo uplo, FLA_Diag diag, Dense A);

/* BLAS band storage of k diagonals beside the main one, with NaN in the corners. */
Dense band_storage(FLA_Uplo uplo, dim_t k, Dense stored);

/* Zeroes A itself outside such a band. */
Dense within_band(dim_t k, Dense A);

/* The Hermitian matrix that a stored triangle stands for. */
Dense as_hermitian(FLA_Uplo uplo, Dense A);

/* Hermitian, and diagonally dominant. */
Dense random_positive_definite(FLA_Datatype type, dim_t n, uint64_t *seed);

/* Each column of `few` again and again, so that a wide solve is cheap to check. */
Dense repeated_columns(Dense few, dim_t columns);

Dense op(FLA_Trans trans, Dense A);
Dense times(Dense A, Dense B);
Dense times_on(FLA_Side side, Dense A, Dense B); /* A B or B A */
Dense combined(double complex alpha, Dense A, double complex beta, Dense B);
double norm(Dense A); /* the largest column sum; NaN if there is one */

/* max |B - A X| / (|A| |X|), from sums with more than double precision. */
double componentwise_error(Dense A, Dense X, Dense B);

/* The distance from 1 to the next number. */
double epsilon_of(FLA_Datatype type);

/* Fails, and names the case, unless the figure is under the bound. */
void assert_under(const char *what, double figure, double bound);

/* LAPACK's test: |residual| / (scale eps) must be under 30. */
void assert_small(FLA_Datatype type, Dense residual, double scale);

/* The same numbers, with NaN equal to NaN. */
void assert_same(Dense A, Dense B);

/* Whatever the next failure should print, to tell which case it was. */
void describe_case(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
