#include "support/lu_checks.h"

#include "support/kernel_matrices.h"
#include "support/machines.h"

FLA_Obj pivot_operand(Trial *trial, dim_t count)
{
    static const dim_t sizes[] = {2, TEST_BLOCK};
    const dim_t depth = trial->form == FORM_NESTED_BLOCKS ? 2 : trial->form == FORM_BLOCKS;
    const bool is_row = random_below(&trial->seed, 4) == 0;
    const dim_t m = is_row ? 1 : count;
    const dim_t n = is_row ? count : 1;
    const dim_t step = random_below(&trial->seed, 3);
    struct Stored *stored = &trial->stored[trial->count++];

    *stored = (struct Stored){.size = count * step + 2, .first = 1, .rs = step, .cs = step};
    if (step == 0) {
        assert_success(FLASH_Obj_create(FLA_INT, m, n, depth, sizes + 2 - depth, &stored->whole));
        return stored->whole;
    }
    stored->array = malloc(stored->size * sizeof(int));
    assert_non_null(stored->array);
    memset(stored->array, 0xff, stored->size * sizeof(int));
    assert_success(
        FLASH_Obj_create_without_buffer(FLA_INT, m, n, depth, sizes + 2 - depth, &stored->whole));
    assert_success(FLASH_Obj_attach_buffer((int *)stored->array + 1, step, step, &stored->whole));
    return stored->whole;
}

Dense pivots_in(FLA_Obj p)
{
    const dim_t m = FLASH_Obj_scalar_length(p);
    const dim_t n = FLASH_Obj_scalar_width(p);
    const Dense pivots = zeros(m * n, 1);
    int *ints = (int *)zeros(m * n, 1).at;

    assert_success(FLASH_Copy_hier_to_buffer(0, 0, p, m, n, ints, 0, 0));
    for (dim_t i = 0; i < pivots.m; i++)
        pivots.at[i] = ints[i];
    return pivots;
}

void set_pivots(FLA_Obj p, Dense pivots)
{
    int *ints = (int *)zeros(pivots.m, 1).at;

    for (dim_t i = 0; i < pivots.m; i++)
        ints[i] = (int)creal(pivots.at[i]);
    assert_success(FLASH_Copy_buffer_to_hier(FLASH_Obj_scalar_length(p), FLASH_Obj_scalar_width(p),
                                             ints, 0, 0, 0, 0, p));
}

Dense random_pivots(dim_t count, dim_t row_count, uint64_t *seed)
{
    const Dense pivots = zeros(count, 1);

    for (dim_t i = 0; i < count; i++)
        pivots.at[i] = (double)random_below(seed, row_count - i);
    return pivots;
}

Dense permuted(Dense pivots, Dense A)
{
    const Dense B = op(FLA_NO_TRANSPOSE, A);

    for (dim_t i = 0; i < pivots.m; i++) {
        assert_in_range((int)creal(pivots.at[i]), 0, A.m - 1 - i);
        for (dim_t j = 0, other = i + (dim_t)creal(pivots.at[i]); j < A.n; j++) {
            const double complex saved = AT(B, i, j);

            AT(B, i, j) = AT(B, other, j);
            AT(B, other, j) = saved;
        }
    }
    return B;
}

/* The sizes span twelve powers of ten, in no order. */
static double grade(dim_t index)
{
    return ldexp(1, (int)(index * 17 % 41) - 20);
}

Dense matrix_of_kind(MatrixKind kind, FLA_Datatype type, dim_t m, dim_t n, uint64_t *seed)
{
    const dim_t rank = min(min(m, n) / 2, 20);
    const Dense A = random_matrix(type, m, n, seed);
    const Dense square =
        kind == KERNEL_MATRIX ? kernel_matrix(type, n % KERNEL_KINDS, max(m, n)) : A;

    if (kind == LOW_RANK)
        return rounded(
            type, times(random_matrix(type, m, rank, seed), random_matrix(type, rank, n, seed)));
    for (dim_t j = 0; j < n; j++) {
        for (dim_t i = 0; i < m; i++)
            AT(A, i, j) = AT(square, i, j) * (kind == GRADED_ROWS ? grade(i) : 1) *
                          (kind == GRADED_COLUMNS ? grade(j) : 1);
    }
    return rounded(type, A);
}

Dense dominant_matrix(FLA_Datatype type, dim_t m, dim_t n, uint64_t *seed)
{
    const Dense A = random_matrix(type, m, n, seed);

    for (dim_t k = 0; k < min(m, n); k++)
        AT(A, k, k) += 2 * (double)max(m, n);
    return rounded(type, A);
}

FLA_Error first_zero_of(Dense LU)
{
    for (dim_t k = 0; k < min(LU.m, LU.n); k++) {
        if (AT(LU, k, k) == 0)
            return (FLA_Error)k;
    }
    return FLA_SUCCESS;
}

static Dense probe(FLA_Datatype type, Dense A)
{
    return max(A.m, A.n) <= 100 ? identity(A.n) : random_matrix(type, A.n, 2, &(uint64_t){1});
}

void assert_factors(FLA_Datatype type, Dense A, Dense LU, Dense pivots)
{
    const Dense L = zeros(A.m, min(A.m, A.n));
    const Dense U = zeros(L.n, A.n);
    const Dense x = probe(type, A);
    double largest = 0;

    for (dim_t j = 0; j < A.n; j++) {
        for (dim_t i = 0; i < A.m; i++)
            *(i > j ? &AT(L, i, j) : &AT(U, i, j)) = AT(LU, i, j);
    }
    for (dim_t k = 0; k < L.m * L.n; k++)
        largest = fmax(largest, creal(L.at[k] * conj(L.at[k])));
    for (dim_t k = 0; k < L.n; k++)
        AT(L, k, k) = 1;

    /* LAPACK compares complex numbers by |re| + |im|. */
    if (pivots.m > 0)
        assert_under("the square of a multiplier", largest,
                     (type == FLA_FLOAT || type == FLA_DOUBLE ? 1 : 2) + 1e-5);
    assert_small(type, combined(1, times(L, times(U, x)), -1, permuted(pivots, times(A, x))),
                 (double)A.n * norm(A));
}

void assert_solution(FLA_Datatype type, Dense A, Dense X, Dense B)
{
    assert_small(type, combined(1, times(A, X), -1, B), norm(A) * norm(X));
}

void assert_inverse(FLA_Datatype type, Dense A, Dense X)
{
    const Dense x = probe(type, A);

    assert_small(type, combined(1, times(X, times(A, x)), -1, x), (double)A.n * norm(A) * norm(X));
}
