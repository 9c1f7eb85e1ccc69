/* The eigensolver's interface: callbacks, limits and results. */
#include <math.h>

#include "calls.h"
#include "support/eigenproblems.h"
#include "support/machines.h"

static Dense inverse_of_line(FLA_Datatype type, dim_t n)
{
    Trial trial = trial_begin(type, FORM_FLAT, 1);
    const FLA_Obj A = operand(&trial, line_laplacian(type, n).A);

    assert_success(FLA_SPDinv(FLA_LOWER_TRIANGULAR, A));

    const Dense inverse = as_hermitian(FLA_LOWER_TRIANGULAR, contents(A));

    free_operands(&trial);
    return inverse;
}

TEST(every_operator_may_be_a_callback)
{
    for (size_t t = 0; t < COUNT(all_types); t++) {
        Pencil pencil = string_of_elements(all_types[t], 60);
        Dense inverse = inverse_of_line(pencil.type, 60);
        Options options = {.B = {NULL, apply_dense, &pencil.B}};
        const Solution plain = solve_pencil(pencil, 3, options, true);

        options.precondition = apply_dense;
        options.precondition_context = &inverse;

        const Solution helped = solve_pencil(pencil, 3, options, true);

        assert_int_equal(plain.result->preconditioner, FLA_PRECONDITIONER_NONE);
        assert_int_equal(helped.result->preconditioner, FLA_PRECONDITIONER_CALLBACK);
        assert_true(2 * helped.result->iterations < plain.result->iterations);
        assert_found(pencil, plain, false, default_tolerance(pencil.type));
        assert_found(pencil, helped, false, default_tolerance(pencil.type));
        forget_matrices();
    }
}

/* The banded and the dense factor are applied by the library's solves, wherever those run. */
static void auto_takes_cholesky_where_it_can(void **state)
{
    use_machine(state);

    const Pencil pencils[] = {grid_laplacian(FLA_DOUBLE, 8),
                              reflected(line_laplacian(FLA_DOUBLE_COMPLEX, 40))};

    for (size_t k = 0; k < COUNT(pencils); k++) {
        const Solution solution = solve_pencil(pencils[k], 3, (Options){0}, false);

        assert_int_equal(solution.result->preconditioner, FLA_PRECONDITIONER_CHOLESKY);
        assert_in_range(solution.result->iterations, 1, 20);
        assert_found(pencils[k], solution, false, 1e-8);
    }
    forget_matrices();
}

typedef struct Watcher {
    dim_t calls, last;
} Watcher;

static FLA_Bool watch(const FLA_Lobpcg_result *so_far, void *context)
{
    Watcher *watcher = context;

    assert_int_equal(so_far->iterations, watcher->calls++);
    assert_true(so_far->history[so_far->iterations * so_far->pairs] == so_far->residuals[0]);
    return so_far->iterations < watcher->last;
}

TEST(a_run_that_is_cut_short_says_so_and_gives_its_best)
{
    const Pencil pencil = line_laplacian(FLA_DOUBLE, 100);
    const Options plain = {.preconditioner = FLA_PRECONDITIONER_NONE};
    Watcher watcher = {.last = 5};
    Options options[] = {plain, plain};

    options[0].max_iterations = 5;
    options[1].monitor = watch;
    options[1].monitor_context = &watcher;
    capture_messages();
    for (int k = 0; k < 2; k++) {
        const Solution solution = solve_pencil(pencil, 2, options[k], false);

        assert_status(solution.status, FLA_NOT_CONVERGED);
        assert_int_equal(solution.result->iterations, 5);
        assert_int_equal(solution.result->was_stopped, k);
        assert_true(solution.result->residuals[0] < solution.result->history[0]);
        FLA_Lobpcg_result_free(solution.result);
    }
    assert_int_equal(watcher.calls, 6);
    assert_int_equal(captured_count(), 0);
    FLA_Error_handler_set(NULL, NULL);
}

TEST(an_absolute_tolerance_and_a_trusted_start_save_iterations)
{
    const Pencil pencil = line_laplacian(FLA_DOUBLE, 100);
    Trial trial = trial_begin(FLA_DOUBLE, FORM_FLAT, 1);
    Options options = {.preconditioner = FLA_PRECONDITIONER_NONE};
    const Solution exact = solve_pencil(pencil, 2, options, false);

    options.absolute_tolerance = 1e-5;

    const Solution loose = solve_pencil(pencil, 2, options, false);

    options.start = operand(&trial, exact.X);
    options.trusts_start = TRUE;

    const Solution started = solve_pencil(pencil, 2, options, false);

    assert_true(loose.result->iterations < exact.result->iterations);
    assert_int_equal(started.result->iterations, 0);
    assert_found(pencil, exact, false, 1e-8);
    assert_found(pencil, loose, false, 1e-3);
    assert_found(pencil, started, false, 1e-8);
    free_operands(&trial);
}

static Dense chain_vectors(const char *threads, bool in_region)
{
    restart_with(threads, NULL, "cpu", NULL);

    Call call = call_for(long_chain(3500), 3); /* several blocks of rows */

    if (in_region)
        FLASH_Queue_begin();
    assert_success(make(&call));
    for (int j = 0; j < 3; j++)
        assert_under("the error", fabs(call.result->values[j] - (j + 1) * (j + 1)), 1e-5);

    const Dense X = contents(call.X);

    if (in_region)
        assert_success(FLASH_Queue_end());
    finish(&call);
    return X;
}

TEST(threads_and_regions_change_no_bit)
{
    const Dense X = chain_vectors("1", false);

    assert_same(chain_vectors("3", false), X);
    assert_same(chain_vectors("2", true), X);
    forget_matrices();
}

TEST(the_start_may_be_the_result_and_the_options_may_be_missing)
{
    Call call = call_on(line(), 2);

    assert_success(FLA_Lobpcg(call.A, NULL, call.lambda, call.X, NULL));

    const Dense before = contents(call.lambda);

    call.options.start = call.X;
    assert_success(make(&call));
    assert_small(FLA_DOUBLE, combined(1, contents(call.lambda), -1, before), 4);
    finish(&call);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_operator_may_be_a_callback),
        cmocka_unit_test(a_run_that_is_cut_short_says_so_and_gives_its_best),
        cmocka_unit_test(an_absolute_tolerance_and_a_trusted_start_save_iterations),
        cmocka_unit_test(the_start_may_be_the_result_and_the_options_may_be_missing),
        cmocka_unit_test(threads_and_regions_change_no_bit),
        ON_EVERY_MACHINE(auto_takes_cholesky_where_it_can),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
