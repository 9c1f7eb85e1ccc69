#include "support/kernel_matrices.h"

static double point(unsigned kind, dim_t i, dim_t n)
{
    return kind == 3 ? fmod(0.618034 * (double)i, 1) : (double)i / (double)max(n - 1, 1);
}

Dense kernel_matrix(FLA_Datatype type, unsigned kind, dim_t n)
{
    const bool is_complex = type == FLA_COMPLEX || type == FLA_DOUBLE_COMPLEX;
    const double jitter = epsilon_of(type) > DBL_EPSILON ? 1e-4 : 1e-10;
    const Dense A = zeros(n, n);

    for (dim_t j = 0; j < n; j++) {
        for (dim_t i = 0; i < n; i++) {
            const double d = point(kind, i, n) - point(kind, j, n);
            const double square = d * d / (kind == 1 ? 0.03 : 0.09);

            AT(A, i, j) =
                (kind == 2 ? 1 / (1 + square) : exp(-square)) * (is_complex ? cexp(3 * I * d) : 1);
        }
        AT(A, j, j) += jitter;
    }
    return rounded(type, A);
}

Dense kernel_factor(FLA_Datatype type, unsigned kind, FLA_Uplo uplo, dim_t n)
{
    const Dense L =
        as_triangle(FLA_LOWER_TRIANGULAR, FLA_NONUNIT_DIAG, kernel_matrix(type, kind, n));

    for (dim_t j = 0; j < n; j++) {
        for (dim_t k = 0; k < j; k++) {
            for (dim_t i = j; i < n; i++)
                AT(L, i, j) -= AT(L, i, k) * conj(AT(L, j, k));
        }
        assert_true(creal(AT(L, j, j)) > 0);
        AT(L, j, j) = sqrt(creal(AT(L, j, j)));
        for (dim_t i = j + 1; i < n; i++)
            AT(L, i, j) /= creal(AT(L, j, j));
    }
    return rounded(type, uplo == FLA_LOWER_TRIANGULAR ? L : op(FLA_CONJ_TRANSPOSE, L));
}

double inverse_ratio(FLA_Datatype type, Dense A, Dense B)
{
    return norm(combined(1, times(A, B), -1, identity(A.m))) /
           ((double)A.m * (norm(A) * norm(B)) * epsilon_of(type) / 2);
}
