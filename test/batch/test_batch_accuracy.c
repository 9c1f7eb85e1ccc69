/* Members whose numbers are hard: ill conditioned, graded, tiny or huge, among ordinary ones. */
#include "support/batches.h"
#include "support/kernel_matrices.h"

#define LOWER   FLA_LOWER_TRIANGULAR
#define NONUNIT FLA_NONUNIT_DIAG

typedef void Body(FLA_Datatype type, dim_t n, uint64_t *seed);

static void for_each_order_and_type(void **state, Body *body)
{
    static const dim_t orders[] = {2, 3, 4, 8, 9, 16, 17, 32, 33, 64, 65, 100, 128, 129, 257};
    uint64_t seed = 1;

    batches_begin(state);
    for (size_t s = 0; s < COUNT(orders) - (is_on_real_gpu() ? 0 : 4); s++) {
        const dim_t n = orders[s];
        const size_t draws = n <= 17 ? 16 : is_on_real_gpu() && n <= 65 ? 8 : 4;

        for (size_t k = 0; k < draws; k++) {
            body(all_types[k % 4], n, &seed);
            forget_matrices();
        }
    }
    batches_end();
}

static bool is_narrow(FLA_Datatype type)
{
    return epsilon_of(type) > DBL_EPSILON;
}

static BatchCase random_case(BatchOperation operation, FLA_Datatype type, uint64_t *seed)
{
    BatchCase c = case_of(operation, type, (unsigned)random_bits(seed));

    c.diag = NONUNIT;
    return c;
}

/* The output for these operands, where every third member is an ordinary one that must be right. */
static Dense result_of(BatchCase c, Dense A, Dense B, uint64_t *seed)
{
    const bool factors = writes_a(c.operation);
    const dim_t count = A.m > 33 && !is_on_real_gpu() ? 4 : 19;
    const Dense plain_a = random_a(c, A.m, seed);
    const Dense plain_b = random_matrix(c.type, B.m, B.n, seed);
    const Dense stored = only_triangle(c.uplo, c.diag, A);
    const Layout layout = (Layout)random_below(seed, LAYOUTS);
    const TestBatch a = batch_create(c.type, layout, count, (Dense[]){stored, plain_a, stored}, 3);
    const TestBatch b = batch_create(c.type, layout, count, (Dense[]){B, plain_b, B}, 3);

    describe_case("operation %d, type %d, uplo %d, trans %d, side %d, B %lu by %lu, layout %d",
                  c.operation, c.type, c.uplo, c.trans, c.side, B.m, B.n, layout);
    assert_success(run_batch(c, a, b, NULL));

    const TestBatch output = factors ? a : b;
    const Dense result = member(output, 0);

    assert_member_right(c, plain_a, plain_b, member(output, 1));
    assert_same(member(output, 2), result);
    assert_repeats(output, 3);
    batch_free(a);
    batch_free(b);
    return result;
}

static Dense inverse_of(BatchCase c, Dense T, uint64_t *seed)
{
    return as_triangle(c.uplo, NONUNIT, result_of(c, T, T, seed));
}

static FLA_Uplo flipped(FLA_Uplo uplo, bool flips)
{
    return flips ? other_uplo(uplo) : uplo;
}

/* inv(T) B for a triangle with zeros in its other half, by a random case of Trsm. */
static Dense solved(FLA_Datatype type, FLA_Uplo uplo, Dense T, Dense B, uint64_t *seed)
{
    BatchCase c = random_case(BATCH_TRSM, type, seed);
    const FLA_Trans turn = c.side == FLA_RIGHT ? FLA_TRANSPOSE : FLA_NO_TRANSPOSE;

    c.uplo = flipped(uplo, transposes(c.trans) != transposes(turn));
    return op(turn, result_of(c, op(c.trans, op(turn, T)), op(turn, B), seed));
}

static void try_kernel_matrix(FLA_Datatype type, dim_t n, uint64_t *seed)
{
    const unsigned kind = (unsigned)random_below(seed, KERNEL_KINDS);
    BatchCase c = random_case(BATCH_CHOL, type, seed);
    const Dense A = kernel_matrix(type, kind, n);
    const Dense T = kernel_factor(type, kind, c.uplo, n);
    const Dense B = random_matrix(type, n, 3, seed);
    const double bound = n < 8 ? 4 : 1; /* a few roundings weigh more beside a small n */

    assert_member_right(c, A, A, result_of(c, A, A, seed));
    c.operation = BATCH_CHOL_SOLVE;
    assert_member_right(c, T, B, result_of(c, T, B, seed));
    c.operation = BATCH_TRINV;
    assert_under("the ratio of X T - I", inverse_ratio(type, inverse_of(c, T, seed), T), bound);
    c.operation = BATCH_SPDINV;
    assert_under("the ratio of A X - I",
                 inverse_ratio(type, A, as_hermitian(c.uplo, result_of(c, A, A, seed))), bound);
}

static void kernel_matrices_keep_the_bounds(void **state)
{
    for_each_order_and_type(state, try_kernel_matrix);
}

static Dense scaled_rows(Dense factors, Dense A)
{
    const Dense B = zeros(A.m, A.n);

    for (dim_t k = 0; k < A.m * A.n; k++)
        B.at[k] = creal(factors.at[k % A.m]) * A.at[k];
    return B;
}

/* Under a diagonal of ones, either of these has an inverse that grows exponentially. */
static Dense ill_conditioned(FLA_Datatype type, FLA_Uplo uplo, dim_t n, uint64_t *seed)
{
    const bool is_constant = random_below(seed, 2);
    const Dense A = random_matrix(type, n, n, seed);

    for (dim_t k = 0; k < n * n; k++)
        A.at[k] = (is_constant ? -0.3 : A.at[k]) * fmin(1, 65 / (double)n);
    return rounded(type, as_triangle(uplo, FLA_UNIT_DIAG, A));
}

static void try_graded_rows(FLA_Datatype type, dim_t n, uint64_t *seed)
{
    const FLA_Uplo uplo = all_uplos[random_below(seed, 2)];
    const Dense factors = zeros(n, 1);

    for (dim_t i = 0; i < n; i++)
        factors.at[i] = exp2((is_narrow(type) ? 20 : 500) * random_signed(seed));

    const Dense T = rounded(type, scaled_rows(factors, ill_conditioned(type, uplo, n, seed)));
    const Dense X = random_matrix(type, n, 1 + random_below(seed, 5), seed);
    const Dense B = rounded(type, times(T, X));

    assert_under("the backward error", componentwise_error(T, solved(type, uplo, T, B, seed), B),
                 (double)n * epsilon_of(type));
}

static void solves_are_stable_in_each_component(void **state)
{
    for_each_order_and_type(state, try_graded_rows);
}

/* The inverse of a power is far smaller than the terms that make it. */
static void try_inverse_of_power(FLA_Datatype type, dim_t n, uint64_t *seed)
{
    const BatchCase c = random_case(BATCH_TRINV, type, seed);
    const Dense root = combined(1, identity(n), 0.5 * fmin(1, 40 / (double)n),
                                as_triangle(c.uplo, NONUNIT, random_matrix(type, n, n, seed)));
    Dense T = times(times(root, root), root);

    for (int squarings = is_narrow(type) ? 1 : 3; squarings > 0; squarings--)
        T = rounded(type, times(T, T));
    assert_member_right(c, T, T, result_of(c, T, T, seed));
}

static void inverses_keep_the_left_residual_small(void **state)
{
    for_each_order_and_type(state, try_inverse_of_power);
}

/* A diagonal of 8 or 8 + 8i, and one or two of -1, 1 and i in each row, so that all is exact. */
static Dense sparse_triangle(FLA_Datatype type, FLA_Uplo uplo, dim_t n, uint64_t *seed)
{
    const Dense L = zeros(n, n);

    for (dim_t i = 0; i < n; i++) {
        for (int k = 0; k < 2 && i > 0; k++)
            AT(L, i, random_below(seed, i)) = (double complex[]){-1, 1, I}[random_below(seed, 3)];
        AT(L, i, i) = random_below(seed, 2) ? 8 : 8 + 8 * I;
    }
    for (dim_t k = 0; uplo != LOWER && k < n * n / 2; k++) {
        const double complex kept = L.at[k];

        L.at[k] = L.at[n * n - 1 - k];
        L.at[n * n - 1 - k] = kept;
    }
    return rounded(type, L);
}

static double huge(FLA_Datatype type)
{
    return is_narrow(type) ? 0x1p124 : 0x1p1020;
}

static double tiny(FLA_Datatype type)
{
    return is_narrow(type) ? 0x1p-140 : 0x1p-1050;
}

/* Rows are subnormal, or so large that twice their diagonal overflows, or ordinary. */
static void try_extreme_rows(FLA_Datatype type, dim_t n, uint64_t *seed)
{
    const FLA_Uplo uplo = all_uplos[random_below(seed, 2)];
    const dim_t rarity = 1 + random_below(seed, 2) * n / 2;
    const Dense T = sparse_triangle(type, uplo, n, seed);
    const Dense X = zeros(n, 1 + 4 * random_below(seed, 2));
    const Dense factors = zeros(n, 1);

    for (dim_t i = 0; i < n; i++)
        factors.at[i] =
            random_below(seed, rarity) ? 1 : (random_below(seed, 2) ? huge : tiny)(type);
    for (dim_t k = 0; k < n * X.n; k++)
        X.at[k] = (double)random_below(seed, 3) - 1;
    assert_same(
        solved(type, uplo, scaled_rows(factors, T), scaled_rows(factors, times(T, X)), seed), X);
}

static void solves_divide_by_an_extreme_diagonal(void **state)
{
    for_each_order_and_type(state, try_extreme_rows);
}

/* Huge rows give subnormal columns. A subnormal diagonal overflows, but its zeros stay zeros. */
static void try_extreme_inverse(FLA_Datatype type, dim_t n, uint64_t *seed)
{
    const BatchCase c = random_case(BATCH_TRINV, type, seed);
    const Dense T = sparse_triangle(type, c.uplo, n, seed);
    const Dense X = combined(huge(type), inverse_of(c, combined(huge(type), T, 0, T), seed), 0, T);
    const Dense infinite = zeros(n, n);

    assert_small(type, combined(1, times(X, T), -1, identity(n)), (double)n * norm(T) * norm(X));
    for (dim_t i = 0; i < n; i++)
        AT(infinite, i, i) = INFINITY;
    assert_same(inverse_of(c, combined(tiny(type), identity(n), 0, T), seed), infinite);
}

/* The small pivot is a normal number, and no entry of the inverse is out of range. */
static void try_small_pivot(FLA_Datatype type, dim_t n, uint64_t *seed)
{
    const BatchCase c = case_of(BATCH_TRINV, type, 0);
    const double small = is_narrow(type) ? 0x1p-123 : 0x1p-1015;
    const double large = is_narrow(type) ? 0x1p106 : 0x1p980;

    for (dim_t row = 0; row < 2 && n > 1; row++) {
        const Dense T = identity(n);
        const Dense X = identity(n);

        AT(T, row, row) = small;
        AT(T, 1 - row, 1 - row) = large;
        AT(T, 1, 0) = AT(T, 1, 1);
        AT(X, row, row) = 1 / small;
        AT(X, 1 - row, 1 - row) = 1 / large;
        AT(X, 1, 0) = -AT(X, 0, 0);
        assert_same(inverse_of(c, T, seed), X);
    }
}

static void try_extreme_cholesky(FLA_Datatype type, dim_t n, uint64_t *seed)
{
    const BatchCase c = random_case(BATCH_CHOL, type, seed);
    const double roots[2][2] = {{0x1p507, 0x1p-530}, {0x1p59, 0x1p-70}};
    const Dense L = sparse_triangle(type, LOWER, n, seed);

    for (dim_t i = 0; i < n; i++)
        AT(L, i, i) = 16;

    const Dense factor = combined(roots[is_narrow(type)][random_below(seed, 2)], L, 0, L);
    const Dense adjoint = op(FLA_CONJ_TRANSPOSE, factor);
    const Dense A = times(factor, adjoint);

    assert_same(as_triangle(c.uplo, NONUNIT, result_of(c, A, A, seed)),
                c.uplo == LOWER ? factor : adjoint);
}

static void inverses_take_an_extreme_diagonal(void **state)
{
    for_each_order_and_type(state, try_extreme_inverse);
}

static void inverses_lose_nothing_beside_a_small_pivot(void **state)
{
    for_each_order_and_type(state, try_small_pivot);
}

static void factors_take_an_extreme_diagonal(void **state)
{
    for_each_order_and_type(state, try_extreme_cholesky);
}

/* With more threads than members, each gets the single call's plan. */
static void few_large_members_take_an_extreme_diagonal(void **state)
{
    uint64_t seed = 2;

    batches_begin(state);
    FLASH_Queue_set_num_threads(8);
    try_extreme_inverse(FLA_DOUBLE, 190, &seed);
    batches_end();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_EVERY_KERNEL(kernel_matrices_keep_the_bounds),
        WITH_EVERY_KERNEL(solves_are_stable_in_each_component),
        WITH_EVERY_KERNEL(inverses_keep_the_left_residual_small),
        WITH_EVERY_KERNEL(solves_divide_by_an_extreme_diagonal),
        WITH_EVERY_KERNEL(inverses_take_an_extreme_diagonal),
        WITH_EVERY_KERNEL(inverses_lose_nothing_beside_a_small_pivot),
        WITH_EVERY_KERNEL(factors_take_an_extreme_diagonal),
        FROM_HOST(few_large_members_take_an_extreme_diagonal, the_cpu_without_blocks),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
