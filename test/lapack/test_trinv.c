#include "support/machines.h"
#include "support/operands.h"

static FLA_Error invert(const Trial *trial, FLA_Uplo uplo, FLA_Diag diag, FLA_Obj A)
{
    return CALL_AS(trial->form, FLA_Trinv, FLASH_Trinv, FLA_Trinv_unb_external)(uplo, diag, A);
}

/* A large inverse is checked on a few random columns, which is n times cheaper. */
static void assert_inverts(Trial *trial, FLA_Uplo uplo, FLA_Diag diag, Dense stored)
{
    const dim_t n = stored.m;
    const FLA_Obj object = operand(trial, stored);

    assert_success(invert(trial, uplo, diag, object));

    const Dense result = contents(object);
    const Dense A = as_triangle(uplo, diag, stored);
    const Dense X = as_triangle(uplo, diag, result);
    const Dense probe = n > 300 ? random_matrix(trial->type, n, 4, &trial->seed) : identity(n);

    assert_same(result, only_triangle(uplo, diag, result));
    assert_small(trial->type, combined(1, times(A, times(X, probe)), -1, probe),
                 (double)n * norm(A) * norm(X));
}

static void try_trinv(Trial *trial, dim_t n, unsigned variant)
{
    const FLA_Uplo uplo = all_uplos[variant % 2];
    const FLA_Diag diag = all_diags[variant / 2 % 2];

    assert_inverts(trial, uplo, diag, random_triangle(trial->type, uplo, diag, n, &trial->seed));
}

static void trinv_in_every_case(void **state)
{
    use_machine(state);
    for_each_trial(try_trinv, 12);
    assert_machine_was_used(state);
}

static void default_blocks_are_right(void **state)
{
    use_machine_at_scale(state);
    for_each_large_trial(try_trinv, 16, 103);
    for_each_large_trial(try_trinv, *state == &the_cpu ? 4 : 16, *state == &the_cpu ? 403 : 1203);
    assert_machine_was_used(state);
}

/* Plain random triangles have condition numbers that grow exponentially. */
static void try_ill_conditioned(Trial *trial, dim_t n, unsigned variant)
{
    const FLA_Uplo uplo = all_uplos[variant % 2];

    assert_inverts(
        trial, uplo, FLA_UNIT_DIAG,
        only_triangle(uplo, FLA_UNIT_DIAG, random_matrix(trial->type, n, n, &trial->seed)));
}

static void ill_conditioned_inverses_have_small_residuals(void **state)
{
    use_machine(state);
    for_each_large_trial(try_ill_conditioned, 8, 70);
    use_machine_at_scale(state);
    for_each_large_trial(try_ill_conditioned, 8, 200);
}

static void try_known_inverses(Trial *trial, dim_t n, unsigned variant)
{
    (void)n;
    (void)variant;

    const FLA_Obj junk = operand(trial, all_nan(3, 3));
    const FLA_Obj L = operand(trial, matrix_of(3, 3, (double[]){2, -7, -7, 1, 4, -7, 3, 5, 8}));
    const FLA_Obj U =
        operand(trial, matrix_of(3, 3, (double[]){NAN, NAN, NAN, 1, NAN, NAN, 3, 5, NAN}));

    assert_success(invert(trial, FLA_LOWER_TRIANGULAR, FLA_NONUNIT_DIAG, junk));
    assert_success(invert(trial, FLA_LOWER_TRIANGULAR, FLA_NONUNIT_DIAG, L));
    assert_same(
        contents(L),
        matrix_of(3, 3, (double[]){0.5, -7, -7, -0.125, 0.25, -7, -7.0 / 64, -10.0 / 64, 0.125}));
    assert_success(invert(trial, FLA_LOWER_TRIANGULAR, FLA_UNIT_DIAG, U));
    assert_same(contents(U), matrix_of(3, 3, (double[]){NAN, NAN, NAN, -1, NAN, NAN, 2, -5, NAN}));
}

static void known_inverses_are_exact_after_nan(void **state)
{
    use_machine(state);
    for_each_form(try_known_inverses, 2, 3);
}

static void try_singular(Trial *trial, dim_t n, unsigned variant)
{
    const FLA_Uplo uplo = all_uplos[variant % 2];
    const Dense singular = random_triangle(trial->type, uplo, FLA_NONUNIT_DIAG, n, &trial->seed);

    if (n == 0)
        return;

    const dim_t row = random_below(&trial->seed, n);

    AT(singular, row, row) = AT(singular, n - 1, n - 1) = 0;

    const FLA_Obj A = operand(trial, singular);
    const FLA_Obj unit = operand(trial, singular);

    assert_status(invert(trial, uplo, FLA_NONUNIT_DIAG, A), row);
    assert_same(contents(A), singular);
    assert_success(invert(trial, uplo, FLA_UNIT_DIAG, unit));

    FLASH_Queue_begin();
    assert_success(FLASH_Trinv(uplo, FLA_NONUNIT_DIAG, A));
    assert_status(FLASH_Queue_end(), row);
}

static void a_singular_matrix_returns_its_first_zero_row(void **state)
{
    use_machine(state);
    capture_messages();
    for_each_trial(try_singular, 4);
    assert_int_equal(captured_count(), 0);
    FLA_Error_handler_set(NULL, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_EVERY_MACHINE(trinv_in_every_case),
        ON_MACHINE(trinv_in_every_case, the_cpu_without_blocks),
        ON_EVERY_MACHINE(known_inverses_are_exact_after_nan),
        ON_MACHINE(known_inverses_are_exact_after_nan, the_cpu_without_blocks),
        ON_EVERY_MACHINE(a_singular_matrix_returns_its_first_zero_row),
        ON_MACHINE(a_singular_matrix_returns_its_first_zero_row, the_cpu_without_blocks),
        ON_REAL_MACHINES(default_blocks_are_right),
        ON_REAL_MACHINES(ill_conditioned_inverses_have_small_residuals),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
