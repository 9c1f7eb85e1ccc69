/* QR with bad arguments, with too little memory, and on devices that are small or that fail. */
#include "support/device.h"
#include "support/householder.h"
#include "support/machines.h"
#include "support/operands.h"
#include "support/shortage.h"

static FLA_Obj ones(Trial *trial, dim_t m, dim_t n)
{
    const FLA_Obj A = operand(trial, zeros(m, n));

    assert_success(FLASH_Set(FLA_ONE, A));
    return A;
}

static void assert_still_ones(FLA_Obj A)
{
    const Dense now = contents(A);

    for (dim_t k = 0; k < now.m * now.n; k++)
        assert_true(now.at[k] == 1);
}

static FLA_Error apply(FLA_Side side, FLA_Trans trans, FLA_Obj A, FLA_Obj T, FLA_Obj B)
{
    return FLA_Apply_Q_UT(side, trans, FLA_FORWARD, FLA_COLUMNWISE, A, T, T, B);
}

TEST(bad_arguments_are_refused_with_nothing_written)
{
    Trial trial = trial_begin(FLA_DOUBLE, FORM_FLAT, 1);
    const FLA_Obj A = ones(&trial, 5, 3);
    const FLA_Obj T = ones(&trial, 2, 3);
    const FLA_Obj B = ones(&trial, 5, 6);
    const FLA_Obj x = ones(&trial, 2, 1);
    const FLA_Obj tau = ones(&trial, 1, 1);
    const FLA_Error shapes = FLA_NONCONFORMAL_DIMENSIONS;

    assert_refused(FLA_QR_UT(A, x), shapes, "T must be at least 1 by 3, but it is 2 by 1");
    assert_refused(FLA_LQ_UT(A, ones(&trial, 0, 3)), shapes, "but it is 0 by 3");
    assert_refused(FLA_QR_UT(A, A), FLA_OBJECTS_OVERLAP, "T and A");
    assert_refused(FLA_QR_UT(A, (FLA_Obj){0}), FLA_UNINITIALIZED_OBJECT, "T");
    assert_refused(FLA_QR_UT_create_T(A, NULL), FLA_NULL_POINTER, "T");
    assert_refused(FLA_QR_UT_create_T(FLA_ONE, &(FLA_Obj){0}), FLA_INVALID_DATATYPE, "datatype");
    assert_refused(apply(FLA_RIGHT, FLA_NO_TRANSPOSE, A, T, B), shapes, "columns of B");
    assert_refused(apply(FLA_TOP, FLA_NO_TRANSPOSE, A, T, B), FLA_INVALID_SIDE, "side");
    assert_refused(apply(FLA_LEFT, FLA_CONJ_NO_TRANSPOSE, A, T, B), FLA_INVALID_TRANS, "trans");
    assert_refused(apply(FLA_LEFT, FLA_NO_TRANSPOSE, A, T, A), FLA_OBJECTS_OVERLAP, "A and B");
    assert_refused(FLA_Apply_Q_UT(FLA_LEFT, FLA_NO_TRANSPOSE, 0, FLA_ROWWISE, A, T, T, B),
                   FLA_INVALID_VALUE, "direct is 0");
    assert_refused(FLA_Apply_Q_UT(FLA_LEFT, FLA_NO_TRANSPOSE, FLA_FORWARD, 0, A, T, T, B),
                   FLA_INVALID_VALUE, "storev is 0");
    assert_refused(FLA_QR_UT_form_Q(A, T, B), shapes, "Q is 5 by 6, but at most 5 by 5");
    assert_refused(FLA_LQ_UT_solve(A, T, B, x), shapes, "which needs QR");
    assert_refused(FLA_QR_UT_solve(A, T, B, x), shapes, "rows of X");
    assert_refused(FLA_QR_UT_recover_tau(tau, x), shapes, "tau has 2 elements");
    assert_refused(FLA_Accum_T_UT(FLA_FORWARD, FLA_COLUMNWISE, A, x, T), shapes, "3 vectors");
    assert_refused(FLA_Accum_T_UT(FLA_BACKWARD, FLA_COLUMNWISE, A, x, T), FLA_INVALID_VALUE,
                   "FLA_BACKWARD");
    assert_refused(FLA_Househ2_UT(FLA_LEFT, tau, A, x), FLA_OBJECT_NOT_SCALAR, "tau");
    assert_refused(FLA_Househ2_UT(FLA_LEFT, tau, x, tau), FLA_OBJECTS_OVERLAP, "tau and chi1");
    assert_refused(FLA_Apply_H2_UT(FLA_LEFT, tau, x, ones(&trial, 1, 3), A), shapes, "u2");
    for (unsigned k = 0; k < trial.count; k++)
        assert_still_ones(trial.stored[k].whole);
    trial_end(&trial);
}

TEST(hierarchies_need_equal_square_blocks)
{
    Trial trial = trial_begin(FLA_FLOAT, FORM_BLOCKS, 1);
    const FLA_Obj A = ones(&trial, 20, 12);
    FLA_Obj T;

    assert_refused(FLASH_QR_UT(A, ones(&trial, 8, 12)), FLA_NONCONFORMAL_DIMENSIONS, "12 by 12");
    assert_refused(FLA_QR_UT(A, ones(&trial, 12, 12)), FLA_INVALID_ELEMTYPE, "must be flat");
    for (dim_t depth = 0; depth < 2; depth++) {
        assert_success(FLASH_Obj_create(FLA_FLOAT, 12, 12, depth, &(dim_t){4}, &T));
        assert_refused(FLASH_QR_UT(A, T), FLA_NONCONFORMAL_BLOCKS,
                       depth ? "equal squares" : "T has depth 0");
        FLASH_Obj_free(&T);
    }
    assert_still_ones(A);
    trial_end(&trial);
}

static FLA_Obj packed(Dense given)
{
    FLA_Obj A;

    assert_success(FLA_Obj_create(FLA_DOUBLE_COMPLEX, given.m, given.n, 0, 0, &A));
    assert_success(FLASH_Copy_buffer_to_hier(given.m, given.n, given.at, 0, 0, 0, 0, A));
    return A;
}

/* Factors, and solves if that succeeds. Either it all is right, or the error is the expected one.
 */
static FLA_Error factor_and_solve(Dense given, FLA_Error expected, bool is_short_of_memory)
{
    const Dense b = random_matrix(FLA_DOUBLE_COMPLEX, given.m, 1, &(uint64_t){2});
    FLA_Obj all[] = {packed(given), packed(zeros(2, given.n)), packed(b),
                     packed(zeros(given.n, 1))};

    capture_messages();
    if (is_short_of_memory)
        shortage_begin();

    FLA_Error status = FLA_QR_UT(all[0], all[1]);

    if (status == FLA_SUCCESS)
        status = FLA_QR_UT_solve(all[0], all[1], all[2], all[3]);
    shortage_end();
    assert_true(status == FLA_SUCCESS || (status == expected && captured_count() > 0));
    FLA_Error_handler_set(NULL, NULL);
    if (status == FLA_SUCCESS)
        assert_least_squares(FLA_DOUBLE_COMPLEX, given, contents(all[3]), b);
    for (size_t k = 0; k < COUNT(all); k++)
        FLA_Obj_free(&all[k]);
    forget_matrices();
    return status;
}

/* A tall one takes two passes. */
static Dense correlated(dim_t m, dim_t n)
{
    const Dense A = random_matrix(FLA_DOUBLE_COMPLEX, m, n, &(uint64_t){1});

    for (dim_t k = 0; k < m * n; k++)
        A.at[k] += 2;
    return A;
}

static void attempt_in_shortage(void *sizes)
{
    restart_with("1", ((dim_t *)sizes)[0] < 100 ? "8" : NULL, "cpu", NULL);
    factor_and_solve(correlated(((dim_t *)sizes)[0], ((dim_t *)sizes)[1]), FLA_OUT_OF_MEMORY, true);
    FLA_Finalize();
}

TEST(a_shortage_of_memory_is_an_error_and_leaks_nothing)
{
    assert_true(for_each_failed_allocation(attempt_in_shortage, (dim_t[]){12, 10}) > 20);
    assert_true(for_each_failed_allocation(attempt_in_shortage, (dim_t[]){32768, 8}) > 20);
}

TEST(a_failing_device_never_gives_a_wrong_answer)
{
    unsigned failures = 0;

    for (long nth = 1; nth < 200; nth += 1 + nth / 3) {
        for (int is_tall = 0; is_tall < 2; is_tall++) {
            use_test_devices(1, "8", NULL);
            FLASH_Queue_set_block_size(is_tall ? 0 : TEST_BLOCK);
            test_device_inject(FAULT_KERNEL, nth);
            failures += factor_and_solve(is_tall ? correlated(4096, 8) : correlated(30, 20),
                                         FLA_DEVICE_FAILURE, false) != FLA_SUCCESS;
        }
    }
    assert_true(failures > 10);
}

/* A has 256 KiB. Right-looking steps would carry about half of it up for each of the 16 panels. */
TEST(a_matrix_larger_than_the_devices_stays_on_them_by_groups)
{
    for (unsigned devices = 1; devices <= 2; devices++) {
        const Dense given = correlated(128, 128);
        FLA_Obj A = packed(given);
        FLA_Obj T = packed(zeros(TEST_BLOCK, 128));
        RuntimeInfo info;

        use_test_devices(devices, "2", devices == 1 ? "160K" : "100K");
        assert_success(FLA_QR_UT(A, T));
        get_runtime_info(&info);
        assert_true(info.cpu_tasks == 0 && device_totals().evictions > 0);
        if (devices == 1)
            assert_under("uploads", (double)device_totals().bytes_uploaded, 5 * (256 << 10));

        const Factors F =
            factors_in(FLA_DOUBLE_COMPLEX, FLA_COLUMNWISE, contents(A), contents(T), 0);

        assert_factors_of(given, F);
        assert_success(FLA_QR_UT_form_Q(A, T, A));
        assert_small(F.type, combined(1, times(contents(A), F.R), -1, given), norm(given));
        FLA_Obj_free(&A);
        FLA_Obj_free(&T);
        forget_matrices();
    }
}

/* The steps cut A by rows and then by columns, so no call may find another's old copies. */
TEST(a_resident_matrix_is_factored_again_and_again)
{
    FLA_Obj A = packed(matrix_of_rank(FLA_DOUBLE_COMPLEX, 4096, 12, 5, &(uint64_t){1}));
    FLA_Obj T = packed(zeros(12, 12));

    use_test_devices(2, "8", NULL);
    assert_success(FLA_Obj_set_resident(TRUE, A));
    for (int round = 0; round < 3; round++) {
        const Dense given = contents(A);

        assert_success(FLA_QR_UT(A, T));
        assert_factors_of(
            given, factors_in(FLA_DOUBLE_COMPLEX, FLA_COLUMNWISE, contents(A), contents(T), 0));
    }
    FLA_Obj_free(&A);
    FLA_Obj_free(&T);
    forget_matrices();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_arguments_are_refused_with_nothing_written),
        cmocka_unit_test(hierarchies_need_equal_square_blocks),
        cmocka_unit_test(a_shortage_of_memory_is_an_error_and_leaks_nothing),
        cmocka_unit_test(a_failing_device_never_gives_a_wrong_answer),
        cmocka_unit_test(a_matrix_larger_than_the_devices_stays_on_them_by_groups),
        cmocka_unit_test(a_resident_matrix_is_factored_again_and_again),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
