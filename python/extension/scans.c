/*
 * Passes over host arrays that look at the elements or change them. NumPy's own would make
 * temporary arrays, and take longer than a small solve. _native.pyi says what each gives.
 */
#include "routine.h"

#include <math.h>
#include <string.h>

enum {
    LANES = 8 /* independent sums, which the compiler turns into vectors */
};

/* The bits of `structure`'s value. */
enum {
    HAS_LOWER = 1,
    HAS_UPPER = 2,
    IS_NOT_HERMITIAN = 4,
    IS_GENERAL = 7
};

static bool is_single(const Matrix *A)
{
    return A->type == FLA_FLOAT || A->type == FLA_COMPLEX;
}

static bool is_complex(const Matrix *A)
{
    return A->type == FLA_COMPLEX || A->type == FLA_DOUBLE_COMPLEX;
}

static bool runs_by_rows(const Matrix *A)
{
    return A->m == 1 || (A->n > 1 && A->cs < A->rs);
}

static inline dcomplex get(const Matrix *A, dim_t i, dim_t j)
{
    const float *s = (const float *)element_at(A, i, j);
    const double *d = (const double *)element_at(A, i, j);

    if (!is_complex(A))
        return (dcomplex){is_single(A) ? s[0] : d[0], 0};
    return is_single(A) ? (dcomplex){s[0], s[1]} : (dcomplex){d[0], d[1]};
}

static bool is_zero(dcomplex x)
{
    return x.real == 0 && x.imag == 0;
}

/* Adding 1 to an exponent of all ones carries into the sign bit. */
static bool reals_are_finite(const char *reals, size_t bytes, bool are_single)
{
    const uint64_t exponents = are_single ? 0x7f8000007f800000 : 0x7ff0000000000000;
    const uint64_t ones = exponents & ~(exponents << 1);
    const uint64_t signs = (exponents + ones) & ~exponents;
    uint64_t carries[LANES] = {0};
    uint64_t words[LANES];
    size_t done = 0;

    for (; done + sizeof words <= bytes; done += sizeof words) {
        memcpy(words, reals + done, sizeof words);
        for (int k = 0; k < LANES; k++)
            carries[k] |= (words[k] & exponents) + ones;
    }
    memset(words, 0, sizeof words);
    memcpy(words, reals + done, bytes - done);

    uint64_t all = 0;

    for (int k = 0; k < LANES; k++)
        all |= carries[k] | ((words[k] & exponents) + ones);
    return (all & signs) == 0;
}

static bool is_finite(Matrix A)
{
    A = runs_by_rows(&A) ? matrix_transposed(A) : A;
    if (A.rs == 1 && (A.cs == A.m || A.n == 1))
        return reals_are_finite(A.data, A.m * A.n * A.element_bytes, is_single(&A));

    const dim_t run = A.rs == 1 ? A.m : 1;

    for (dim_t j = 0; j < A.n; j++) {
        for (dim_t i = 0; i < A.m; i += run) {
            if (!reals_are_finite(element_at(&A, i, j), run * A.element_bytes, is_single(&A)))
                return false;
        }
    }
    return true;
}

static Matrix member(const Members *members, dim_t k)
{
    Matrix A = members->matrices[0];

    A.data += k * members->at[0].stride * A.element_bytes;
    return A;
}

static FLA_Error has_nonfinite(Members *members)
{
    const Matrix A = members->matrices[0];
    const dim_t size = A.m * A.n;
    const bool has_gaps = (A.m - 1) * A.rs + (A.n - 1) * A.cs + 1 != size ||
                          (members->count > 1 && members->at[0].stride != size);
    bool has = members->value != 0;

    if (!has_gaps)
        has = has ||
              !reals_are_finite(A.data, members->count * size * A.element_bytes, is_single(&A));
    for (dim_t k = 0; has_gaps && k < members->count && !has; k++)
        has = !is_finite(member(members, k));
    members->value = has;
    return FLA_SUCCESS;
}

static void clear_rows(const Matrix *A, dim_t first, dim_t end, dim_t j)
{
    const dim_t run = A->rs == 1 ? end - first : 1;

    for (dim_t i = first; i < end; i += run)
        memset(element_at(A, i, j), 0, run * A->element_bytes);
}

static FLA_Error keep_band(Members *members)
{
    const bool flips = runs_by_rows(&members->matrices[0]);
    const dim_t below = (dim_t)members->options[flips];
    const dim_t above = (dim_t)members->options[!flips];

    for (dim_t k = 0; k < members->count; k++) {
        const Matrix A = flips ? matrix_transposed(member(members, k)) : member(members, k);

        for (dim_t j = 0; j < A.n; j++) {
            if (j > above)
                clear_rows(&A, 0, j - above < A.m ? j - above : A.m, j);
            if (j + below + 1 < A.m)
                clear_rows(&A, j + below + 1, A.m, j);
        }
    }
    return FLA_SUCCESS;
}

/* The integers have no gaps. */
static FLA_Error increment(Members *members)
{
    int *integers = (int *)members->matrices[0].data;
    dim_t left = members->count;

    for (; left >= LANES; left -= LANES, integers += LANES) {
        for (int k = 0; k < LANES; k++)
            integers[k]++;
    }
    while (left > 0)
        integers[--left]++;
    return FLA_SUCCESS;
}

/* What elements (i, j) and (j, i) show, where i >= j. */
static int structure_at(const Matrix *A, dim_t i, dim_t j)
{
    const dcomplex x = get(A, i, j);
    const dcomplex y = get(A, j, i);
    const int nonzeros = (is_zero(x) ? 0 : HAS_LOWER) | (is_zero(y) ? 0 : HAS_UPPER);

    return (i > j ? nonzeros : 0) | (x.real == y.real && x.imag == -y.imag ? 0 : IS_NOT_HERMITIAN);
}

/* It goes by strips, so that the side that is read across its layout stays in the cache. */
static FLA_Error structure(Members *members)
{
    const Matrix *A = &members->matrices[0];
    const dim_t width = 32;
    int found = (int)members->value;

    for (dim_t left = 0; left < A->n && A->m == A->n; left += width) {
        for (dim_t i = left; i < A->m && found != IS_GENERAL; i++) {
            for (dim_t j = left; j < left + width && j <= i; j++)
                found |= structure_at(A, i, j);
        }
    }
    members->value = found;
    return FLA_SUCCESS;
}

/* Where it is inlined for one precision, its loop has no branch. */
static inline double sum_of_magnitudes(const char *reals, dim_t count, bool are_single)
{
    const float *s = (const float *)reals;
    const double *d = (const double *)reals;
    double sums[LANES] = {0};
    double total = 0;
    dim_t i = 0;

    for (; i + LANES <= count; i += LANES) {
        for (dim_t k = 0; k < LANES; k++)
            sums[k] += fabs(are_single ? s[i + k] : d[i + k]);
    }
    for (; i < count; i++)
        total += fabs(are_single ? s[i] : d[i]);
    for (int k = 0; k < LANES; k++)
        total += sums[k];
    return total;
}

static double sum_of_column(const Matrix *A, dim_t j)
{
    const dim_t run = A->rs == 1 ? A->m : 1;
    const dim_t reals = is_complex(A) ? 2 * run : run;
    double total = 0;

    for (dim_t i = 0; i < A->m; i += run)
        total += is_single(A) ? sum_of_magnitudes(element_at(A, i, j), reals, true)
                              : sum_of_magnitudes(element_at(A, i, j), reals, false);
    return total;
}

static FLA_Error norm(Members *members)
{
    const Matrix *given = &members->matrices[0];
    const Matrix A = runs_by_rows(given) ? matrix_transposed(*given) : *given;
    double most = 0;

    for (dim_t j = 0; j < A.n; j++) {
        const double sum = sum_of_column(&A, j);

        most = sum > most || isnan(sum) ? sum : most;
    }
    if (members->arrays > 1)
        *(double *)members->matrices[1].data = most;
    members->value = most;
    return FLA_SUCCESS;
}

Routine scans[] = {
    {"has_nonfinite", "m", 0, .on_member = has_nonfinite, .on_batch = has_nonfinite,
     .reads_elements = true},
    {"keep_band", "M", 2, .on_member = keep_band, .on_batch = keep_band, .reads_elements = true},
    {"increment", "S", 0, .on_member = increment, .on_batch = increment, .reads_elements = true},
    {"structure", "m", 0, .on_member = structure, .reads_elements = true},
    {"norm", "m|S", 0, .on_member = norm, .reads_elements = true},
    {0},
};
