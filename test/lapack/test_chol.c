/* Chol, Chol_solve, Ttmm and SPDinv. */
#include <sys/mman.h>

#include "support/machines.h"
#include "support/operands.h"

#define NONUNIT FLA_NONUNIT_DIAG

/* What an operation left in its triangle, after a look at the other one. */
static Dense triangle_left_in(FLA_Uplo uplo, FLA_Obj A)
{
    const Dense result = contents(A);

    assert_same(result, only_triangle(uplo, NONUNIT, result));
    return as_triangle(uplo, NONUNIT, result);
}

static Dense as_lower_factor(FLA_Uplo uplo, Dense T)
{
    return uplo == FLA_LOWER_TRIANGULAR ? T : op(FLA_CONJ_TRANSPOSE, T);
}

/* A large result is checked on a few random columns, which is n times cheaper. */
static Dense probe_for(Trial *trial, dim_t n)
{
    return n > 100 ? random_matrix(trial->type, n, 4, &trial->seed) : identity(n);
}

static void try_family(Trial *trial, dim_t n, unsigned variant)
{
    const FLA_Uplo uplo = all_uplos[variant % 2];
    const Dense A = random_positive_definite(trial->type, n, &trial->seed);
    const Dense B = random_matrix(trial->type, n, other_size(trial, n), &trial->seed);
    const Dense P = probe_for(trial, n);
    const FLA_Obj factor = operand(trial, only_triangle(uplo, NONUNIT, A));
    const FLA_Obj inverse = operand(trial, only_triangle(uplo, NONUNIT, A));
    const FLA_Obj b = operand(trial, B);
    const FLA_Obj x = variant / 2 % 2 ? b : operand(trial, all_nan(B.m, B.n));

    assert_success(CALL_AS(trial->form, FLA_Chol, FLASH_Chol, FLA_Chol_unb_external)(uplo, factor));
    const Dense L = as_lower_factor(uplo, triangle_left_in(uplo, factor));
    const Dense Lt = op(FLA_CONJ_TRANSPOSE, L);
    assert_small(trial->type, combined(1, times(L, times(Lt, P)), -1, times(A, P)),
                 (double)n * norm(A));

    assert_success(
        CALL_AS(trial->form, FLA_Chol_solve, FLASH_Chol_solve, FLA_Chol_solve)(uplo, factor, b, x));
    assert_small(trial->type, combined(1, times(A, contents(x)), -1, B),
                 norm(A) * norm(contents(x)));

    assert_success(CALL_AS(trial->form, FLA_Ttmm, FLASH_Ttmm, FLA_Ttmm_unb_external)(uplo, factor));
    const Dense product = as_hermitian(uplo, triangle_left_in(uplo, factor));
    assert_small(trial->type, combined(1, times(Lt, times(L, P)), -1, times(product, P)),
                 (double)n * norm(product));

    assert_success(
        CALL_AS(trial->form, FLA_SPDinv, FLASH_SPDinv, FLA_SPDinv_blk_external)(uplo, inverse));
    const Dense X = as_hermitian(uplo, triangle_left_in(uplo, inverse));
    assert_small(trial->type, combined(1, times(A, times(X, P)), -1, P),
                 (double)n * norm(A) * norm(X));
}

static void the_family_in_every_case(void **state)
{
    use_machine(state);
    for_each_trial(try_family, 4);
    assert_machine_was_used(state);
}

static void default_blocks_are_right(void **state)
{
    use_machine_at_scale(state);
    for_each_large_trial(try_family, 8, 103);
    for_each_large_trial(try_family, 8, *state == &the_cpu ? 303 : 1103);
    assert_machine_was_used(state);
}

static Dense leading(dim_t n, Dense A)
{
    const Dense corner = zeros(n, n);

    for (dim_t k = 0; k < n * n; k++)
        corner.at[k] = AT(A, k % n, k / n);
    return corner;
}

static void try_failure(Trial *trial, dim_t n, unsigned variant)
{
    const FLA_Uplo uplo = all_uplos[variant % 2];
    const Dense A = random_positive_definite(trial->type, n, &trial->seed);

    if (n == 0)
        return;

    const dim_t row = random_below(&trial->seed, n);

    AT(A, n - 1, n - 1) = -1;
    AT(A, row, row) = (double[]){-1, 0, NAN}[variant / 2 % 3];

    const FLA_Obj object = operand(trial, A);

    assert_status(CALL_AS(trial->form, FLA_Chol, FLASH_Chol, FLA_Chol_blk_external)(uplo, object),
                  row);

    const Dense L =
        as_lower_factor(uplo, as_triangle(uplo, NONUNIT, leading(row, contents(object))));
    const Dense P = probe_for(trial, row);

    assert_small(
        trial->type,
        combined(1, times(L, times(op(FLA_CONJ_TRANSPOSE, L), P)), -1, times(leading(row, A), P)),
        (double)row * norm(leading(row, A)));
    assert_status(CALL_AS(trial->form, FLA_SPDinv, FLASH_SPDinv,
                          FLA_SPDinv_blk_external)(uplo, operand(trial, A)),
                  row);
}

/* A NaN or an infinity spoils the pivot of its own row, even under an infinite pivot. */
static void try_failure_below_diagonal(Trial *trial, dim_t n, unsigned variant)
{
    if (n < 2)
        return;

    const FLA_Uplo uplo = all_uplos[variant % 2];
    const Dense A = random_positive_definite(trial->type, n, &trial->seed);
    const dim_t row = 1 + random_below(&trial->seed, n - 1);
    const dim_t column = row - 1 - random_below(&trial->seed, min(row, TEST_BLOCK));

    AT(A, row, column) = AT(A, column, row) = variant / 2 % 2 ? NAN : INFINITY;
    if (variant / 4)
        AT(A, column, column) = INFINITY;
    assert_status(
        CALL_AS(trial->form, FLA_Chol, FLASH_Chol, FLA_Chol_blk_external)(uplo, operand(trial, A)),
        row);
}

static void the_first_failed_row_is_returned(void **state)
{
    use_machine(state);
    for_each_trial(try_failure, 6);
    for_each_trial(try_failure_below_diagonal, 8);
    use_machine_at_scale(state);
    for_each_large_trial(try_failure_below_diagonal, 8, 103);
    for_each_large_trial(try_failure, 12, 103);
    for_each_large_trial(try_failure, 6, 603);
}

static void try_other_triangle(Trial *trial, dim_t n, unsigned variant)
{
    const FLA_Uplo uplo = all_uplos[variant % 2];
    const Dense A = zeros(n, n);
    const Dense expected = zeros(n, n);

    for (dim_t k = 0; k < n * n; k++) {
        const bool is_used = is_stored(uplo, NONUNIT, k % n, k / n);

        A.at[k] = is_used ? 4 * (k % n == k / n) : -7;
        expected.at[k] = is_used ? A.at[k] / 2 : -7;
    }

    const FLA_Obj object = operand(trial, A);

    assert_success(CALL_AS(trial->form, FLA_Chol, FLASH_Chol, FLA_Chol_blk_external)(uplo, object));
    assert_same(contents(object), expected);
}

static void the_other_triangle_is_left_alone(void **state)
{
    use_machine(state);
    for_each_trial(try_other_triangle, 2);
}

/* The matrix ends where a page that cannot be read begins. */
static void try_end_of_memory(Trial *trial, dim_t n, unsigned variant)
{
    const size_t half = (size_t)1 << 20;
    char *memory = mmap(NULL, 2 * half, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    FLA_Obj A;

    assert_true(memory != MAP_FAILED && mprotect(memory, half, PROT_READ | PROT_WRITE) == 0);
    assert_success(FLA_Obj_create_without_buffer(trial->type, n, n, &A));
    assert_success(FLA_Obj_attach_buffer(memory + half - n * n * FLA_Obj_datatype_size(trial->type),
                                         0, 0, &A));
    assert_success(FLA_Shift_diag(FLA_NO_CONJUGATE, FLA_TWO, A));
    assert_success(
        CALL_AS(trial->form, FLA_Ttmm, FLASH_Ttmm, FLA_Ttmm_blk_external)(all_uplos[variant], A));
    assert_same(contents(A), combined(4, identity(n), 0, zeros(n, n)));
    FLA_Obj_free_without_buffer(&A);
    munmap(memory, 2 * half);
}

TEST(ttmm_reads_nothing_past_the_matrix)
{
    restart_with("2", NULL, "cpu", NULL);
    for_each_trial(try_end_of_memory, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_EVERY_MACHINE(the_family_in_every_case),
        ON_MACHINE(the_family_in_every_case, the_cpu_without_blocks),
        cmocka_unit_test(ttmm_reads_nothing_past_the_matrix),
        ON_EVERY_MACHINE(the_other_triangle_is_left_alone),
        ON_MACHINE(the_other_triangle_is_left_alone, the_cpu_without_blocks),
        ON_MACHINE(the_first_failed_row_is_returned, one_test_device),
        ON_REAL_MACHINES(the_first_failed_row_is_returned),
        ON_MACHINE(the_first_failed_row_is_returned, the_cpu_without_blocks),
        ON_REAL_MACHINES(default_blocks_are_right),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
