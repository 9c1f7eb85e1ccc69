/* Objects whose blocks stay on the devices: what travels, and that no stale copy is ever read. */
#include <pthread.h>

#include "support/device.h"
#include "support/inversion.h"
#include "support/machines.h"
#include "support/plans.h"

enum {
    SIDE = 3, /* in blocks */
    ORDER = SIDE * TEST_BLOCK,
    TRIANGLE = SIDE * (SIDE + 1) / 2,
    THREADS = 3
};

static const size_t block_bytes = sizeof(double) * TEST_BLOCK * TEST_BLOCK;
static Inversion a;

static int create_matrix(void **state)
{
    (void)state;
    a = inversion_create(ORDER, TEST_BLOCK);
    return 0;
}

static int check_for_leaks(void **state)
{
    (void)state;
    inversion_free(&a);
    FLA_Finalize();
    return test_device_counts().leaks > 0 || test_device_counts().held > 0;
}

/* Whether a solve with A, which lies over a's array, fits what that holds now. It is exact. */
static bool solves(FLA_Obj A)
{
    const dim_t block = TEST_BLOCK;
    const bool is_flat = FLA_Obj_elemtype(A) == FLA_SCALAR;
    double numbers[ORDER] = {0};
    FLA_Obj x;

    for (dim_t j = 0; j < ORDER; j++) {
        for (dim_t i = j; i < ORDER; i++)
            numbers[i] += a.array[i + j * ORDER] * (double)(j + 1);
    }
    FLASH_Obj_create_without_buffer(FLA_DOUBLE, ORDER, 1, !is_flat, &block, &x);
    FLASH_Obj_attach_buffer(numbers, 1, ORDER, &x);

    bool is_right = (is_flat ? FLA_Trsv : FLASH_Trsv)(FLA_LOWER_TRIANGULAR, FLA_NO_TRANSPOSE,
                                                      FLA_NONUNIT_DIAG, A, x) == FLA_SUCCESS;

    FLASH_Obj_free_without_buffer(&x);
    for (dim_t i = 0; i < ORDER; i++)
        is_right &= numbers[i] == (double)(i + 1);
    return is_right;
}

/* A vector is less than a block, so this counts the matrix's alone. */
static size_t blocks_uploaded_to_solve(FLA_Obj A)
{
    const size_t before = device_totals().bytes_uploaded;

    assert_true(solves(A));
    return (device_totals().bytes_uploaded - before) / block_bytes;
}

static void keep_on_one_device(FLA_Obj A)
{
    use_test_devices(1, "2", NULL);
    assert_success(FLA_Obj_set_resident(TRUE, A));
    assert_int_equal(blocks_uploaded_to_solve(A), TRIANGLE);
}

TEST(repeated_solves_upload_the_matrix_once)
{
    const FLA_Obj forms[] = {a.flat, a.blocks};

    for (size_t k = 0; k < COUNT(forms); k++) {
        assert_false(FLA_Obj_is_resident(forms[k]));
        keep_on_one_device(forms[k]);
        assert_success(FLA_Obj_set_resident(TRUE, forms[k]));
        assert_true(FLA_Obj_is_resident(forms[k]));
        assert_true(FLA_Max_elemwise_diff(a.flat, a.flat) == 0);
        assert_int_equal(blocks_uploaded_to_solve(forms[k]), 0);
        assert_int_equal(blocks_uploaded_to_solve(forms[1 - k]), TRIANGLE);
        assert_int_equal(blocks_uploaded_to_solve(forms[k]), 0);

        assert_success(FLA_Obj_set_resident(FALSE, forms[k]));
        assert_int_equal(blocks_uploaded_to_solve(forms[k]), TRIANGLE);
        assert_int_equal(blocks_uploaded_to_solve(forms[k]), TRIANGLE);
    }
}

TEST(a_result_comes_home_and_stays_on_the_device_too)
{
    keep_on_one_device(a.flat);
    assert_success(invert_flat(&a));
    assert_true(is_inverted(&a));
    assert_int_equal(blocks_uploaded_to_solve(a.flat), 0);
    assert_int_equal(device_totals().bytes_uploaded / block_bytes, TRIANGLE);
}

enum {
    WAYS_TO_WRITE = 8
};

static void write_matrix(unsigned way)
{
    if (way == 0) {
        assert_success(FLA_Scal_external(FLA_TWO, a.flat));
    } else if (way == 1) {
        assert_success(FLA_Shift_diag(FLA_NO_CONJUGATE, FLA_TWO, a.flat));
    } else if (way == 2) {
        FLA_DOUBLE_PTR(a.flat)[ORDER - 1] = 3;
    } else if (way == 3) {
        assert_success(FLASH_Scal(FLA_TWO, a.blocks));
    } else if (way == 4) {
        FLASH_Queue_set_block_size(5);
        assert_success(FLA_Scal(FLA_TWO, a.flat));
        FLASH_Queue_set_block_size(0);
    } else if (way == 5) {
        FLASH_Queue_disable_gpu();
        assert_success(FLASH_Scal(FLA_TWO, a.blocks));
        FLASH_Queue_enable_gpu();
    } else if (way == 6) {
        const double before = a.array[0];

        FLASH_Queue_begin();
        FLASH_Queue_disable_gpu();
        assert_success(FLASH_Scal(FLA_TWO, a.blocks));
        FLASH_Queue_enable_gpu();
        assert_success(FLASH_Scal(FLA_TWO, a.blocks));
        assert_success(FLASH_Queue_end());
        assert_true(a.array[0] == 4 * before);
    } else {
        assert_success(FLA_Set(FLA_TWO, a.flat));
    }
}

static void every_call_that_writes_is_noticed(void **state)
{
    use_machine(state);
    assert_success(FLA_Obj_set_resident(TRUE, a.flat));
    assert_success(FLA_Obj_set_resident(TRUE, a.blocks));
    for (unsigned way = 0; way < WAYS_TO_WRITE; way++) {
        assert_true(solves(a.flat) && solves(a.blocks));
        write_matrix(way);
    }
    assert_true(solves(a.flat) && solves(a.blocks));
}

TEST(the_program_writes_between_acquire_and_release)
{
    const FLA_Obj corner = part(a.flat, ORDER - 1, 0, 1, 1);

    keep_on_one_device(a.flat);
    assert_success(FLA_Obj_acquire(corner));
    for (int value = 2; value < 4; value++) {
        a.array[ORDER - 1] = value;
        assert_true(solves(a.flat));
    }
    a.array[ORDER - 1] = 4;
    assert_success(FLA_Obj_release(corner));
    assert_int_equal(blocks_uploaded_to_solve(a.flat), 1);
    assert_int_equal(blocks_uploaded_to_solve(a.flat), 0);
    assert_refused(FLA_Obj_release(corner), FLA_INVALID_VALUE, "no FLA_Obj_acquire");
}

TEST(an_acquisition_outlasts_changes_of_residency)
{
    const FLA_Obj forms[] = {a.flat, a.blocks};

    use_test_devices(1, "2", NULL);
    for (size_t k = 0; k < COUNT(forms); k++) {
        FLA_Obj A = forms[k];

        assert_success(FLA_Obj_acquire(A));
        for (int round = 0; round < 2; round++) {
            assert_success(FLA_Obj_set_resident(TRUE, A));
            assert_true(solves(A));
            a.array[ORDER - 1] += 1;
            assert_true(solves(A));
            assert_success(FLA_Obj_set_resident(FALSE, A));
        }
        assert_success(FLASH_Obj_attach_buffer(a.array, 1, ORDER, &A));
        assert_success(FLA_Obj_set_resident(TRUE, A));
        assert_success(FLA_Obj_release(A));
        assert_int_equal(blocks_uploaded_to_solve(A), TRIANGLE);
        assert_int_equal(blocks_uploaded_to_solve(A), 0);
        assert_success(FLA_Obj_set_resident(FALSE, A));
        assert_refused(FLA_Obj_release(A), FLA_INVALID_VALUE, "no FLA_Obj_acquire");
    }
}

TEST(waiting_for_an_object_leaves_the_region_open)
{
    use_test_devices(1, "1", NULL);
    FLASH_Queue_begin();
    assert_success(invert_blocks(&a));
    assert_success(FLA_Obj_wait(a.blocks));
    assert_true(is_inverted(&a));

    assert_success(invert_blocks(&a));
    assert_success(FLA_Obj_acquire(a.flat));
    assert_true(is_original(&a));
    a.array[1 + ORDER] = 0;
    assert_success(FLA_Obj_release(a.flat));

    assert_success(invert_blocks(&a));
    assert_status(FLA_Obj_wait(a.blocks), 1);
    assert_status(FLASH_Queue_end(), 1);
    assert_success(FLA_Obj_wait(a.blocks));
}

TEST(a_result_that_did_not_come_home_is_not_kept)
{
    keep_on_one_device(a.flat);
    test_device_inject(FAULT_DOWNLOAD, 1);
    assert_refused(FLA_Scal(FLA_TWO, a.flat), FLA_DEVICE_FAILURE, "injected fault");
    assert_int_equal(blocks_uploaded_to_solve(a.flat), TRIANGLE);
}

TEST(kept_blocks_make_way_for_others)
{
    use_test_devices(1, "2", "4K");
    assert_success(FLA_Obj_set_resident(TRUE, a.flat));
    assert_true(solves(a.flat));
    assert_int_equal(device_totals().evictions, 0);

    Inversion other = inversion_create(5 * (dim_t)TEST_BLOCK, TEST_BLOCK);

    assert_success(invert_blocks(&other));
    assert_true(is_inverted(&other));
    inversion_free(&other);
    assert_int_equal(blocks_uploaded_to_solve(a.flat), TRIANGLE);
    assert_in_range(test_device_counts().peak, 0, 4096);
}

TEST(freeing_or_attaching_ends_it_but_finalizing_only_drops_the_copies)
{
    keep_on_one_device(a.blocks);
    FLA_Finalize();
    assert_int_equal(test_device_counts().held, 0);
    assert_int_equal(blocks_uploaded_to_solve(a.blocks), TRIANGLE);
    assert_int_equal(blocks_uploaded_to_solve(a.blocks), 0);

    assert_success(FLASH_Obj_attach_buffer(a.array, 1, ORDER, &a.blocks));
    assert_false(FLA_Obj_is_resident(a.blocks));

    keep_on_one_device(a.flat);
    inversion_free(&a);
    a = inversion_create(ORDER, TEST_BLOCK);
    assert_int_equal(blocks_uploaded_to_solve(a.flat), TRIANGLE);
    assert_in_range(test_device_counts().peak, 0, (TRIANGLE + 1) * block_bytes);
}

enum {
    ROUNDS = 8
};

static void *solve_repeatedly(void *is_right)
{
    for (int round = 0; round < ROUNDS; round++)
        *(bool *)is_right &= solves(a.flat);
    return NULL;
}

TEST(threads_share_it_with_at_most_a_copy_each)
{
    pthread_t threads[THREADS];
    bool is_right[THREADS];

    keep_on_one_device(a.flat);
    for (int k = 0; k < THREADS; k++) {
        is_right[k] = true;
        assert_int_equal(pthread_create(&threads[k], NULL, solve_repeatedly, &is_right[k]), 0);
    }
    for (int k = 0; k < THREADS; k++) {
        pthread_join(threads[k], NULL);
        assert_true(is_right[k]);
    }
    assert_in_range(device_totals().bytes_uploaded, 0,
                    block_bytes * THREADS * TRIANGLE +
                        sizeof(double) * ORDER * (1 + THREADS * ROUNDS));
    assert_success(invert_flat(&a));
    assert_int_equal(blocks_uploaded_to_solve(a.flat), 0);
}

/* Planning looks at no numbers, so the memory is never touched. */
static Plan plan_of_solve(dim_t n, dim_t columns, dim_t block, bool is_resident)
{
    const Operation solve = {OPERANDS(READ, READ_WRITE)};
    Problem problem = {&solve, .multiplications = product_of(n, n, columns) / 2};

    for (unsigned k = 0; k < 2; k++)
        assert_success(FLASH_Obj_create(FLA_DOUBLE, n, k ? columns : n, block > 0, &block,
                                        &problem.operands[k]));
    assert_success(FLA_Obj_set_resident(is_resident, problem.operands[0]));

    const Plan plan = plan_for(block > 0 ? HIERARCHICAL : FLAT, &problem);

    for (unsigned k = 0; k < 2; k++)
        FLASH_Obj_free(&problem.operands[k]);
    return plan;
}

TEST(a_thin_solve_goes_to_the_device_only_with_a_large_resident_matrix)
{
    RuntimeInfo info;

    use_test_devices(1, "2", NULL);
    restart_with("2", NULL, "auto", NULL);
    assert_true(is_on_cores(plan_of_solve(2048, 1, 0, false)));
    assert_true(is_on_cores(plan_of_solve(1024, 16, 0, true)));
    for (dim_t block = 128; block <= 256; block *= 2) {
        assert_true(is_on_cores(plan_of_solve(2048, 1, block, true)));
        assert_true(is_on_cores(plan_of_solve(4096, 4096, block, false)));
    }
    get_runtime_info(&info);
    assert_int_equal(info.device_count, 0);

    assert_true(plan_of_solve(2048, 1, 0, true).call.uses_devices);
    assert_true(plan_of_solve(2048, 16, 512, true).call.uses_devices);
    assert_int_equal(plan_of_solve(2048, 16384, 0, true).block_size,
                     plan_of_solve(2048, 1, 0, true).block_size);

    restart_with("2", NULL, "auto", "30M");
    assert_true(is_on_cores(plan_of_solve(2048, 1, 0, true)));
}

TEST(only_a_whole_host_object_with_numbers_can_be_resident)
{
    FLA_Obj bare;

    assert_success(FLA_Obj_create_without_buffer(FLA_DOUBLE, 2, 2, &bare));
    assert_refused(FLA_Obj_set_resident(TRUE, bare), FLA_OBJECT_HAS_NO_BUFFER, "A has no buffer");
    assert_refused(FLA_Obj_set_resident(TRUE, FLA_ONE), FLA_OBJECT_IS_CONSTANT, "constant");
    assert_refused(FLA_Obj_set_resident(TRUE, *FLASH_OBJ_PTR_AT(a.blocks)), FLA_INVALID_ELEMTYPE,
                   "one block");
    FLA_Obj_free_without_buffer(&bare);
}

#define WITH_MATRIX(test) cmocka_unit_test_setup_teardown(test, create_matrix, check_for_leaks)
#define WITH_MATRIX_ON(test, machine)                                                              \
    {                                                                                              \
#test " on " #machine, test, create_matrix, check_for_leaks, &(machine)                    \
    }

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_MATRIX(repeated_solves_upload_the_matrix_once),
        WITH_MATRIX(a_result_comes_home_and_stays_on_the_device_too),
        WITH_MATRIX_ON(every_call_that_writes_is_noticed, one_test_device),
        WITH_MATRIX_ON(every_call_that_writes_is_noticed, three_cramped_test_devices),
        WITH_MATRIX(the_program_writes_between_acquire_and_release),
        WITH_MATRIX(an_acquisition_outlasts_changes_of_residency),
        WITH_MATRIX(waiting_for_an_object_leaves_the_region_open),
        WITH_MATRIX(a_result_that_did_not_come_home_is_not_kept),
        WITH_MATRIX(kept_blocks_make_way_for_others),
        WITH_MATRIX(freeing_or_attaching_ends_it_but_finalizing_only_drops_the_copies),
        WITH_MATRIX(threads_share_it_with_at_most_a_copy_each),
        WITH_MATRIX(a_thin_solve_goes_to_the_device_only_with_a_large_resident_matrix),
        WITH_MATRIX(only_a_whole_host_object_with_numbers_can_be_resident),
        WITH_MATRIX_ON(every_call_that_writes_is_noticed, one_gpu),
        WITH_MATRIX_ON(every_call_that_writes_is_noticed, a_cramped_gpu_twice),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
