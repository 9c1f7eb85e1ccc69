#include "support/reference.h"

typedef struct Pooled {
    struct Pooled *next;
    double complex at[];
} Pooled;

static _Thread_local Pooled *pool;
static _Thread_local char current_case[256];

void forget_matrices(void)
{
    for (Pooled *next = NULL; pool; pool = next) {
        next = pool->next;
        free(pool);
    }
}

Dense zeros(dim_t m, dim_t n)
{
    Pooled *entry = calloc(1, sizeof *entry + m * n * sizeof entry->at[0]);

    if (!entry)
        abort();
    entry->next = pool;
    pool = entry;
    return (Dense){m, n, entry->at};
}

Dense identity(dim_t n)
{
    const Dense A = zeros(n, n);

    for (dim_t i = 0; i < n; i++)
        AT(A, i, i) = 1;
    return A;
}

Dense all_nan(dim_t m, dim_t n)
{
    const Dense A = zeros(m, n);

    for (dim_t k = 0; k < m * n; k++)
        A.at[k] = NAN;
    return A;
}

Dense matrix_of(dim_t m, dim_t n, const double *values)
{
    const Dense A = zeros(m, n);

    for (dim_t k = 0; k < m * n; k++)
        AT(A, k / n, k % n) = values[k];
    return A;
}

static bool is_narrow(FLA_Datatype type)
{
    return type == FLA_FLOAT || type == FLA_COMPLEX;
}

static double complex round_to(FLA_Datatype type, double complex x)
{
    if (type == FLA_FLOAT || type == FLA_DOUBLE)
        x = creal(x);
    if (!is_narrow(type))
        return x;

    /* Through memory, so that no vectoriser keeps the extra digits. */
    const volatile float complex narrow = (float complex)x;

    return narrow;
}

Dense rounded(FLA_Datatype type, Dense A)
{
    const Dense B = zeros(A.m, A.n);

    for (dim_t k = 0; k < A.m * A.n; k++)
        B.at[k] = round_to(type, A.at[k]);
    return B;
}

double complex random_number(FLA_Datatype type, uint64_t *seed)
{
    const double real = random_signed(seed);

    return round_to(type, real + random_signed(seed) * I);
}

Dense random_matrix(FLA_Datatype type, dim_t m, dim_t n, uint64_t *seed)
{
    const Dense A = zeros(m, n);

    for (dim_t k = 0; k < m * n; k++)
        A.at[k] = random_number(type, seed);
    return A;
}

Dense random_triangle(FLA_Datatype type, FLA_Uplo uplo, FLA_Diag diag, dim_t n, uint64_t *seed)
{
    const Dense A = random_matrix(type, n, n, seed);

    for (dim_t j = 0; j < n; j++) {
        for (dim_t i = 0; i < n; i++)
            AT(A, i, j) = i == j ? AT(A, i, j) + (i % 3 ? 2 : -2) : AT(A, i, j) / sqrt((double)n);
    }
    return only_triangle(uplo, diag, rounded(type, A));
}

bool is_stored(FLA_Uplo uplo, FLA_Diag diag, dim_t i, dim_t j)
{
    return i == j ? diag == FLA_NONUNIT_DIAG : (i > j) == (uplo == FLA_LOWER_TRIANGULAR);
}

static Dense triangle_over(FLA_Uplo uplo, FLA_Diag diag, Dense A, Dense rest)
{
    for (dim_t j = 0; j < A.n; j++) {
        for (dim_t i = 0; i < A.m; i++) {
            if (is_stored(uplo, diag, i, j))
                AT(rest, i, j) = AT(A, i, j);
        }
    }
    return rest;
}

Dense as_triangle(FLA_Uplo uplo, FLA_Diag diag, Dense A)
{
    return triangle_over(uplo, diag, A, identity(A.m));
}

Dense only_triangle(FLA_Uplo uplo, FLA_Diag diag, Dense A)
{
    return triangle_over(uplo, diag, A, all_nan(A.m, A.n));
}

Dense band_storage(FLA_Uplo uplo, dim_t k, Dense stored)
{
    const Dense AB = all_nan(k + 1, stored.n);

    for (dim_t j = 0; j < stored.n; j++) {
        for (dim_t i = 0; i < stored.m; i++) {
            const dim_t row = i - j + (uplo == FLA_LOWER_TRIANGULAR ? 0 : k);

            if (row <= k && is_stored(uplo, FLA_NONUNIT_DIAG, i, j))
                AT(AB, row, j) = AT(stored, i, j);
        }
    }
    return AB;
}

Dense within_band(dim_t k, Dense A)
{
    for (dim_t j = 0; j < A.n; j++) {
        for (dim_t i = 0; i < A.m; i++) {
            if (i > j + k || j > i + k)
                AT(A, i, j) = 0;
        }
    }
    return A;
}

Dense as_hermitian(FLA_Uplo uplo, Dense A)
{
    const Dense H = triangle_over(uplo, FLA_NONUNIT_DIAG, A, op(FLA_CONJ_TRANSPOSE, A));

    for (dim_t i = 0; i < A.m; i++)
        AT(H, i, i) = creal(AT(H, i, i));
    return H;
}

Dense random_positive_definite(FLA_Datatype type, dim_t n, uint64_t *seed)
{
    const Dense H = as_hermitian(FLA_LOWER_TRIANGULAR, random_matrix(type, n, n, seed));

    return rounded(type, combined(1, H, 1.5 * (double)n + 1, identity(n)));
}

Dense op(FLA_Trans trans, Dense A)
{
    const bool flip = trans == FLA_TRANSPOSE || trans == FLA_CONJ_TRANSPOSE;
    const bool bar = trans == FLA_CONJ_TRANSPOSE || trans == FLA_CONJ_NO_TRANSPOSE;
    const Dense B = flip ? zeros(A.n, A.m) : zeros(A.m, A.n);

    for (dim_t j = 0; j < A.n; j++) {
        for (dim_t i = 0; i < A.m; i++)
            AT(B, flip ? j : i, flip ? i : j) = bar ? conj(AT(A, i, j)) : AT(A, i, j);
    }
    return B;
}

UNSANITIZED Dense times(Dense A, Dense B)
{
    const Dense C = zeros(A.m, B.n);

    for (dim_t j = 0; j < B.n; j++) {
        for (dim_t k = 0; k < A.n; k++) {
            for (dim_t i = 0; i < A.m; i++)
                AT(C, i, j) += AT(A, i, k) * AT(B, k, j);
        }
    }
    return C;
}

Dense repeated_columns(Dense few, dim_t columns)
{
    const Dense B = zeros(few.m, columns);

    for (dim_t k = 0; k < B.m * B.n; k++)
        B.at[k] = few.at[k % (few.m * few.n)];
    return B;
}

Dense times_on(FLA_Side side, Dense A, Dense B)
{
    return side == FLA_LEFT ? times(A, B) : times(B, A);
}

Dense combined(double complex alpha, Dense A, double complex beta, Dense B)
{
    const Dense C = zeros(A.m, A.n);

    for (dim_t k = 0; k < A.m * A.n; k++)
        C.at[k] = (alpha == 0 ? 0 : alpha * A.at[k]) + (beta == 0 ? 0 : beta * B.at[k]);
    return C;
}

double norm(Dense A)
{
    double largest = 0;

    for (dim_t j = 0; j < A.n; j++) {
        double sum = 0;

        for (dim_t i = 0; i < A.m; i++)
            sum += cabs(AT(A, i, j));
        if (isnan(sum) || sum > largest)
            largest = sum;
    }
    return largest;
}

double componentwise_error(Dense A, Dense X, Dense B)
{
    struct {
        long double real, imag;
        double scale;
    } *rows = calloc(B.m * B.n + 1, sizeof *rows);
    double largest = 0;

    if (!rows)
        abort();
    for (dim_t k = 0; k < X.m * X.n; k++) {
        const long double real = creal(X.at[k]);
        const long double imag = cimag(X.at[k]);

        for (dim_t i = 0, row = k / X.m * B.m; i < A.m; i++, row++) {
            const double complex a = AT(A, i, k % X.m);

            if (a != 0) {
                rows[row].real += creal(a) * real - cimag(a) * imag;
                rows[row].imag += creal(a) * imag + cimag(a) * real;
                rows[row].scale += cabs(a * X.at[k]);
            }
        }
    }
    for (dim_t k = 0; k < B.m * B.n; k++) {
        const double residual =
            hypot((double)(rows[k].real - creal(B.at[k])), (double)(rows[k].imag - cimag(B.at[k])));
        const double error = residual == 0 ? 0 : residual / rows[k].scale;

        if (isnan(error) || error > largest)
            largest = error;
    }
    free(rows);
    return largest;
}

void describe_case(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(current_case, sizeof current_case, format, arguments);
    va_end(arguments);
}

double epsilon_of(FLA_Datatype type)
{
    return is_narrow(type) ? FLT_EPSILON : DBL_EPSILON;
}

void assert_under(const char *what, double figure, double bound)
{
    if (!(figure < bound))
        fail_msg("%s is %g, not under %g, for %s", what, figure, bound, current_case);
}

void assert_small(FLA_Datatype type, Dense residual, double scale)
{
    const double size = norm(residual);

    if (size != 0)
        assert_under("the residual ratio", size / (scale * epsilon_of(type) / 2), 30);
}

static bool is_nan(double complex x)
{
    return isnan(creal(x)) || isnan(cimag(x));
}

void assert_same(Dense A, Dense B)
{
    assert_true(A.m == B.m && A.n == B.n);
    for (dim_t k = 0; k < A.m * A.n; k++) {
        if (A.at[k] != B.at[k] && !(is_nan(A.at[k]) && is_nan(B.at[k])))
            fail_msg("element (%lu, %lu) is %g%+gi, not %g%+gi, for %s", k % A.m, k / A.m,
                     creal(A.at[k]), cimag(A.at[k]), creal(B.at[k]), cimag(B.at[k]), current_case);
    }
}
