#include <math.h>

#include "support/kernel_matrices.h"
#include "support/machines.h"
#include "support/operands.h"
#include "support/shortage.h"

#define UPPER FLA_UPPER_TRIANGULAR

static FLA_Error chol_qr(const Trial *trial, FLA_Obj A, FLA_Obj R)
{
    return CALL_AS(trial->form, FLA_Chol_QR, FLASH_Chol_QR, FLA_Chol_QR)(A, R);
}

static bool is_single_type(FLA_Datatype type)
{
    return epsilon_of(type) > 1e-10;
}

static Dense column_of(Dense A, dim_t j)
{
    return (Dense){A.m, 1, &AT(A, 0, j)};
}

/* Column by column, so that a small one cannot hide behind a large one. */
static void assert_product(FLA_Datatype type, Dense Q, Dense R, Dense A)
{
    const Dense error = combined(1, times(Q, R), -1, A);

    assert_same(R, as_triangle(UPPER, FLA_NONUNIT_DIAG, R));
    for (dim_t j = 0; j < A.n; j++)
        assert_small(type, column_of(error, j), sqrt((double)A.n) * norm(column_of(A, j)));
}

static void assert_orthonormal(FLA_Datatype type, Dense Q, Dense R)
{
    assert_small(type, combined(1, times(op(FLA_CONJ_TRANSPOSE, Q), Q), -1, identity(Q.n)),
                 (double)Q.n);
    for (dim_t j = 0; j < R.n; j++)
        assert_true(creal(AT(R, j, j)) > 0 && cimag(AT(R, j, j)) == 0);
}

static void assert_factored(Trial *trial, Dense given, bool in_region)
{
    const FLA_Obj A = operand(trial, given);
    const FLA_Obj R = operand(trial, all_nan(given.n, given.n));

    if (in_region)
        FLASH_Queue_begin();
    assert_success(chol_qr(trial, A, R));
    assert_product(trial->type, contents(A), contents(R), given);
    assert_orthonormal(trial->type, contents(A), contents(R));
    if (in_region)
        assert_success(FLASH_Queue_end());
}

/* Its singular values fall evenly, on a log scale, by about this factor in all. */
static Dense graded_matrix(Trial *trial, dim_t m, dim_t n, double condition)
{
    const Dense V = random_matrix(trial->type, n, n, &trial->seed);

    for (dim_t k = 0; k < n * n; k++)
        V.at[k] *= pow(condition, -(double)(k % n) / (double)n);
    return rounded(trial->type, times(random_matrix(trial->type, m, n, &trial->seed), V));
}

static void try_condition(Trial *trial, dim_t n, unsigned variant)
{
    const double condition = pow(epsilon_of(trial->type), -(double)(1 + trial->seed % 3) / 2);

    assert_factored(trial, graded_matrix(trial, n + 3 * other_size(trial, n) + 2, n, condition),
                    variant % 2);
}

static void try_square(Trial *trial, dim_t n, unsigned variant)
{
    assert_factored(trial, random_matrix(trial->type, n, n, &trial->seed), variant % 2);
}

static void any_condition_gives_orthonormal_columns(void **state)
{
    use_machine(state);
    for_each_trial(try_condition, 2);
    assert_machine_was_used(state);
}

static void try_tall(Trial *trial, dim_t m, unsigned variant)
{
    assert_factored(trial, graded_matrix(trial, m, 24, pow(10, variant)), false);
}

static void tall_and_square_matrices_are_factored(void **state)
{
    use_machine_at_scale(state);
    for_each_large_trial(try_tall, 8, 5000);
    for_each_large_trial(try_square, 4, 100);
}

/* The matrix, its factor, and its first columns, which are the closest to dependent. */
static void try_kernel_matrix(Trial *trial, dim_t n, unsigned variant)
{
    const unsigned kind = variant / COUNT(all_types);
    const Dense G = kernel_matrix(trial->type, kind, n);

    assert_factored(trial, G, false);
    assert_factored(trial, kernel_factor(trial->type, kind, FLA_LOWER_TRIANGULAR, n), false);
    assert_factored(trial, (Dense){n, n / 3, G.at}, false);
}

static void smooth_kernel_matrices_are_factored(void **state)
{
    use_machine(state);
    for_each_large_trial(try_kernel_matrix, KERNEL_KINDS * COUNT(all_types), 25);
    use_machine_at_scale(state);
    for_each_large_trial(try_kernel_matrix, COUNT(all_types), 120);
}

static void try_extreme_columns(Trial *trial, dim_t n, unsigned variant)
{
    const Dense A = graded_matrix(trial, 2 * n + 1, n, variant ? 1e4 : 1);
    const int exponent = is_single_type(trial->type) ? 90 : 960;

    for (dim_t k = 0; k < A.m * A.n; k++)
        A.at[k] *= ldexp(1, exponent * ((int)(k / A.m % 3) - 1));
    assert_factored(trial, A, false);
}

static void columns_whose_squares_are_out_of_range_are_factored(void **state)
{
    use_machine(state);
    for_each_trial(try_extreme_columns, 2);
}

/* Zeros, and a multiple of a column with one element, leave rounding nothing to work with. */
static void try_dependent(Trial *trial, dim_t n, unsigned variant)
{
    if (n < 2)
        return;

    const Dense given = random_matrix(trial->type, 2 * n, n, &trial->seed);

    for (dim_t j = 0; j < n; j++)
        AT(given, 0, j) = j == 0 ? 1 : j == n / 2 ? 3 * variant : 0;
    for (dim_t i = 1; i < given.m; i++)
        AT(given, i, 0) = AT(given, i, n / 2) = 0;

    const FLA_Obj A = operand(trial, given);
    const FLA_Obj R = operand(trial, all_nan(n, n));

    assert_status(chol_qr(trial, A, R), n / 2);
    assert_product(trial->type, contents(A), contents(R), given);
}

static void try_repeated(Trial *trial, dim_t n, unsigned variant)
{
    const Dense A = random_matrix(trial->type, 3 * n + 20, n, &trial->seed);

    for (dim_t i = 0; i < A.m && n > 0; i++)
        AT(A, i, n - 1) = AT(A, i, 0);
    assert_factored(trial, A, variant % 2);
}

static void a_dependent_column_is_completed_or_named(void **state)
{
    use_machine(state);
    for_each_trial(try_dependent, 2);
    for_each_trial(try_repeated, 1);
}

static void try_not_finite(Trial *trial, dim_t n, unsigned variant)
{
    if (n == 0)
        return;

    const Dense given = random_matrix(trial->type, n + 1, n, &trial->seed);
    const Dense before = random_matrix(trial->type, n, n, &trial->seed);

    AT(given, n, 0) = variant ? NAN : INFINITY;

    const FLA_Obj A = operand(trial, given);
    const FLA_Obj R = operand(trial, before);

    assert_refused(chol_qr(trial, A, R), FLA_NOT_FINITE, "column 0 of A");
    assert_same(contents(A), given);
    assert_same(contents(R), before);
}

static void bad_input_is_refused_untouched(void **state)
{
    use_machine(state);
    for_each_trial(try_not_finite, 2);

    Trial trial = trial_begin(FLA_DOUBLE, FORM_FLAT, 1);
    const FLA_Obj wide = operand(&trial, zeros(2, 3));
    const FLA_Obj R = operand(&trial, zeros(3, 3));

    assert_refused(FLA_Chol_QR(wide, R), FLA_NONCONFORMAL_DIMENSIONS, "wider than tall");
    assert_refused(FLA_Chol_QR(operand(&trial, zeros(4, 2)), R), FLA_NONCONFORMAL_DIMENSIONS, "R");
    assert_refused(FLA_Chol_QR(R, wide), FLA_OBJECT_NOT_SQUARE, "R");
    assert_refused(FLA_Chol_QR(R, R), FLA_OBJECTS_OVERLAP, "share elements");
    trial_end(&trial);
}

static void factor_in_shortage(void *form)
{
    Trial trial = trial_begin(FLA_DOUBLE, *(Form *)form, 1);
    const Dense given = graded_matrix(&trial, 20, 9, 1e6);
    const FLA_Obj A = operand(&trial, given);
    const FLA_Obj R = operand(&trial, all_nan(9, 9));

    restart_with("2", "8", "cpu", NULL);
    capture_messages();
    shortage_begin();

    const FLA_Error status = chol_qr(&trial, A, R);

    shortage_end();
    assert_int_equal(captured_count() > 0, status != FLA_SUCCESS);
    FLA_Error_handler_set(NULL, NULL);
    if (status == FLA_SUCCESS)
        assert_product(trial.type, contents(A), contents(R), given);
    else
        assert_status(status, FLA_OUT_OF_MEMORY);
    trial_end(&trial);
    FLA_Finalize();
}

TEST(every_allocation_may_fail)
{
    assert_true(for_each_failed_allocation(factor_in_shortage, &(Form){FORM_FLAT}) > 0);
    assert_true(for_each_failed_allocation(factor_in_shortage, &(Form){FORM_BLOCKS}) > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_EVERY_MACHINE(any_condition_gives_orthonormal_columns),
        ON_REAL_MACHINES(tall_and_square_matrices_are_factored),
        ON_REAL_MACHINES(smooth_kernel_matrices_are_factored),
        ON_MACHINE(columns_whose_squares_are_out_of_range_are_factored, one_test_device),
        ON_MACHINE(a_dependent_column_is_completed_or_named, the_cpu),
        ON_MACHINE(bad_input_is_refused_untouched, the_cpu),
        cmocka_unit_test(every_allocation_may_fail),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
