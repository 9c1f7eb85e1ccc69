/* The eigensolver keeps the digits of small values in graded matrices, and beside penalties. */
#include <math.h>

#include "methods.h"
#include "support/eigenproblems.h"
#include "support/machines.h"

static double twelve_decades(dim_t i)
{
    return ldexp(1, -(int)i / 2) * (i % 2 ? 0.75 : 1);
}

/* A value of zero is measured against the next. */
static void assert_right_or_not_converged(Pencil pencil, Solution solution)
{
    for (dim_t j = 0; j < solution.result->pairs && solution.status == FLA_SUCCESS; j++) {
        const double right = creal(pencil.values.at[j]);
        const double size = right != 0 ? fabs(right) : creal(pencil.values.at[j + 1]);

        assert_under("the relative error", fabs(solution.result->values[j] - right) / size,
                     sqrt(epsilon_of(pencil.type)));
    }
    FLA_Lobpcg_result_free(solution.result);
}

/* A test against the norm of A would pass any vector here. A run must be right or not converge. */
TEST_EACH_METHOD(small_values_of_a_graded_matrix_are_right_or_not_converged)
{
    const Pencil pencil = diagonal_pencil(type, 80, twelve_decades);

    options.max_iterations = 60;

    const Solution solution = solve_pencil(pencil, 3, options, false);

    if (options.preconditioner != FLA_PRECONDITIONER_NONE && epsilon_of(type) < 1e-10)
        assert_success(solution.status);
    assert_right_or_not_converged(pencil, solution);
}

/* A line whose ends are held by a huge penalty, beside a node that nothing uses. */
static Pencil held_line(FLA_Datatype type, dim_t n)
{
    const Pencil pencil = line_laplacian(type, n);
    const Pencil inner = line_laplacian(type, n - 3);

    AT(pencil.A, 0, 0) = AT(pencil.A, 0, 1) = AT(pencil.A, 1, 0) = pencil.values.at[0] = 0;
    AT(pencil.A, 1, 1) = AT(pencil.A, n - 1, n - 1) = epsilon_of(type) > 1e-10 ? 0x1p36 : 0x1p66;
    for (dim_t j = 0; j < n - 3; j++)
        pencil.values.at[j + 1] = inner.values.at[j];
    return pencil;
}

TEST_EACH_METHOD(a_penalty_does_not_raise_the_floor)
{
    const Pencil singular = held_line(type, 40);
    const Pencil indefinite = transformed(singular, 1, -0.25);
    const bool has_factor = options.preconditioner == FLA_PRECONDITIONER_AUTO ||
                            options.preconditioner == FLA_PRECONDITIONER_CHOLESKY;

    options.max_iterations = 60;
    for (int k = 0; k < 2; k++) {
        const Solution solution = solve_pencil(k ? singular : indefinite, 3, options, false);

        assert_true(solution.status == FLA_SUCCESS || !has_factor);
        assert_right_or_not_converged(k ? singular : indefinite, solution);
    }
    if (options.preconditioner == FLA_PRECONDITIONER_NONE)
        assert_right_or_not_converged(singular, solve_pencil(singular, 3, options, true));
}

/* The eigenvalues below x, by the signs of the pivots of a tridiagonal A - x B. */
static dim_t count_below(Pencil pencil, double x)
{
    const Dense M = combined(1, pencil.A, -x, pencil.B.m ? pencil.B : identity(pencil.A.m));
    double pivot = 1;
    dim_t count = 0;

    for (dim_t i = 0; i < M.m; i++) {
        pivot = creal(AT(M, i, i)) - (i > 0 ? pow(cabs(AT(M, i, i - 1)), 2) / pivot : 0);
        count += pivot < 0;
    }
    return count;
}

/* Each value must be right for its own size, whatever the norm of the tridiagonal matrices. */
static void assert_keeps_digits(Pencil pencil, dim_t k, Options options, bool calls_back)
{
    const Pencil given = options.largest ? transformed(pencil, -1, 0) : pencil;
    const Solution solution = solve_pencil(given, k, options, calls_back);

    assert_success(solution.status);
    for (dim_t j = 0; j < k; j++) {
        const double value = solution.result->values[j] * (options.largest ? -1 : 1);
        const double error = default_tolerance(pencil.type) * fabs(value);

        if (count_below(pencil, value - error) > j || count_below(pencil, value + error) <= j)
            fail_msg("value %lu of %lu is not %.17g, in type %d", j, k, value, pencil.type);
    }
    FLA_Lobpcg_result_free(solution.result);
}

static Pencil with_penalties(Pencil pencil, dim_t spacing, double penalty)
{
    for (dim_t i = 3; i < pencil.A.m; i += spacing)
        AT(pencil.A, i, i) = penalty;
    pencil.A = rounded(pencil.type, pencil.A);
    return pencil;
}

static Pencil with_light_nodes(Pencil pencil, double mass)
{
    pencil.B = identity(pencil.A.m);
    for (dim_t i = 1; i < pencil.A.m; i += 2)
        AT(pencil.B, i, i) = mass;
    pencil.B = rounded(pencil.type, pencil.B);
    return pencil;
}

static void a_dense_solve_misses_no_value_beside_a_penalty(void **state)
{
    const Options options = {.max_iterations = 100};

    start_on(state);
    assert_keeps_digits(with_penalties(line_laplacian(FLA_DOUBLE, 45), 5, 1e18), 8, options, false);
    assert_keeps_digits(with_penalties(line_laplacian(FLA_DOUBLE, 49), 7, 1e20), 8, options, false);
    forget_matrices();
}

static void the_errors_of_a_dense_solve_are_no_floor(void **state)
{
    start_on(state);
    for (int digits = 6; digits <= 9; digits++) {
        const Pencil pencil = with_light_nodes(line_laplacian(FLA_DOUBLE, 48), pow(10, -digits));
        const Solution solution = solve_pencil(pencil, 8, (Options){0}, false);

        for (dim_t j = 0; j < 8; j++)
            assert_int_equal(solution.result->convergence[j], FLA_PAIR_CONVERGED);
        FLA_Lobpcg_result_free(solution.result);
    }
    forget_matrices();
}

static void small_badly_scaled_problems_keep_their_digits(void **state)
{
    const dim_t n = 30;

    start_on(state);
    for (size_t t = 0; t < COUNT(all_types); t++) {
        const FLA_Datatype type = all_types[t];
        const double penalty = epsilon_of(type) > 1e-10 ? 1e14 : 1e30;
        const Pencil pencils[] = {
            with_penalties(line_laplacian(type, n), 5, penalty),
            with_penalties(string_of_elements(type, n), 5, penalty),
            with_penalties(transformed(line_laplacian(type, n), 1, -0.875), 5, penalty),
            with_light_nodes(line_laplacian(type, n), 1e-10)};

        for (size_t p = 0; p < COUNT(pencils); p++) {
            describe_case("type %d, pencil %zu", type, p);
            assert_keeps_digits(pencils[p], 8, (Options){.max_iterations = 50}, false);
            assert_keeps_digits(pencils[p], 8, (Options){.max_iterations = 50}, true);
            assert_keeps_digits(pencils[p], n, (Options){.max_iterations = 50}, false);
            assert_keeps_digits(pencils[p], 8, (Options){.max_iterations = 50, .largest = TRUE},
                                false);
        }
        forget_matrices();
    }
}

/* At this size LAPACK's answer is kept, provided that later iterations can refine it. */
static void a_rough_dense_solve_is_refined(void **state)
{
    const Pencil pencil = with_light_nodes(line_laplacian(FLA_DOUBLE, 210), 1e-8);

    start_on(state);
    assert_keeps_digits(pencil, 36, (Options){.max_iterations = 100}, false);
    forget_matrices();
}

/* There are fewer heavy nodes than vectors in the basis, so it must hold some huge Ritz values. */
static void an_iteration_keeps_its_digits_beside_light_nodes(void **state)
{
    start_on(state);
    assert_keeps_digits(with_light_nodes(line_laplacian(FLA_DOUBLE, 50), 1e-14), 8,
                        (Options){.max_iterations = 100}, false);
    forget_matrices();
}

static void a_callback_reaches_the_floor_on_its_null_vectors(void **state)
{
    start_on(state);
    for (size_t t = 0; t < COUNT(all_types); t++) {
        const Pencil sparse = diagonal_pencil(all_types[t], 60, rank_three);
        const Pencil full = reflected(sparse);

        for (unsigned long seed = 0; seed < 16; seed++) {
            const FLA_Bool largest = seed % 2 == 1;
            const Options options = {.largest = largest, .max_iterations = 100, .seed = seed};
            const double share = default_tolerance(all_types[t]);

            assert_found(sparse, solve_pencil(sparse, 5, options, true), largest, share);
            assert_found(full, solve_pencil(full, 5, options, true), largest, share);
        }
        forget_matrices();
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_EVERY_SPACE(small_values_of_a_graded_matrix_are_right_or_not_converged),
        IN_EVERY_SPACE(a_penalty_does_not_raise_the_floor),
        IN_EVERY_SPACE(a_dense_solve_misses_no_value_beside_a_penalty),
        IN_EVERY_SPACE(the_errors_of_a_dense_solve_are_no_floor),
        IN_EVERY_SPACE(small_badly_scaled_problems_keep_their_digits),
        IN_EVERY_SPACE(a_rough_dense_solve_is_refined),
        IN_EVERY_SPACE(an_iteration_keeps_its_digits_beside_light_nodes),
        IN_EVERY_SPACE(a_callback_reaches_the_floor_on_its_null_vectors),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
