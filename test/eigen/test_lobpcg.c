/* The eigensolver on problems of the kinds that break eigensolvers. */
#include <math.h>

#include "support/eigenproblems.h"
#include "support/kernel_matrices.h"
#include "support/machines.h"

typedef FLA_Lobpcg_options Options;

static const FLA_Preconditioner built_in[] = {FLA_PRECONDITIONER_AUTO, FLA_PRECONDITIONER_NONE,
                                              FLA_PRECONDITIONER_JACOBI,
                                              FLA_PRECONDITIONER_CHOLESKY};

static void start_on(void **state)
{
    use_machine_at_scale(state);
    FLASH_Queue_set_num_threads(1);
}

/* Every type with every preconditioner, but for the test device, whose routines are the CPU's. */
static void for_each_method(void **state, void (*body)(FLA_Datatype type, Options options))
{
    static size_t turn;

    start_on(state);
    turn++;
    for (size_t t = 0; t < COUNT(all_types); t++) {
        for (size_t p = 0; p < COUNT(built_in); p++) {
            if (*state == &one_test_device && p != (t + turn) % COUNT(built_in))
                continue;
            describe_case("type %d, preconditioner %d", all_types[t], built_in[p]);
            body(all_types[t], (Options){.preconditioner = built_in[p], .seed = t + p});
            forget_matrices();
        }
    }
}

#define TEST_EACH_METHOD(name)                                                                     \
    static void name##_by(FLA_Datatype type, Options options);                                     \
    static void name(void **state)                                                                 \
    {                                                                                              \
        for_each_method(state, name##_by);                                                         \
    }                                                                                              \
    static void name##_by(FLA_Datatype type, Options options)

static void assert_solves_both_ends(Pencil pencil, dim_t k, Options options)
{
    assert_solves(pencil, k, options);
    options.largest = TRUE;
    assert_solves(pencil, k, options);
}

TEST_EACH_METHOD(both_ends_of_a_spectrum_are_found)
{
    assert_solves_both_ends(line_laplacian(type, 70), 3, options);
    assert_solves_both_ends(string_of_elements(type, 70), 3, options);
}

TEST_EACH_METHOD(a_repeated_value_is_found_as_often_as_it_occurs)
{
    assert_solves_both_ends(grid_laplacian(type, 10), 5, options);
}

static double three_clusters(dim_t i)
{
    return i < 9 ? 1 + (double)(i % 3) + ldexp((double)i, -20) : (double)i;
}

TEST_EACH_METHOD(a_cluster_may_straddle_the_last_pair)
{
    assert_solves(reflected(diagonal_pencil(type, 60, three_clusters)), 4, options);
}

static double crowded_ends(dim_t i)
{
    const double offset = ldexp(1, -1 - (int)i / 3) * (i % 3 ? 1 : 0.75);

    return i % 2 ? 1 + offset : 4 - offset;
}

/* The matrix is full, so that auto starts on the largest values with Jacobi. */
static void a_slow_run_gets_a_factor_with_a_closer_shift(void **state)
{
    start_on(state);

    const Pencil pencil = reflected(diagonal_pencil(FLA_DOUBLE, 80, crowded_ends));

    for (FLA_Bool largest = FALSE; largest <= TRUE; largest++) {
        const Options options = {.largest = largest, .max_iterations = 150};
        const Solution solution = solve_pencil(pencil, 3, options, false);

        assert_int_equal(solution.result->preconditioner, FLA_PRECONDITIONER_CHOLESKY);
        assert_under("the distance", fabs(solution.result->shift - (largest ? 4 : 1)), 0.01);
        assert_found(pencil, solution, largest, 1e-8);
    }
    forget_matrices();
}

TEST_EACH_METHOD(a_tolerance_out_of_reach_ends_at_the_floor)
{
    const Pencil pencil = line_laplacian(type, 100);

    options.tolerance = 1e-17;

    const Solution solution = solve_pencil(pencil, 4, options, false);

    for (dim_t j = 0; j < 4; j++)
        assert_int_equal(solution.result->convergence[j], FLA_PAIR_AT_FLOOR);
    assert_found(pencil, solution, false, 0);
}

TEST_EACH_METHOD(many_pairs_of_a_small_matrix_come_from_a_dense_solve)
{
    for (dim_t n = 1; n <= 6; n++) {
        for (dim_t k = 1; k <= n; k++) {
            assert_solves_both_ends(line_laplacian(type, n), k, options);
            assert_solves(string_of_elements(type, n), k, options);
        }
    }

    const Pencil pencil = line_laplacian(type, 40);
    const Solution solution = solve_pencil(pencil, 20, options, false);

    assert_true(solution.result->is_dense);
    assert_found(pencil, solution, false, default_tolerance(type));
}

static double rank_three(dim_t i)
{
    return i < 3 ? 3 - (double)i : 0;
}

TEST_EACH_METHOD(a_matrix_of_low_rank_is_solved)
{
    const Pencil pencil = diagonal_pencil(type, 100, rank_three);

    assert_solves_both_ends(pencil, 2, options);
    assert_solves_both_ends(pencil, 5, options);
    assert_solves_both_ends(reflected(diagonal_pencil(type, 50, rank_three)), 5, options);
    assert_solves_both_ends(transformed(pencil, 0, 0), 3, options);
    assert_solves_both_ends(transformed(pencil, 0, 1), 3, options);
}

static double minus_counting(dim_t i)
{
    return -1 - (double)i;
}

TEST_EACH_METHOD(single_precision_does_not_diverge_late)
{
    options.largest = TRUE;
    options.tolerance = 1e-8;
    assert_solves(diagonal_pencil(type, 60, minus_counting), 4, options);
}

static void negative_values_do_not_fool_the_stopping_test(void **state)
{
    start_on(state);
    for (unsigned seed = 0; seed < 200; seed++) {
        Pencil pencil = diagonal_pencil(all_types[seed % 4], 60, minus_counting);

        pencil.B = combined(2, identity(60), 0, identity(60));
        pencil.values = combined(0.5, pencil.values, 0, pencil.values);
        assert_solves(
            pencil, 1,
            (Options){.largest = TRUE, .seed = seed, .preconditioner = built_in[seed / 4 % 4]});
        forget_matrices();
    }
}

TEST_EACH_METHOD(indefinite_and_singular_matrices_are_solved)
{
    const Pencil path = line_laplacian(type, 60);

    assert_solves_both_ends(transformed(grid_laplacian(type, 9), 1, -0.75), 6, options);
    assert_solves(transformed(string_of_elements(type, 60), 1, -0.25), 3, options);

    /* Free ends give a null vector. */
    AT(path.A, 0, 0) = AT(path.A, 59, 59) = 1;
    for (dim_t j = 0; j < 60; j++)
        path.values.at[j] = pow(2 * sin((double)j * M_PI / 120), 2);
    assert_solves(path, 3, options);
}

TEST_EACH_METHOD(the_units_of_the_matrices_do_not_matter)
{
    const double scale = ldexp(1, epsilon_of(type) > 1e-10 ? 100 : 900);
    Pencil pencil = string_of_elements(type, 50);

    assert_solves(transformed(pencil, scale, 0), 2, options);
    assert_solves(transformed(pencil, 1 / scale, 0), 2, options);
    pencil.A = combined(scale, pencil.A, 0, pencil.A);
    pencil.B = combined(scale, pencil.B, 0, pencil.B);
    assert_solves(pencil, 2, options);
}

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

        for (FLA_Bool largest = FALSE; largest <= TRUE; largest++) {
            const Options options = {.largest = largest, .max_iterations = 100};
            const double share = default_tolerance(all_types[t]);

            assert_found(sparse, solve_pencil(sparse, 5, options, true), largest, share);
            assert_found(full, solve_pencil(full, 5, options, true), largest, share);
        }
        forget_matrices();
    }
}

/* The largest eigenvalue, by the power method. It is then taken out of A. */
static double deflate_largest(Dense *A)
{
    Dense x = random_matrix(FLA_DOUBLE, A->m, 1, &(uint64_t){3});
    double value = 0;

    for (int step = 0; step < 300; step++) {
        x = times(*A, x);
        value = sqrt(creal(times(op(FLA_CONJ_TRANSPOSE, x), x).at[0]));
        x = combined(1 / value, x, 0, x);
    }
    *A = combined(1, *A, -value, times(x, op(FLA_CONJ_TRANSPOSE, x)));
    return value;
}

/* The smallest values equal the jitter to rounding, and need a factor to be found soon. */
TEST_EACH_METHOD(both_ends_of_a_smooth_kernel_matrix_are_right)
{
    static unsigned kind;
    const dim_t n = 60;
    const Pencil pencil = {
        type, kernel_matrix(type, kind++ / 3 % KERNEL_KINDS, n), {0}, zeros(n, 1)};
    const double jitter = creal(AT(pencil.A, 0, 0)) - 1;
    Dense rest = pencil.A;

    options.max_iterations = 100;

    const Solution smallest = solve_pencil(pencil, 2, options, false);

    if (smallest.result->preconditioner == FLA_PRECONDITIONER_CHOLESKY)
        assert_success(smallest.status);
    for (dim_t j = 0; j < 2 && smallest.status == FLA_SUCCESS; j++)
        assert_under("the error", fabs(smallest.result->values[j] - jitter),
                     4 * epsilon_of(type) * norm(pencil.A));
    FLA_Lobpcg_result_free(smallest.result);

    options.largest = TRUE;
    for (dim_t j = 1; j <= 2; j++)
        pencil.values.at[n - j] = deflate_largest(&rest);
    assert_solves(pencil, 2, options);
}

static double ones_and_an_outlier(dim_t i)
{
    return i == 7 ? 1.0625 : 1;
}

/* A random vector is within this tolerance of being an eigenvector for 1. */
TEST_EACH_METHOD(a_lone_value_beside_a_large_eigenspace_is_found)
{
    const Pencil pencil = diagonal_pencil(type, 200, ones_and_an_outlier);

    options.largest = TRUE;
    options.tolerance = 0.02;
    assert_found(pencil, solve_pencil(pencil, 1, options, false), true, options.tolerance);
}

static void assert_solves_from(Pencil pencil, Dense start, Options options)
{
    Trial trial = trial_begin(pencil.type, FORM_BLOCKS, start.n);

    options.start = operand(&trial, start);
    assert_solves(pencil, 3, options);
    assert_same(contents(options.start), start);
    free_operands(&trial);
}

TEST_EACH_METHOD(a_poor_start_does_no_harm)
{
    const Pencil pencil = transformed(diagonal_pencil(type, 80, minus_counting), -1, 0);
    const Dense repeated = zeros(80, 3);
    const Dense wrong_vectors = zeros(80, 3);

    for (dim_t k = 0; k < repeated.m * repeated.n; k++)
        repeated.at[k] = 1;
    AT(wrong_vectors, 0, 0) = AT(wrong_vectors, 2, 1) = AT(wrong_vectors, 3, 2) = 1;
    assert_solves_from(pencil, repeated, options);
    assert_solves_from(pencil, wrong_vectors, options);
    assert_solves_from(pencil, zeros(80, 3), options);
    assert_solves_from(pencil, random_matrix(type, 80, 1, &(uint64_t){1}), options);
    assert_solves_from(pencil, random_matrix(type, 80, 9, &(uint64_t){1}), options);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_EVERY_SPACE(both_ends_of_a_spectrum_are_found),
        IN_EVERY_SPACE(a_repeated_value_is_found_as_often_as_it_occurs),
        IN_EVERY_SPACE(a_cluster_may_straddle_the_last_pair),
        IN_EVERY_SPACE(a_slow_run_gets_a_factor_with_a_closer_shift),
        IN_EVERY_SPACE(a_tolerance_out_of_reach_ends_at_the_floor),
        IN_EVERY_SPACE(many_pairs_of_a_small_matrix_come_from_a_dense_solve),
        IN_EVERY_SPACE(a_matrix_of_low_rank_is_solved),
        IN_EVERY_SPACE(single_precision_does_not_diverge_late),
        IN_EVERY_SPACE(negative_values_do_not_fool_the_stopping_test),
        IN_EVERY_SPACE(indefinite_and_singular_matrices_are_solved),
        IN_EVERY_SPACE(the_units_of_the_matrices_do_not_matter),
        IN_EVERY_SPACE(small_values_of_a_graded_matrix_are_right_or_not_converged),
        IN_EVERY_SPACE(a_penalty_does_not_raise_the_floor),
        IN_EVERY_SPACE(a_dense_solve_misses_no_value_beside_a_penalty),
        IN_EVERY_SPACE(the_errors_of_a_dense_solve_are_no_floor),
        IN_EVERY_SPACE(small_badly_scaled_problems_keep_their_digits),
        IN_EVERY_SPACE(a_rough_dense_solve_is_refined),
        IN_EVERY_SPACE(an_iteration_keeps_its_digits_beside_light_nodes),
        IN_EVERY_SPACE(a_callback_reaches_the_floor_on_its_null_vectors),
        IN_EVERY_SPACE(both_ends_of_a_smooth_kernel_matrix_are_right),
        IN_EVERY_SPACE(a_lone_value_beside_a_large_eigenspace_is_found),
        IN_EVERY_SPACE(a_poor_start_does_no_harm),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
