/* The eigensolver on spectra and starts of the kinds that break eigensolvers. */
#include <math.h>

#include "methods.h"
#include "support/eigenproblems.h"
#include "support/kernel_matrices.h"
#include "support/machines.h"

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

/* Only a run without a factor may end short of them. Returns the iterations of a run with one. */
static dim_t find_jitter(Pencil pencil, Options options)
{
    const double jitter = creal(AT(pencil.A, 0, 0)) - 1;
    const Solution smallest = solve_pencil(pencil, 2, options, false);
    const bool has_factor = smallest.result->preconditioner == FLA_PRECONDITIONER_CHOLESKY;
    const dim_t iterations = has_factor ? smallest.result->iterations : 0;

    if (has_factor)
        assert_success(smallest.status);
    for (dim_t j = 0; j < 2 && smallest.status == FLA_SUCCESS; j++)
        assert_under("the error", fabs(smallest.result->values[j] - jitter),
                     4 * epsilon_of(pencil.type) * norm(pencil.A));
    FLA_Lobpcg_result_free(smallest.result);
    return iterations;
}

/*
 * The smallest values equal the jitter to rounding, and need a factor to be found soon. Rounding
 * then decides when a run ends, and one start in several hundred takes over 100 iterations.
 */
TEST_EACH_METHOD(both_ends_of_a_smooth_kernel_matrix_are_right)
{
    static unsigned kind;
    const dim_t n = 60;
    const Pencil pencil = {
        type, kernel_matrix(type, kind++ / 3 % KERNEL_KINDS, n), {0}, zeros(n, 1)};
    const bool wants_factor = options.preconditioner == FLA_PRECONDITIONER_AUTO ||
                              options.preconditioner == FLA_PRECONDITIONER_CHOLESKY;
    Options start = options;
    Dense rest = pencil.A;
    int slow_starts = 0;

    start.max_iterations = wants_factor ? 0 : 100;
    for (int k = 0; k < (wants_factor ? 3 : 1); k++, start.seed++)
        slow_starts += find_jitter(pencil, start) > 100;
    assert_in_range(slow_starts, 0, 1);

    options.max_iterations = 100;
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
        IN_EVERY_SPACE(both_ends_of_a_smooth_kernel_matrix_are_right),
        IN_EVERY_SPACE(a_lone_value_beside_a_large_eigenspace_is_found),
        IN_EVERY_SPACE(a_poor_start_does_no_harm),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
