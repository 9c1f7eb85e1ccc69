#include "support/machines.h"
#include "support/operands.h"

static FLA_Error split(const Trial *trial, FLA_Obj A, FLA_Obj Rinv)
{
    return CALL_AS(trial->form, FLA_QR_panel_split, FLASH_QR_panel_split, FLA_QR_panel_split)(A,
                                                                                              Rinv);
}

static void try_split(Trial *trial, dim_t n, unsigned variant)
{
    const Dense panel = random_positive_definite(trial->type, n, &trial->seed);
    const Dense R = as_triangle(FLA_UPPER_TRIANGULAR, FLA_NONUNIT_DIAG, panel);
    const FLA_Obj A = operand(trial, panel);
    const FLA_Obj Rinv = operand(trial, all_nan(n, n));

    /* In a region, looking at A must wait for it, although it is not the last argument. */
    if (variant % 2)
        FLASH_Queue_begin();
    assert_success(split(trial, A, Rinv));
    assert_same(contents(A), as_triangle(FLA_LOWER_TRIANGULAR, FLA_UNIT_DIAG, panel));
    if (variant % 2)
        assert_success(FLASH_Queue_end());

    const Dense X = contents(Rinv);

    assert_same(X, as_triangle(FLA_UPPER_TRIANGULAR, FLA_NONUNIT_DIAG, X));
    assert_small(trial->type, combined(1, times(R, X), -1, identity(n)),
                 (double)n * norm(R) * norm(X));
}

static void try_singular(Trial *trial, dim_t n, unsigned variant)
{
    const Dense panel = random_positive_definite(trial->type, n, &trial->seed);

    (void)variant;
    if (n == 0)
        return;
    AT(panel, n / 2, n / 2) = 0;

    const FLA_Obj A = operand(trial, panel);
    const FLA_Obj Rinv = operand(trial, all_nan(n, n));

    assert_status(split(trial, A, Rinv), n / 2);
    assert_same(contents(A), panel);
    assert_same(contents(Rinv), all_nan(n, n));
}

static void the_panel_is_split(void **state)
{
    use_machine(state);
    for_each_trial(try_split, 4);
    for_each_trial(try_singular, 1);
    assert_machine_was_used(state);
}

int main(void)
{
    const struct CMUnitTest tests[] = {ON_EVERY_MACHINE(the_panel_is_split)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
