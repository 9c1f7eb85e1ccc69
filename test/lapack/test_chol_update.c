/* Updates and downdates of a Cholesky factor. */
#include "support/device.h"
#include "support/kernel_matrices.h"
#include "support/program.h"

#define LOWER   FLA_LOWER_TRIANGULAR
#define NONUNIT FLA_NONUNIT_DIAG
#define ADJOINT FLA_CONJ_TRANSPOSE

/* Where the operands of the running test lie, if that is in a program's device memory. */
static const Program *program;

static Dense stored_as(FLA_Uplo uplo, Dense L)
{
    return only_triangle(uplo, NONUNIT, uplo == LOWER ? L : op(ADJOINT, L));
}

/* Changes *L by the library's call, and checks that nothing else has changed. */
static FLA_Error change(Trial *outer, bool is_downdate, FLA_Uplo uplo, Dense *L, Dense X)
{
    static FLA_Error (*const calls[2][2])(FLA_Uplo, FLA_Obj, FLA_Obj) = {
        {FLA_Chol_update, FLASH_Chol_update}, {FLA_Chol_downdate, FLASH_Chol_downdate}};
    Trial trial = trial_begin(outer->type, outer->form, random_bits(&outer->seed));
    const Dense given[] = {stored_as(uplo, *L),
                           X.n == 1 && trial.seed % 2 ? op(FLA_TRANSPOSE, X) : X};
    Mirror operands[2] = {{0}};

    for (size_t k = 0; k < 2; k++) {
        if (program)
            operands[k] = random_mirror(program, program->streams[k], &trial, given[k]);
        else
            operands[k].host = operands[k].device = operand(&trial, given[k]);
    }

    const FLA_Error status =
        calls[is_downdate][trial.form != FORM_FLAT](uplo, operands[0].device, operands[1].device);

    for (size_t k = 0; k < 2 && program; k++)
        bring_home(operands[k]);

    const Dense result = contents(operands[0].host);

    assert_same(result, status == FLA_SUCCESS ? only_triangle(uplo, NONUNIT, result) : given[0]);
    assert_same(contents(operands[1].host), given[1]);
    *L = op(uplo == LOWER ? FLA_NO_TRANSPOSE : ADJOINT, as_triangle(uplo, NONUNIT, result));
    free_mirrors(operands, program ? 2 : 0);
    free_operands(&trial);
    return status;
}

/* Multiplies row i by 2^exponent, and by up to 2^spread more. */
static Dense graded(int exponent, int spread, Dense A)
{
    const Dense B = zeros(A.m, A.n);

    for (dim_t k = 0; k < A.m * A.n; k++) {
        const int power = exponent + spread * (int)(k % A.m % 5) / 4;

        B.at[k] = A.at[k] * ldexp(1, power);
    }
    return B;
}

static Dense gram_times(Dense A, Dense P)
{
    return times(A, times(op(ADJOINT, A), P));
}

/* That big big' = small small' + X X', for triangles with a positive diagonal. */
static void assert_differ_by(Trial *trial, Dense big, Dense small, Dense X)
{
    const Dense P = X.m > 100 ? random_matrix(trial->type, X.m, 2, &trial->seed) : identity(X.m);
    const Dense whole = gram_times(big, P);

    for (dim_t k = 0; k < X.m; k++) {
        assert_true(creal(AT(big, k, k)) > 0 && cimag(AT(big, k, k)) == 0);
        assert_true(creal(AT(small, k, k)) > 0 && cimag(AT(small, k, k)) == 0);
    }
    assert_small(trial->type,
                 combined(1, whole, -1, combined(1, gram_times(small, P), 1, gram_times(X, P))),
                 sqrt((double)(X.m + X.n)) * norm(whole));
}

static dim_t some_rank(Trial *trial, dim_t n, unsigned variant)
{
    return n > 100                         ? (dim_t[]){1, 2, 7, 70}[variant / 2 % 4]
           : random_below(&trial->seed, 3) ? other_size(trial, n)
                                           : 1;
}

/* L P for a P whose norm is under 1, so that a downdate by it must succeed. */
static Dense removable(Trial *trial, Dense L, dim_t k)
{
    const Dense P = random_matrix(trial->type, L.m, k, &trial->seed);

    return rounded(trial->type, times(L, combined(0.7 / sqrt((double)(L.m * k + 1)), P, 0, P)));
}

/* The residuals are those of the rows before they were scaled, so that small rows count too. */
static void try_both(Trial *trial, dim_t n, unsigned variant)
{
    const FLA_Uplo uplo = all_uplos[variant % 2];
    const int far = epsilon_of(trial->type) > DBL_EPSILON ? 90 : 950;
    const int exponent = (int[]){0, far, -far, -far / 3}[random_below(&trial->seed, 4)];
    const int spread = exponent == -far / 3 ? far / 2 : 0;
    const Dense L =
        kernel_factor(trial->type, (unsigned)random_below(&trial->seed, KERNEL_KINDS), LOWER, n);
    const dim_t k = some_rank(trial, n, variant);
    const Dense X = random_matrix(trial->type, n, k, &trial->seed);
    const Dense Y = removable(trial, L, k);
    Dense more = graded(exponent, spread, L);
    Dense less = more;

    assert_success(change(trial, false, uplo, &more, graded(exponent, spread, X)));
    assert_differ_by(trial, graded(-exponent, -spread, more), L, X);
    assert_success(
        change(trial, true, uplo, &less, rounded(trial->type, graded(exponent, spread, Y))));
    assert_differ_by(trial, L, graded(-exponent, -spread, less), Y);
}

static void both_are_right_in_every_case(void **state)
{
    use_machine(state);
    for_each_trial(try_both, *state == &the_cpu ? 4 : 2);
}

static void default_blocks_are_right(void **state)
{
    use_machine_at_scale(state);
    for_each_large_trial(try_both, 8, *state == &the_cpu ? 271 : 603);
}

static void the_products_run_on_the_devices(void **state)
{
    use_machine(state);
    for_each_form(try_both, 2, 3 * TEST_BLOCK + 1);
    assert_true(device_totals().tasks > 0);
}

/* Row `row` of P has a norm above 1, and so may later ones. Or L is singular there. */
static void try_failure(Trial *trial, dim_t n, unsigned variant)
{
    const dim_t row = random_below(&trial->seed, n);
    const dim_t k = 1 + other_size(trial, n);
    Dense L = as_triangle(LOWER, NONUNIT, random_positive_definite(trial->type, n, &trial->seed));
    const Dense X = removable(trial, L, k);

    AT(X, n - 1, 0) = 4 * AT(L, n - 1, n - 1);
    if (variant / 2 % 2)
        AT(L, row, row) = 0;
    else
        AT(X, row, k - 1) = 4 * AT(L, row, row);
    assert_status(change(trial, true, all_uplos[variant % 2], &L, X), row);
}

static Dense number(double x)
{
    return matrix_of(1, 1, &x);
}

static void assert_near(Trial *trial, Dense found, Dense expected)
{
    assert_small(trial->type, combined(1, found, -1, expected), norm(expected) / 10);
}

static void try_known_values(Trial *trial, dim_t n, unsigned variant)
{
    const FLA_Uplo uplo = all_uplos[variant % 2];
    const Dense before = matrix_of(n, n, (double[]){3, 0, 1, 12});
    const Dense x = matrix_of(n, 1, (double[]){4, -7});
    const int tiniest = epsilon_of(trial->type) > DBL_EPSILON ? -149 : -1074;
    Dense L = before;

    assert_success(change(trial, false, uplo, &L, x));
    assert_near(trial, L, matrix_of(n, n, (double[]){5, 0, -5, 13}));
    assert_success(change(trial, true, uplo, &L, x));
    assert_near(trial, L, before);

    L = number(-3);
    assert_success(change(trial, false, uplo, &L, number(4)));
    assert_near(trial, L, number(-5));

    L = number(5);
    assert_status(change(trial, true, uplo, &L, number(5)), 0);
    assert_success(change(trial, true, uplo, &L, number(3)));
    assert_near(trial, L, number(4));
    L = number(49); /* 49 (1 / 49) rounds to less than 1 */
    assert_status(change(trial, true, uplo, &L, number(49)), 0);

    L = number(ldexp(3, tiniest));
    assert_success(change(trial, false, uplo, &L, number(ldexp(4, tiniest))));
    assert_same(L, number(ldexp(5, tiniest)));

    /* A factor can be built from nothing, and a huge vector does not wipe out a small row. */
    L = zeros(n, n);
    assert_success(change(trial, false, uplo, &L, identity(n)));
    assert_same(L, identity(n));
    assert_success(change(trial, false, uplo, &L, matrix_of(n, 1, (double[]){0x1p70, 0x1p70})));
    assert_near(trial, number(creal(AT(L, 1, 1))), number(sqrt(2)));
}

static void edges_and_failures_are_right(void **state)
{
    use_machine(state);
    for_each_form(try_known_values, 2, 2);
    for_each_form(try_failure, 4, 2 * TEST_BLOCK + 3);
    for_each_form(try_failure, 4, 3);
}

static void device_memory_gives_the_same(void **state)
{
    static Program running;

    running = program_begin(state);
    program = &running;
    for_each_large_trial(try_known_values, 8, 2);
    for_each_large_trial(try_both, 4, 140);
    FLASH_Queue_set_block_size(TEST_BLOCK);
    for_each_large_trial(try_both, 16, 2 * TEST_BLOCK + 3);
    for_each_large_trial(try_failure, 8, TEST_BLOCK + 3);
    program = NULL;
    program_end(&running);
}

/* Whichever step fails, the call says so and gives back its workspace. */
TEST(a_fault_of_the_device_is_reported)
{
    const Program owner = program_begin(&(void *){&one_test_device});

    FLASH_Queue_set_block_size(TEST_BLOCK);
    for (Fault fault = FAULT_UPLOAD; fault <= FAULT_WORKSPACE; fault++) {
        for (long nth = 1; nth < 30; nth += 2) {
            Trial trial = trial_begin(FLA_DOUBLE, FORM_FLAT, 1);
            const Dense L = identity(TEST_BLOCK + 2);
            const Mirror both[] = {
                mirror_of(&owner, owner.streams[0], operand(&trial, L)),
                mirror_of(&owner, owner.streams[0], operand(&trial, removable(&trial, L, 2)))};
            const unsigned long struck = test_device_counts().injected;

            capture_messages();
            test_device_inject(fault, nth);

            const FLA_Error status = FLA_Chol_downdate(LOWER, both[0].device, both[1].device);

            test_device_inject(fault, 0);
            assert_true(test_device_counts().injected > struck ? status < FLA_SUCCESS
                                                               : status == FLA_SUCCESS);
            assert_int_equal(captured_count(), status != FLA_SUCCESS);
            free_mirrors(both, COUNT(both));
            trial_end(&trial);
        }
    }
    FLA_Error_handler_set(NULL, NULL);
    program_end(&owner);
    assert_int_equal(test_device_counts().leaks, 0);
}

/* A sliding window of observations, whose factor is never computed afresh. */
TEST(errors_do_not_pile_up_in_a_long_stream)
{
    const dim_t n = 12;
    const dim_t window = 40;
    Trial trial = trial_begin(FLA_DOUBLE, FORM_FLAT, 1);
    const Dense X = random_matrix(FLA_DOUBLE, n, 400, &trial.seed);
    Dense L = zeros(n, n);

    restart_with(NULL, NULL, "cpu", NULL);
    for (dim_t j = 0; j < X.n; j++) {
        assert_success(change(&trial, false, LOWER, &L, (Dense){n, 1, &AT(X, 0, j)}));
        if (j >= window)
            assert_success(change(&trial, true, LOWER, &L, (Dense){n, 1, &AT(X, 0, j - window)}));
    }

    const Dense expected = gram_times((Dense){n, window, &AT(X, 0, X.n - window)}, identity(n));

    assert_small(FLA_DOUBLE, combined(1, gram_times(L, identity(n)), -1, expected),
                 4 * norm(expected));
    trial_end(&trial);
}

static void a_region_is_waited_for(void **state)
{
    Trial trial = trial_begin(FLA_DOUBLE_COMPLEX, FORM_BLOCKS, 1);
    const Dense M = random_positive_definite(trial.type, 30, &trial.seed);

    use_machine(state);

    const FLA_Obj A = operand(&trial, M);
    const FLA_Obj X = operand(&trial, random_matrix(trial.type, M.m, 3, &trial.seed));

    FLASH_Queue_begin();
    assert_success(FLASH_Herk(LOWER, FLA_NO_TRANSPOSE, FLA_ONE, X, FLA_ONE, A));
    assert_success(FLASH_Chol(LOWER, A));
    assert_success(FLASH_Chol_update(LOWER, A, X));
    assert_success(FLASH_Chol_downdate(LOWER, A, X));
    assert_success(FLASH_Chol_downdate(LOWER, A, X));
    assert_success(FLASH_Queue_end());
    assert_small(
        trial.type,
        combined(1, gram_times(as_triangle(LOWER, NONUNIT, contents(A)), identity(M.m)), -1, M),
        norm(M));
    trial_end(&trial);
}

TEST(a_factor_may_lie_in_one_oblong_block)
{
    use_machine(&(void *){&the_cpu});
    for (dim_t width = 2; width <= 8; width += 6) {
        FLA_Obj A;
        FLA_Obj X;

        assert_success(FLASH_Obj_create_ext(FLA_DOUBLE, 1, 1, 1, (dim_t[]){4}, &width, &A));
        assert_success(FLASH_Obj_create(FLA_DOUBLE, 1, 24, 1, (dim_t[]){4}, &X));
        assert_success(FLASH_Set(FLA_ONE, A));
        assert_success(FLASH_Set(FLA_ONE, X));
        assert_success(FLASH_Chol_update(FLA_UPPER_TRIANGULAR, A, X));
        assert_small(FLA_DOUBLE, combined(1, contents(A), -1, number(5)), 5);
        FLASH_Obj_free(&A);
        FLASH_Obj_free(&X);
    }
}

TEST(bad_arguments_are_refused)
{
    Trial trial = trial_begin(FLA_DOUBLE, FORM_FLAT, 1);

    restart_with(NULL, NULL, "cpu", NULL);

    const FLA_Obj A = operand(&trial, identity(2));
    const FLA_Obj tall = operand(&trial, zeros(3, 2));
    const FLA_Obj bad = operand(&trial, matrix_of(2, 1, (double[]){0.5, NAN}));

    assert_refused(FLA_Chol_update(0, A, bad), FLA_INVALID_UPLO, "uplo");
    assert_refused(FLA_Chol_update(LOWER, tall, bad), FLA_OBJECT_NOT_SQUARE, "3 by 2");
    assert_refused(FLA_Chol_update(LOWER, A, tall), FLA_NONCONFORMAL_DIMENSIONS, "X has 3");
    assert_refused(FLA_Chol_downdate(LOWER, A, A), FLA_OBJECTS_OVERLAP, "X and A");
    assert_refused(FLA_Chol_update(LOWER, A, bad), FLA_NOT_FINITE, "X has a NaN");
    assert_refused(FLA_Chol_downdate(LOWER, A, bad), FLA_NOT_FINITE, "X has a NaN");
    assert_same(contents(A), identity(2));
    trial_end(&trial);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_EVERY_MACHINE(both_are_right_in_every_case),
        ON_MACHINE(both_are_right_in_every_case, the_cpu_without_blocks),
        ON_REAL_MACHINES(default_blocks_are_right),
        ON_BOTH_CARDS(the_products_run_on_the_devices),
        IN_EVERY_SPACE(edges_and_failures_are_right),
        IN_EVERY_SPACE(a_region_is_waited_for),
        cmocka_unit_test(errors_do_not_pile_up_in_a_long_stream),
        cmocka_unit_test(a_fault_of_the_device_is_reported),
        cmocka_unit_test(a_factor_may_lie_in_one_oblong_block),
        cmocka_unit_test(bad_arguments_are_refused),
        ON_EVERY_CARD(device_memory_gives_the_same),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
