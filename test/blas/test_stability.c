/* Solves, inverses and factors whose numbers are hard: ill conditioned, tiny or huge. */
#include "support/machines.h"
#include "support/operands.h"

#define LOWER   FLA_LOWER_TRIANGULAR
#define NONUNIT FLA_NONUNIT_DIAG

typedef enum Solver {
    TRSM_LEFT,
    TRSM_RIGHT,
    TRSV,
    TBSV,
    SOLVERS
} Solver;

enum {
    CASES = 8 * SOLVERS,
    BANDWIDTH = 11
};

static bool is_narrow(FLA_Datatype type)
{
    return epsilon_of(type) > DBL_EPSILON;
}

static Solver solver_of(unsigned variant)
{
    return variant / 8 % SOLVERS;
}

/* The part of a triangle that the variant's solver can take. */
static Dense fit_for(unsigned variant, Dense T)
{
    return solver_of(variant) == TBSV ? within_band(BANDWIDTH, T) : T;
}

static dim_t sides_for(Trial *trial, unsigned variant)
{
    const bool alone = solver_of(variant) == TBSV && random_below(&trial->seed, 2);

    return alone || solver_of(variant) == TRSV ? 1 : 9;
}

static FLA_Uplo other(FLA_Uplo uplo)
{
    return uplo == LOWER ? FLA_UPPER_TRIANGULAR : LOWER;
}

/* inv(T) B, for a triangle with zeros in its other half, by the variant's routine and case. */
static Dense solved(Trial *trial, unsigned variant, FLA_Uplo uplo, Dense T, Dense B)
{
    const Solver solver = solver_of(variant);
    const FLA_Trans trans = all_transes[variant / 2 % 4];
    const FLA_Trans turn = solver == TRSM_RIGHT ? FLA_TRANSPOSE : FLA_NO_TRANSPOSE;
    const bool flips =
        (trans == FLA_TRANSPOSE || trans == FLA_CONJ_TRANSPOSE) != (solver == TRSM_RIGHT);
    const FLA_Uplo half = flips ? other(uplo) : uplo;
    const Dense stored = only_triangle(half, NONUNIT, op(trans, op(turn, T)));
    const FLA_Obj A =
        operand(trial, solver == TBSV ? band_storage(half, BANDWIDTH, stored) : stored);
    const FLA_Obj X = operand(trial, op(turn, B));

    if (solver == TBSV)
        assert_success(
            CALL_AS(trial->form, FLA_Tbsv, FLASH_Tbsv, FLA_Tbsv)(half, trans, NONUNIT, A, X));
    else if (solver == TRSV)
        assert_success(CALL_AS(trial->form, FLA_Trsv, FLASH_Trsv,
                               FLA_Trsv_external)(half, trans, NONUNIT, A, X));
    else
        assert_success(CALL_AS(trial->form, FLA_Trsm, FLASH_Trsm, FLA_Trsm_external)(
            solver == TRSM_RIGHT ? FLA_RIGHT : FLA_LEFT, half, trans, NONUNIT, FLA_ONE, A, X));
    return op(turn, contents(X));
}

static Dense inverted(Trial *trial, FLA_Uplo uplo, Dense T)
{
    const FLA_Obj A = operand(trial, only_triangle(uplo, NONUNIT, T));

    assert_success(
        CALL_AS(trial->form, FLA_Trinv, FLASH_Trinv, FLA_Trinv_blk_external)(uplo, NONUNIT, A));
    return as_triangle(uplo, NONUNIT, contents(A));
}

static Dense scaled_rows(const double complex factors[], Dense A)
{
    const Dense B = zeros(A.m, A.n);

    for (dim_t k = 0; k < A.m * A.n; k++)
        B.at[k] = factors[k % A.m] * A.at[k];
    return B;
}

/*
 * Rows are subnormal, or so large that twice their diagonal overflows, or ordinary. Up to a power
 * of two, everything is a small Gaussian integer, so division gives the answer exactly.
 */
static double complex *extreme_factors(Trial *trial, dim_t n, bool may_be_tiny)
{
    const bool narrow = is_narrow(trial->type);
    const double sizes[] = {1, narrow ? 0x1p124 : 0x1p1020, narrow ? 0x1p-140 : 0x1p-1050};
    const dim_t rarity = 1 + random_below(&trial->seed, 2) * n / 2;
    const Dense factors = zeros(n, 1);

    for (dim_t i = 0; i < n; i++)
        factors.at[i] = sizes[random_below(&trial->seed, rarity) == 0
                                  ? 1 + (may_be_tiny && random_below(&trial->seed, 2))
                                  : 0];
    return factors.at;
}

/* A diagonal of 8 or 8 + 8i, and one or two of -1, 1 and i in the band of each row. */
static Dense sparse_triangle(Trial *trial, FLA_Uplo uplo, dim_t n)
{
    const Dense L = zeros(n, n);

    for (dim_t i = 0; i < n; i++) {
        for (int k = 0; k < 2 && i > 0; k++)
            AT(L, i, i - 1 - random_below(&trial->seed, min(i, BANDWIDTH))) =
                (double complex[]){-1, 1, I}[random_below(&trial->seed, 3)];
        AT(L, i, i) = random_below(&trial->seed, 2) ? 8 : 8 + 8 * I;
    }
    if (uplo != LOWER) {
        for (dim_t k = 0; k < n * n / 2; k++) {
            const double complex kept = L.at[k];

            L.at[k] = L.at[n * n - 1 - k];
            L.at[n * n - 1 - k] = kept;
        }
    }
    return rounded(trial->type, L);
}

static void try_extreme_rows(Trial *trial, dim_t n, unsigned variant)
{
    const FLA_Uplo uplo = all_uplos[variant % 2];
    const double complex *factors = extreme_factors(trial, n, true);
    const Dense T = sparse_triangle(trial, uplo, n);
    const Dense X = zeros(n, sides_for(trial, variant));

    for (dim_t k = 0; k < n * X.n; k++)
        X.at[k] = (double)random_below(&trial->seed, 3) - 1;
    assert_same(
        solved(trial, variant, uplo, scaled_rows(factors, T), scaled_rows(factors, times(T, X))),
        X);
}

static void try_tiny_identity(Trial *trial, dim_t n, unsigned variant)
{
    const double complex tiny = (is_narrow(trial->type) ? 1e-40 : 1e-310) * (n % 2 ? 1 : 1 - 3 * I);
    const Dense A = rounded(trial->type, combined(tiny, identity(n), 0, identity(n)));
    const dim_t sides = solver_of(variant) == TRSV ? 1 : n;

    if (n > 0)
        assert_same(solved(trial, variant, all_uplos[variant % 2], A, (Dense){n, sides, A.at}),
                    (Dense){n, sides, identity(n).at});
}

static void solves_divide_by_an_extreme_diagonal(void **state)
{
    use_machine(state);
    for_each_trial(try_extreme_rows, CASES);
    for_each_trial(try_tiny_identity, CASES);
    use_machine_at_scale(state);
    for_each_large_trial(try_extreme_rows, 2 * CASES, 70);
}

/* Huge rows give subnormal columns, which are right to the last place that there is. */
static void try_extreme_inverse(Trial *trial, dim_t n, unsigned variant)
{
    const FLA_Uplo uplo = all_uplos[variant % 2];
    const double huge = is_narrow(trial->type) ? 0x1p124 : 0x1p1020;
    const double tiny = is_narrow(trial->type) ? 0x1p-140 : 0x1p-1050;
    const Dense T = sparse_triangle(trial, uplo, n);
    const Dense X = combined(huge, inverted(trial, uplo, combined(huge, T, 0, T)), 0, T);
    const Dense infinite = zeros(n, n);

    assert_small(trial->type, combined(1, times(T, X), -1, identity(n)),
                 (double)n * norm(T) * norm(X));
    for (dim_t i = 0; i < n; i++)
        AT(infinite, i, i) = INFINITY;
    assert_same(inverted(trial, uplo, combined(tiny, identity(n), 0, T)), infinite);
}

static void try_extreme_cholesky(Trial *trial, dim_t n, unsigned variant)
{
    const FLA_Uplo uplo = all_uplos[variant % 2];
    const double roots[2][2] = {{0x1p507, 0x1p-530}, {0x1p59, 0x1p-70}};
    const double root = roots[is_narrow(trial->type)][variant / 2 % 2];
    const Dense L = sparse_triangle(trial, LOWER, n);

    for (dim_t i = 0; i < n; i++)
        AT(L, i, i) = 16;

    const Dense factor = combined(root, L, 0, L);
    const Dense adjoint = op(FLA_CONJ_TRANSPOSE, factor);
    const FLA_Obj A = operand(trial, times(factor, adjoint));

    assert_success(CALL_AS(trial->form, FLA_Chol, FLASH_Chol, FLA_Chol_blk_external)(uplo, A));
    assert_same(as_triangle(uplo, NONUNIT, contents(A)), uplo == LOWER ? factor : adjoint);
}

static void inverses_and_factors_take_an_extreme_diagonal(void **state)
{
    use_machine(state);
    for_each_trial(try_extreme_inverse, 2);
    for_each_trial(try_extreme_cholesky, 4);
    use_machine_at_scale(state);
    for_each_large_trial(try_extreme_inverse, 8, 70);
    for_each_large_trial(try_extreme_cholesky, 16, 70);
}

/*
 * Three kinds, whose condition numbers are about 1 / eps or beyond: a constant -0.3 under a unit
 * diagonal, plain random numbers, and a diagonal that dwindles under rows that do not.
 */
static Dense ill_conditioned(Trial *trial, FLA_Uplo uplo, dim_t n)
{
    const dim_t kind = random_below(&trial->seed, 3);
    const Dense A = random_matrix(trial->type, n, n, &trial->seed);

    for (dim_t k = 0; k < n * n; k++) {
        const bool on_diagonal = k % n == k / n;

        if (kind == 0)
            A.at[k] = on_diagonal ? 1 : -0.3;
        else if (kind == 1)
            A.at[k] = on_diagonal ? 1 : A.at[k];
        else if (on_diagonal)
            A.at[k] = k / n == n / 6 || k / n == n / 2 || k / n == n - 2
                          ? cbrt(epsilon_of(trial->type))
                          : 4;
    }
    return rounded(trial->type, as_triangle(uplo, NONUNIT, A));
}

static void try_scaled_rows(Trial *trial, dim_t n, unsigned variant)
{
    const FLA_Uplo uplo = all_uplos[variant % 2];
    const double range = random_below(&trial->seed, 3) == 0 ? 0 : is_narrow(trial->type) ? 20 : 500;
    const Dense factors = zeros(n, 1);

    for (dim_t i = 0; i < n; i++)
        factors.at[i] = exp2(range * random_signed(&trial->seed));

    const Dense T = rounded(
        trial->type, scaled_rows(factors.at, fit_for(variant, ill_conditioned(trial, uplo, n))));
    const Dense X = random_matrix(trial->type, n, min(sides_for(trial, variant), 8), &trial->seed);
    const Dense B = rounded(trial->type, times(T, X));

    assert_under("the backward error",
                 componentwise_error(T, solved(trial, variant, uplo, T, B), B),
                 (double)n * epsilon_of(trial->type));
}

static void solves_are_stable_in_each_component(void **state)
{
    use_machine(state);
    for_each_large_trial(try_scaled_rows, 2 * CASES, 12);
    for_each_large_trial(try_scaled_rows, CASES, 61);
    use_machine_at_scale(state);
    for_each_large_trial(try_scaled_rows, 2 * CASES, 12);
    for_each_large_trial(try_scaled_rows, CASES, 131);
}

static void try_ill_conditioned_inverse(Trial *trial, dim_t n, unsigned variant)
{
    const FLA_Uplo uplo = all_uplos[variant % 2];
    const Dense T = ill_conditioned(trial, uplo, n);
    const Dense X = inverted(trial, uplo, T);

    assert_small(trial->type, combined(1, times(T, X), -1, identity(n)),
                 (double)n * norm(T) * norm(X));
    assert_small(trial->type, combined(1, times(X, T), -1, identity(n)),
                 (double)n * norm(T) * norm(X));
}

static void inverses_have_small_residuals_on_both_sides(void **state)
{
    use_machine(state);
    for_each_large_trial(try_ill_conditioned_inverse, 24, 61);
    use_machine_at_scale(state);
    for_each_large_trial(try_ill_conditioned_inverse, 12, 131);
}

/* Du Croz and Higham's kind: the inverse of a power is far smaller than the terms that make it. */
static void try_inverse_of_power(Trial *trial, dim_t n, unsigned variant)
{
    const FLA_Uplo uplo = all_uplos[variant % 2];
    const Dense root =
        combined(1, identity(n), 0.5,
                 as_triangle(uplo, NONUNIT, random_matrix(trial->type, n, n, &trial->seed)));
    Dense T = times(times(root, root), root);

    for (int squarings = is_narrow(trial->type) ? 1 : 3; squarings > 0; squarings--)
        T = rounded(trial->type, times(T, T));

    const Dense X = inverted(trial, uplo, T);

    assert_small(trial->type, combined(1, times(X, T), -1, identity(n)),
                 (double)n * norm(T) * norm(X));
}

static void inverses_keep_the_left_residual_small_whatever_the_matrix(void **state)
{
    use_machine(state);
    for_each_large_trial(try_inverse_of_power, 64, 20);
    use_machine_at_scale(state);
    for_each_large_trial(try_inverse_of_power, 256, 8);
    for_each_large_trial(try_inverse_of_power, 64, 20);
    for_each_large_trial(try_inverse_of_power, 64, 40);
}

/* The inverse of this triangle grows as 1.3^n, and a method that forms any of it shows that. */
static void try_constant_triangle(Trial *trial, dim_t n, unsigned variant)
{
    const dim_t order = is_narrow(trial->type) ? min(n, 256) : n;
    const Dense T = identity(order);
    const Dense ones = zeros(order, variant % 2 ? 1 : 2);

    for (dim_t k = 0; k < order * order; k++)
        T.at[k] = k % order > k / order ? (is_narrow(trial->type) ? -0.3F : -0.3) : T.at[k];
    for (dim_t k = 0; k < order * ones.n; k++)
        ones.at[k] = 1;

    const Dense B = rounded(trial->type, times(T, ones));
    const FLA_Obj X = operand(trial, B);

    assert_success(CALL_AS(trial->form, FLA_Trsm, FLASH_Trsm, FLA_Trsm_external)(
        FLA_LEFT, LOWER, FLA_NO_TRANSPOSE, FLA_UNIT_DIAG, FLA_ONE, operand(trial, T), X));
    assert_under("the backward error", componentwise_error(T, contents(X), B),
                 30 * epsilon_of(trial->type));
}

static void a_growing_inverse_costs_a_solve_only_ulps(void **state)
{
    use_machine_at_scale(state);
    for_each_form(try_constant_triangle, 2, 256);
    for_each_large_trial(try_constant_triangle, 8, 1024);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_MACHINE(solves_divide_by_an_extreme_diagonal, one_test_device),
        ON_REAL_MACHINES(solves_divide_by_an_extreme_diagonal),
        ON_MACHINE(solves_divide_by_an_extreme_diagonal, the_cpu_without_blocks),
        ON_REAL_MACHINES(inverses_and_factors_take_an_extreme_diagonal),
        ON_MACHINE(inverses_and_factors_take_an_extreme_diagonal, the_cpu_without_blocks),
        ON_REAL_MACHINES(solves_are_stable_in_each_component),
        ON_REAL_MACHINES(inverses_have_small_residuals_on_both_sides),
        ON_REAL_MACHINES(inverses_keep_the_left_residual_small_whatever_the_matrix),
        ON_REAL_MACHINES(a_growing_inverse_costs_a_solve_only_ulps),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
