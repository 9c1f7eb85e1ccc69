/* The eigensolver must not take a slow run for one at the rounding floor. */
#include <math.h>

#include "methods.h"
#include "support/eigenproblems.h"
#include "support/machines.h"

/* The tridiagonal (-1, 2, -1) in float, times the sign that the context points to. */
static FLA_Error apply_line(FLA_Obj X, FLA_Obj Y, void *sign)
{
    const dim_t n = FLA_Obj_length(X);

    for (dim_t j = 0; j < FLA_Obj_width(X); j++) {
        const float *x = FLA_FLOAT_PTR(X) + j * FLA_Obj_col_stride(X);
        float *y = FLA_FLOAT_PTR(Y) + j * FLA_Obj_col_stride(Y);

        for (dim_t i = 0; i < n; i++)
            y[i] =
                *(float *)sign * (2 * x[i] - (i > 0 ? x[i - 1] : 0) - (i + 1 < n ? x[i + 1] : 0));
    }
    return FLA_SUCCESS;
}

/* Returns the status. If it is success, value j must be `sign` times that of the line's mode j. */
static FLA_Error solve_line(FLA_Operator A, dim_t n, dim_t k, double sign, dim_t max_iterations)
{
    const Options options = {.largest = sign < 0, .max_iterations = max_iterations, .seed = 1};
    Trial trial = trial_begin(FLA_FLOAT, FORM_FLAT, 1);
    const FLA_Obj lambda = operand(&trial, all_nan(k, 1));
    const FLA_Error status = FLA_Lobpcg(A, &options, lambda, operand(&trial, all_nan(n, k)), NULL);

    for (dim_t j = 0; j < k && status == FLA_SUCCESS; j++) {
        const double right = sign * pow(2 * sin((double)(j + 1) * M_PI / (double)(2 * n + 2)), 2);

        assert_under("the relative error", fabs(creal(contents(lambda).at[j]) / right - 1), 0.02);
    }
    trial_end(&trial);
    return status;
}

/* The residuals are near rounding after 2000 iterations, while the values are far too large. */
TEST(a_slow_run_is_not_at_the_floor)
{
    restart_with("1", NULL, "cpu", NULL);
    assert_status(solve_line((FLA_Operator){NULL, apply_line, &(float){1}}, 10000, 2, 1, 3000),
                  FLA_NOT_CONVERGED);
    assert_success(solve_line((FLA_Operator){NULL, apply_line, &(float){-1}}, 2000, 1, -1, 0));
}

/* Solves for one pair of `factor` times A, in float. */
static Solution solve_multiple(double factor, Dense A, Options options)
{
    const Pencil pencil = {FLA_FLOAT, rounded(FLA_FLOAT, combined(factor, A, 0, A)), {0}, {0}};

    return solve_pencil(pencil, 1, options, false);
}

/* With these seeds, a run on the square of the line's Laplacian rests near the second value. */
TEST(a_plateau_is_not_the_floor)
{
    restart_with("1", NULL, "cpu", NULL);
    for (unsigned long seed = 1; seed <= 2; seed++) {
        const dim_t n = 100 + 50 * seed;
        const Pencil line = line_laplacian(FLA_FLOAT, n);
        const Options options = {.largest = seed == 2,
                                 .preconditioner = FLA_PRECONDITIONER_JACOBI,
                                 .max_iterations = 2000,
                                 .seed = seed};
        const Solution solution =
            solve_multiple(options.largest ? -1 : 1, times(line.A, line.A), options);
        const double right = pow(creal(line.values.at[0]), 2);

        if (solution.status == FLA_SUCCESS)
            assert_under("the relative error", fabs(fabs(solution.result->values[0]) / right - 1),
                         0.05);
        FLA_Lobpcg_result_free(solution.result);
        forget_matrices();
    }
}

/* The inverse of A + 1e-4 I is a good preconditioner for the square of the line's Laplacian. */
static void assert_preconditioned_beam_fails(dim_t n, unsigned long first_seed, unsigned long seeds)
{
    const Pencil line = line_laplacian(FLA_FLOAT, n);
    const Dense square = times(line.A, line.A);
    Trial trial = trial_begin(FLA_DOUBLE, FORM_FLAT, 1);
    const FLA_Obj inverse = operand(&trial, identity(n));
    const FLA_Obj L = operand(&trial, combined(1, square, 1e-4, identity(n)));

    assert_success(FLA_Chol(FLA_LOWER_TRIANGULAR, L));
    assert_success(FLA_Chol_solve(FLA_LOWER_TRIANGULAR, L, inverse, inverse));

    Dense T = contents(inverse);

    for (unsigned long seed = first_seed; seed < first_seed + seeds; seed++) {
        const Options options = {.precondition = apply_dense,
                                 .precondition_context = &T,
                                 .max_iterations = 100,
                                 .seed = seed};
        const Solution solution = solve_multiple(1, square, options);

        describe_case("seed %lu", seed);
        assert_status(solution.status, FLA_NOT_CONVERGED);
        FLA_Lobpcg_result_free(solution.result);
    }
    trial_end(&trial);
}

/*
 * The lowest value, 2.5e-8, is no larger than its rounding error, and has no gap above it. The
 * preconditioner reaches it in fewer iterations than a run without one could.
 */
TEST(a_quick_run_does_not_prove_a_gap)
{
    restart_with("1", NULL, "cpu", NULL);
    assert_preconditioned_beam_fails(250, 0, 3);
}

/* The lowest value is 3.8e-9. Rounding makes its Ritz value drift smoothly, and change sign. */
TEST(a_value_that_drifts_through_zero_is_not_zero)
{
    restart_with("1", NULL, "cpu", NULL);
    assert_preconditioned_beam_fails(400, 1, 1);
}

/* D^T D, where D takes second differences, at the two ends too unless they are free. */
static Dense beam(dim_t n, bool is_free)
{
    static const double stencil[] = {1, -2, 1};
    const Dense A = zeros(n, n);

    for (dim_t row = is_free; row < n - is_free; row++) {
        for (dim_t i = row > 0 ? row - 1 : 0; i <= row + 1 && i < n; i++) {
            for (dim_t j = row > 0 ? row - 1 : 0; j <= row + 1 && j < n; j++)
                AT(A, i, j) += stencil[i + 1 - row] * stencil[j + 1 - row];
        }
    }
    return A;
}

/* The values are 9.4e-7 for the shortest beam, and 4.0e-10 for the longest, which has no gap. */
static void a_factor_gives_no_rounding_error_as_a_value(void **state)
{
    start_on(state);
    for (dim_t n = 100; n <= 700; n += 200) {
        const Solution solution = solve_multiple(1, beam(n, false), (Options){0});

        describe_case("order %lu", n);
        if (n == 100) {
            assert_success(solution.status);
            assert_under("the relative error", fabs(solution.result->values[0] / 9.359e-7 - 1),
                         0.05);
        } else {
            assert_status(solution.status, FLA_NOT_CONVERGED);
            assert_under("the iterations", (double)solution.result->iterations, 1000);
        }
        FLA_Lobpcg_result_free(solution.result);
        forget_matrices();
    }
}

/* The two zeros of a free beam fill the block. The next value is 7e-5, or 1e-5 with the masses. */
static void a_null_space_that_fills_the_block_converges(void **state)
{
    const dim_t n = 40;

    start_on(state);
    for (size_t k = 0; k < 2 * COUNT(all_types); k++) {
        const FLA_Datatype type = all_types[k / 2];
        const Dense B = combined(6, identity(n), -1, line_laplacian(type, n).A);
        const Dense A = rounded(type, combined(0.37, beam(n, true), 0, B));
        const Solution solution =
            solve_pencil((Pencil){type, A, k % 2 ? B : (Dense){0}, {0}}, 1, (Options){0}, false);

        describe_case("type %d, masses %zu", type, k % 2);
        assert_success(solution.status);
        assert_under("the value", fabs(solution.result->values[0]), 4 * epsilon_of(type));
        assert_under("the iterations", (double)solution.result->iterations, 40);
        FLA_Lobpcg_result_free(solution.result);
        forget_matrices();
    }
}

/* The value creeps towards zero for as long as the run lasts. The next one is 1e-6. */
TEST(a_slow_run_finds_the_zero_of_a_free_body)
{
    const dim_t n = 1000;
    const Dense A = line_laplacian(FLA_FLOAT, n).A;

    restart_with("1", NULL, "cpu", NULL);
    AT(A, 0, 0) = AT(A, n - 1, n - 1) = 1;

    const Solution solution = solve_multiple(
        0.1, A,
        (Options){.preconditioner = FLA_PRECONDITIONER_NONE, .max_iterations = 4000, .seed = 1});

    assert_success(solution.status);
    assert_under("the value", fabs(solution.result->values[0]), 1e-9);
    FLA_Lobpcg_result_free(solution.result);
    forget_matrices();
}

/* In float, the factor of so long a line is far from exact. */
static void a_slow_run_with_a_factor_is_not_at_the_floor(void **state)
{
    const int n = 100000;

    start_on(state);

    int *starts = calloc(4 * (size_t)n + 1, sizeof *starts);
    float *values = calloc(3 * (size_t)n, sizeof *values);
    FLA_Operator A = {0};

    assert_non_null(starts);
    assert_non_null(values);
    for (int i = 0, count = 0; i < n; starts[++i] = count) {
        for (int j = i > 0 ? i - 1 : 0; j <= i + 1 && j < n; j++) {
            starts[n + 1 + count] = j;
            values[count++] = i == j ? 2 : -1;
        }
    }
    assert_success(FLA_Sparse_create_from_csr(FLA_FLOAT, (dim_t)n, (dim_t)n, starts, starts + n + 1,
                                              values, &A.matrix));
    assert_success(solve_line(A, (dim_t)n, 1, 1, 0));
    FLA_Sparse_free(&A.matrix);
    free(starts);
    free(values);
}

/* The penalties slow the run so much that its residual stands still far above rounding. */
TEST(a_stagnant_run_is_not_at_the_floor)
{
    const Options options = {.preconditioner = FLA_PRECONDITIONER_NONE, .max_iterations = 1500};

    restart_with("1", NULL, "cpu", NULL);
    for (int digits = 3; digits <= 8; digits++) {
        const Pencil pencil = line_laplacian(FLA_FLOAT, 400);
        const double right[] = {pow(2 * sin(M_PI / 798), 2), pow(2 * sin(M_PI / 399), 2)};

        AT(pencil.A, 0, 0) = AT(pencil.A, 399, 399) = pow(10, digits);

        const Solution solution = solve_pencil(pencil, 2, options, false);

        describe_case("a penalty of 1e%d", digits);
        if (solution.status == FLA_NOT_CONVERGED)
            FLA_Lobpcg_result_free(solution.result);
        else
            assert_values(solution, 2, right, 1e-3);
        forget_matrices();
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_plateau_is_not_the_floor),
        cmocka_unit_test(a_quick_run_does_not_prove_a_gap),
        cmocka_unit_test(a_value_that_drifts_through_zero_is_not_zero),
        ON_MACHINE(a_factor_gives_no_rounding_error_as_a_value, the_cpu),
        IN_EVERY_SPACE(a_null_space_that_fills_the_block_converges),
        cmocka_unit_test(a_slow_run_finds_the_zero_of_a_free_body),
        cmocka_unit_test(a_slow_run_is_not_at_the_floor),
        IN_EVERY_SPACE(a_slow_run_with_a_factor_is_not_at_the_floor),
        cmocka_unit_test(a_stagnant_run_is_not_at_the_floor),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
