#include "support/batch_lu.h"

enum {
    MOST_KINDS = 3
};

TestBatch pivots_create(Layout layout, dim_t count, dim_t steps)
{
    const Dense invalid = zeros(steps, 1);

    for (dim_t i = 0; i < steps; i++)
        AT(invalid, i, 0) = -1;
    return batch_create(FLA_INT, layout, count, &invalid, 1);
}

void run_lu_batch(TestBatch A, TestBatch p, FLA_Error statuses[])
{
    const TestMemory memory = statuses_create(A.batch.count);

    take_statuses(memory, FLA_LU_piv_batch(A.batch, p.batch, statuses_for_call(memory)), statuses);
    memory_fetch(A.memory);
    memory_fetch(p.memory);
}

static Dense with_rows_swapped(Dense A, Dense pivots)
{
    A = combined(1, A, 0, A);
    for (dim_t k = 0; k < pivots.m; k++) {
        const double pivot = creal(AT(pivots, k, 0));

        assert_under("a pivot, negated", -pivot, 1);
        assert_under("a pivot", pivot, (double)(A.m - k));
        for (dim_t j = 0; j < A.n; j++) {
            const double complex saved = AT(A, k, j);

            AT(A, k, j) = AT(A, k + (dim_t)pivot, j);
            AT(A, k + (dim_t)pivot, j) = saved;
        }
    }
    return A;
}

/* The search is by |re| + |im|, so a complex multiplier may reach the root of 2. */
void assert_lu_right(FLA_Datatype type, Dense A, Dense factors, Dense pivots)
{
    const Dense L = zeros(A.m, pivots.m);
    const Dense U = zeros(pivots.m, A.n);
    double largest = 0;

    for (dim_t k = 0; k < pivots.m; k++) {
        AT(L, k, k) = 1;
        for (dim_t i = k + 1; i < A.m; i++) {
            AT(L, i, k) = AT(factors, i, k);
            largest = fmax(largest, cabs(AT(L, i, k)));
        }
        for (dim_t j = k; j < A.n; j++)
            AT(U, k, j) = AT(factors, k, j);
    }
    assert_under("a multiplier", largest,
                 (is_complex(type) ? sqrt(2) : 1) * (1 + 8 * epsilon_of(type)));
    assert_small(type, combined(1, times(L, U), -1, with_rows_swapped(A, pivots)),
                 (double)A.n * norm(A));
}

void assert_is_solution(FLA_Datatype type, Dense A, Dense X, Dense B)
{
    assert_small(type, combined(1, times(A, X), -1, B), norm(A) * norm(X));
}

/* The members of a factored batch are the kinds of another, which may share the first of them. */
static void try_solve(TestBatch factored, TestBatch pivots, const Dense A[], dim_t kinds,
                      dim_t sides, uint64_t *seed)
{
    const FLA_Datatype type = factored.on_host.type;
    const dim_t count = factored.batch.count;
    const bool shares = random_below(seed, 5) == 0;
    Dense given[3][MOST_KINDS];

    for (dim_t k = 0; k < kinds; k++) {
        given[0][k] = member(factored, k);
        given[1][k] = member(pivots, k);
        given[2][k] = random_matrix(type, A[k].m, sides, seed);
    }

    const Layout layout = shares ? SHARED : (Layout)random_below(seed, LAYOUTS);
    const TestBatch a = batch_create(type, layout, count, given[0], kinds);
    const TestBatch p = batch_create(FLA_INT, layout, count, given[1], kinds);
    const TestBatch b =
        batch_create(type, (Layout)random_below(seed, LAYOUTS), count, given[2], kinds);

    assert_success(FLA_LU_piv_solve_batch(a.batch, p.batch, b.batch));
    memory_fetch(a.memory);
    memory_fetch(p.memory);
    memory_fetch(b.memory);
    for (dim_t k = 0; k < kinds; k++) {
        assert_is_solution(type, A[shares ? 0 : k], member(b, k), given[2][k]);
        assert_same(member(a, k), given[0][shares ? 0 : k]);
        assert_same(member(p, k), given[1][shares ? 0 : k]);
    }
    assert_repeats(b, kinds);
    batch_free(a);
    batch_free(p);
    batch_free(b);
}

void try_lu_batch(FLA_Datatype type, dim_t count, const Dense A[], dim_t kinds, dim_t sides,
                  uint64_t *seed)
{
    const Layout layouts[] = {(Layout)random_below(seed, LAYOUTS),
                              (Layout)random_below(seed, LAYOUTS)};
    const TestBatch a = batch_create(type, layouts[0], count, A, kinds);
    const TestBatch p = pivots_create(layouts[1], count, min_dim(A[0].m, A[0].n));
    FLA_Error *statuses = calloc(count + 1, sizeof *statuses);

    assert_true(statuses && kinds <= MOST_KINDS);
    describe_case("type %d, %lu members of %lu by %lu, %lu sides, layouts %d and %d", type, count,
                  A[0].m, A[0].n, sides, layouts[0], layouts[1]);
    if (random_below(seed, 2)) {
        run_lu_batch(a, p, statuses);
        for (dim_t k = 0; k < count; k++)
            assert_success(statuses[k]);
    } else {
        assert_success(FLA_LU_piv_batch(a.batch, p.batch, NULL));
        memory_fetch(a.memory);
        memory_fetch(p.memory);
    }
    for (dim_t k = 0; k < min_dim(kinds, count); k++)
        assert_lu_right(type, A[k], member(a, k), member(p, k));
    assert_repeats(a, kinds);
    assert_repeats(p, kinds);
    if (A[0].m == A[0].n && count > 0)
        try_solve(a, p, A, min_dim(kinds, count), sides, seed);
    batch_free(a);
    batch_free(p);
    free(statuses);
}

void try_random_lu_batch(FLA_Datatype type, dim_t count, dim_t m, dim_t n, dim_t sides,
                         uint64_t *seed)
{
    const dim_t kinds = m * n > 100000 ? 1 : m * n > 10000 ? 2 : MOST_KINDS;
    Dense A[MOST_KINDS];

    for (dim_t k = 0; k < kinds; k++)
        A[k] = random_matrix(type, m, n, seed);
    try_lu_batch(type, count, A, kinds, sides, seed);
    forget_matrices();
}
