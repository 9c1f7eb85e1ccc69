#include "support/householder.h"

static dim_t shorter_side(Dense A)
{
    return A.m < A.n ? A.m : A.n;
}

/* T's element for the vectors i and j, which share a triangle. */
static double complex element_of_t(Factors F, dim_t i, dim_t j)
{
    return AT(F.T, F.is_square ? i : i % F.b, j);
}

Factors factors_in(FLA_Datatype type, FLA_Store storev, Dense A, Dense T, dim_t block)
{
    const bool is_lq = storev == FLA_ROWWISE;
    const Dense F = op(is_lq ? FLA_TRANSPOSE : FLA_NO_TRANSPOSE, A);
    const dim_t k = shorter_side(A);
    const Factors result = {type, zeros(F.m, k),       zeros(F.m, F.n), zeros(k, 1),
                            T,    block ? block : T.m, block > 0};

    for (dim_t j = 0; j < F.n; j++) {
        for (dim_t i = 0; i < F.m; i++) {
            if (i <= j)
                AT(result.R, i, j) = is_lq ? conj(AT(F, i, j)) : AT(F, i, j);
            if (i >= j)
                AT(result.V, i, j) = i == j ? 1 : AT(F, i, j);
        }
        if (j < k)
            result.tau.at[j] = element_of_t(result, j, j);
    }
    return result;
}

/* Of two columns, from one row on. */
UNSANITIZED static double complex dot(Dense A, dim_t i, Dense B, dim_t j, dim_t first)
{
    double real = 0;
    double imag = 0;

    for (dim_t row = first; row < A.m; row++) {
        const double complex a = AT(A, row, i);
        const double complex b = AT(B, row, j);

        real += creal(a) * creal(b) + cimag(a) * cimag(b);
        imag += creal(a) * cimag(b) - cimag(a) * creal(b);
    }
    return real + imag * I;
}

UNSANITIZED static void reflect(Factors F, dim_t k, Dense B, dim_t j)
{
    const double complex w = dot(F.V, k, B, j, k) / F.tau.at[k];

    for (dim_t i = k; i < B.m; i++)
        AT(B, i, j) -= w * AT(F.V, i, k);
}

Factors reference_qr(Dense A)
{
    const dim_t count = shorter_side(A);
    const Factors F = {FLA_DOUBLE, zeros(A.m, count), op(FLA_NO_TRANSPOSE, A),
                       .tau = zeros(count, 1)};

    for (dim_t k = 0; k < count; k++) {
        const double complex first = AT(F.R, k, k);
        const double length = sqrt(creal(dot(F.R, k, F.R, k, k)));
        const double complex r = -length * (first == 0 ? 1 : first / cabs(first));

        for (dim_t i = k; i < A.m; i++) {
            AT(F.V, i, k) = i == k ? 1 : AT(F.R, i, k) / (first - r);
            AT(F.R, i, k) = i == k ? r : 0;
        }
        F.tau.at[k] = dot(F.V, k, F.V, k, k) / 2;
        for (dim_t j = k + 1; j < A.n; j++)
            reflect(F, k, F.R, j);
    }
    return F;
}

Dense times_q(FLA_Trans trans, Factors F, Dense B)
{
    const Dense C = op(FLA_NO_TRANSPOSE, B);

    for (dim_t j = 0; j < C.n; j++) {
        for (dim_t k = 0; k < F.V.n; k++)
            reflect(F, trans == FLA_NO_TRANSPOSE ? F.V.n - 1 - k : k, C, j);
    }
    return C;
}

Dense top_left(Dense A, dim_t m, dim_t n)
{
    const Dense B = zeros(m, n);

    for (dim_t j = 0; j < n; j++) {
        for (dim_t i = 0; i < m; i++)
            AT(B, i, j) = AT(A, i, j);
    }
    return B;
}

/* Rounding errors in a sum of so many terms. This is tighter than LAPACK's m. */
static double growth(dim_t m)
{
    return sqrt((double)max(m, 1));
}

static dim_t stride_for(dim_t count)
{
    return 1 + count / 48; /* larger matrices are checked in a sample of columns */
}

void assert_triangles(Factors F)
{
    const double bound = 30 * growth(F.V.m) * epsilon_of(F.type);

    for (dim_t j = 0; j < F.V.n; j++) {
        assert_true(cimag(F.tau.at[j]) == 0);
        assert_under("tau's error", cabs(F.tau.at[j] - dot(F.V, j, F.V, j, j) / 2), bound);
        for (dim_t i = j / F.b * F.b; i < j; i += stride_for(F.V.n))
            assert_under("T's error", cabs(element_of_t(F, i, j) - dot(F.V, i, F.V, j, j)), bound);
    }
}

static Dense column_of(Dense A, dim_t j)
{
    return (Dense){A.m, 1, &AT(A, 0, j)};
}

/* Subnormal numbers have an absolute error, and are checked after scaling. */
void assert_factors_of(Dense A, Factors F)
{
    const double least = epsilon_of(F.type) > 1e-10 ? FLT_MIN : DBL_MIN;

    assert_triangles(F);
    for (dim_t j = A.n; j > 0; j -= min(j, stride_for(A.n))) {
        double size = least;

        for (dim_t i = 0; i < A.m; i++)
            size = fmax(size, cabs(AT(A, i, j - 1)));

        const Dense a = combined(1 / size, column_of(A, j - 1), 0, zeros(A.m, 1));
        const Dense r = combined(1 / size, column_of(F.R, j - 1), 0, zeros(A.m, 1));
        const Dense error = combined(1, times_q(FLA_NO_TRANSPOSE, F, r), -1, a);

        assert_under("the error of Q R", sqrt(creal(dot(error, 0, error, 0, 0))),
                     30 * growth(A.m) * epsilon_of(F.type) *
                         fmax(1, sqrt(creal(dot(a, 0, a, 0, 0)))));
    }
}

void assert_same_factors(Factors F, Factors G, double condition)
{
    assert_small(F.type, combined(1, F.V, -1, G.V), condition * norm(G.V));
    assert_small(F.type, combined(1, F.R, -1, G.R), condition * norm(G.R));
}

void assert_least_squares(FLA_Datatype type, Dense A, Dense X, Dense B)
{
    const Dense adjoint = op(FLA_CONJ_TRANSPOSE, A);

    assert_small(type, times(adjoint, combined(1, times(A, X), -1, B)),
                 growth(A.m) * norm(adjoint) * (norm(A) * norm(X) + norm(B)));
}

Dense matrix_of_rank(FLA_Datatype type, dim_t m, dim_t n, dim_t rank, uint64_t *seed)
{
    return rounded(type,
                   times(random_matrix(type, m, rank, seed), random_matrix(type, rank, n, seed)));
}
