/* Where a batch on the host runs, and how it keeps order with the rest of the program. */
#include <pthread.h>
#include <sys/wait.h>

#include "batch/members.h"
#include "dispatch/performance_model.h"
#include "support/batches.h"
#include "support/device.h"
#include "support/shortage.h"

#define LOWER   FLA_LOWER_TRIANGULAR
#define NONUNIT FLA_NONUNIT_DIAG

/* One matrix that holds `count` members side by side. Each is `value` times the identity. */
static FLA_Obj side_by_side(dim_t count, dim_t n, double value)
{
    FLA_Obj whole;

    assert_success(FLA_Obj_create(FLA_DOUBLE, n, count * n, 0, 0, &whole));
    for (dim_t k = 0; k < count * n * n; k++)
        FLA_DOUBLE_PTR(whole)[k] = k % n == k / n % n ? value : 0;
    return whole;
}

static FLA_Batch batch_over(FLA_Obj whole)
{
    return (FLA_Batch){part(whole, 0, 0, whole.m, whole.m), whole.n / whole.m, whole.m * whole.m};
}

static bool all_are(double value, FLA_Obj whole)
{
    const dim_t n = whole.m;
    bool are_equal = FLA_Obj_acquire(whole) == FLA_SUCCESS;

    for (dim_t k = 0; k < n * whole.n; k++)
        are_equal &= FLA_DOUBLE_PTR(whole)[k] == (k % n == k / n % n ? value : 0);
    return FLA_Obj_release(whole) == FLA_SUCCESS && are_equal;
}

static bool factors(FLA_Obj fours)
{
    return FLA_Chol_batch(LOWER, batch_over(fours), NULL) == FLA_SUCCESS && all_are(2, fours);
}

static size_t tasks_of(const char *kernel, int device)
{
    return (size_t)FLASH_Queue_get_counter(FLASH_COUNTER_TASKS, kernel, device);
}

static void factor_and_count(dim_t count, dim_t n)
{
    FLA_Obj A = side_by_side(count, n, 4);

    FLASH_Queue_set_counting(TRUE);
    assert_true(factors(A));
    assert_success(FLA_Obj_free(&A));
}

TEST(the_size_of_a_batch_decides_its_tasks)
{
    restart_with("3", NULL, "cpu", NULL);
    factor_and_count(100, 4);
    assert_int_equal(tasks_of(NULL, FLASH_COUNT_ALL), 0);
    factor_and_count(100000, 4);
    assert_in_range(tasks_of("chol_batch", FLASH_COUNT_CPU), 24, 25);
    factor_and_count(24, 64);
    assert_in_range(tasks_of("chol_batch", FLASH_COUNT_CPU), 3, 24);
    factor_and_count(3, 200);
    assert_int_equal(tasks_of("chol_batch", FLASH_COUNT_CPU), 3);
    factor_and_count(1, 200);
    assert_int_equal(tasks_of("chol_batch", FLASH_COUNT_CPU), 0);
    assert_in_range(tasks_of("chol", FLASH_COUNT_CPU), 2, 10);
    assert_success(FLASH_Queue_disable());
    factor_and_count(100000, 4);
    factor_and_count(2, 200);
    assert_int_equal(tasks_of(NULL, FLASH_COUNT_ALL), 0);
    assert_success(FLASH_Queue_enable());
}

static void few_large_members_are_right(void **state)
{
    uint64_t seed = 1;

    batches_begin(state);
    FLASH_Queue_set_num_threads(6);
    for (unsigned k = 0; k < OPERATIONS; k++)
        try_random_batch(case_of(k, FLA_DOUBLE_COMPLEX, 7 * k + 1), 3, 120, 40, &seed);
    batches_end();
}

TEST(named_devices_get_every_chunk_and_copy_while_they_compute)
{
    use_test_devices(2, "3", "64K");
    test_device_delay(100);
    factor_and_count(3000, 4);
    assert_int_equal(tasks_of("factor_batch", FLASH_COUNT_CPU), 0);
    assert_in_range(tasks_of("factor_batch", FLASH_COUNT_ALL), 20, 200);
    assert_true(test_device_counts().overlaps > 0);
}

TEST(a_named_device_that_is_missing_is_an_error)
{
    FLA_Obj A = side_by_side(5, 4, 4);

    use_test_devices(0, "3", NULL);
    restart_with("3", NULL, "cuda:9", NULL);
    assert_refused(FLA_Chol_batch(LOWER, batch_over(A), NULL), FLA_DEVICE_UNAVAILABLE,
                   "FLA_Chol_batch");
    assert_true(all_are(4, A));
    assert_success(FLA_Obj_free(&A));
}

/* Times are told to the library. Those that it measures here cannot undercut the winner's. */
TEST(the_faster_place_gets_a_batch_that_might_pay_for_its_copies)
{
    const double n = 100;
    const Work work = {members_kernel(BATCH_CHOL), FLA_DOUBLE, 3, 9 * n * n * n / 3,
                       .bytes = 9 * n * n * 8};

    for (Place winner = ON_CORES; winner <= ON_DEVICES; winner++) {
        use_test_devices(1, "3", NULL);
        restart_with("3", NULL, "auto", NULL);
        assert_success(start_devices().code);
        for (unsigned k = 0; k < 4; k++)
            record_time(work, k % 2, k % 2 == winner ? 1e-5 : 10);
        factor_and_count(9, (dim_t)n);
        assert_int_equal(tasks_of("factor_batch", 0) > 0, winner == ON_DEVICES);
        assert_int_equal(tasks_of("chol_batch", FLASH_COUNT_CPU) > 0, winner == ON_CORES);
        factor_and_count(20000, 4);
        assert_int_equal(tasks_of(NULL, 0), 0);
    }
}

static FLA_Error slowly_quadruple(const FLA_Obj blocks[], const void *arguments)
{
    (void)arguments;
    usleep(20000);
    FLA_Scal(FLA_TWO, blocks[0]);
    return FLA_Scal(FLA_TWO, blocks[0]);
}

static FLA_Error slowly_set_to_seven(const FLA_Obj blocks[], const void *arguments)
{
    (void)arguments;
    usleep(20000);
    *FLA_INT_PTR(blocks[0]) = 7;
    return FLA_SUCCESS;
}

static FLASH_Kernel kernel_for(FLASH_Cpu_function function)
{
    FLASH_Kernel kernel = NULL;

    assert_success(FLASH_Kernel_create("test", 1, (FLASH_Access[]){READ_WRITE}, function, &kernel));
    return kernel;
}

static void a_batch_waits_for_tasks_on_its_last_member_and_its_statuses(void **state)
{
    batches_begin(state);

    FLASH_Kernel quadruple = kernel_for(slowly_quadruple);
    FLASH_Kernel set_to_seven = kernel_for(slowly_set_to_seven);

    for (dim_t count = 3; count < 10000; count *= 2500) {
        FLA_Obj A = side_by_side(count, 4, 4);
        FLA_Obj statuses;
        const FLA_Obj last = part(A, 0, 4 * (count - 1), 4, 4);

        assert_success(FLA_Obj_create(FLA_INT, count, 1, 0, 0, &statuses));

        FLA_Error *entries = FLA_INT_PTR(statuses);

        for (dim_t k = 0; k < 4; k++)
            FLA_DOUBLE_PTR(last)[5 * k] = 1;
        FLASH_Queue_begin();
        assert_success(FLASH_Kernel_submit(quadruple, &last, NULL, 0, 0));
        assert_success(FLA_Chol_batch(LOWER, batch_over(A), NULL));
        assert_success(FLASH_Kernel_submit(
            set_to_seven, (FLA_Obj[]){part(statuses, count - 1, 0, 1, 1)}, NULL, 0, 0));
        assert_success(FLA_Trinv_batch(LOWER, NONUNIT, batch_over(A), entries));
        assert_success(FLASH_Queue_end());
        assert_true(all_are(0.5, A));
        assert_success(entries[count - 1]);
        assert_success(FLA_Obj_free(&A));
        assert_success(FLA_Obj_free(&statuses));
    }
    assert_success(FLASH_Kernel_free(&quadruple));
    assert_success(FLASH_Kernel_free(&set_to_seven));
    batches_end();
}

/* The batch starts before the resident object, so that its first member is no part of that. */
TEST(resident_copies_of_every_member_are_outdated)
{
    for (dim_t count = 3; count < 10000; count *= 2500) {
        use_test_devices(1, "3", NULL);

        FLA_Obj A = side_by_side(count, 4, 4);
        FLA_Obj sum = side_by_side(1, 4, 0);
        FLA_Obj last;

        assert_success(FLA_Obj_create_without_buffer(FLA_DOUBLE, 4, 4, &last));
        assert_success(FLA_Obj_attach_buffer(FLA_DOUBLE_PTR(A) + 16 * (count - 1), 1, 4, &last));
        assert_success(FLA_Obj_set_resident(TRUE, last));
        for (unsigned round = 0; round < 2; round++) {
            assert_success(FLASH_Queue_enable_gpu());
            assert_success(FLA_Axpy(FLA_ONE, last, sum));
            assert_success(FLASH_Queue_disable_gpu());
            assert_success(FLA_Trinv_batch(LOWER, NONUNIT, batch_over(A), NULL));
        }
        assert_int_equal(device_totals().tasks, 2);
        assert_true(all_are(4.25, sum));
        assert_success(FLA_Obj_free_without_buffer(&last));
        assert_success(FLA_Obj_free(&A));
        assert_success(FLA_Obj_free(&sum));
    }
}

static FLA_Error factor_block(const FLA_Obj blocks[], const void *arguments)
{
    (void)arguments;
    return FLA_Chol_batch(LOWER, batch_over(blocks[0]), NULL);
}

static void a_task_may_run_a_batch(void **state)
{
    batches_begin(state);

    FLASH_Kernel kernel = kernel_for(factor_block);
    FLA_Obj A[] = {side_by_side(20000, 4, 4), side_by_side(2, 200, 4)};

    FLASH_Queue_begin();
    for (size_t k = 0; k < COUNT(A); k++)
        assert_success(FLASH_Kernel_submit(kernel, &A[k], NULL, 0, 0));
    assert_success(FLASH_Queue_end());
    for (size_t k = 0; k < COUNT(A); k++) {
        assert_true(all_are(2, A[k]));
        assert_success(FLA_Obj_free(&A[k]));
    }
    assert_success(FLASH_Kernel_free(&kernel));
    batches_end();
}

static void *factor_on_thread(void *fours)
{
    return factors(*(FLA_Obj *)fours) ? fours : NULL;
}

static void threads_may_run_batches_at_once(void **state)
{
    FLA_Obj A[4];
    pthread_t threads[COUNT(A)];

    batches_begin(state);
    for (size_t k = 0; k < COUNT(A); k++)
        A[k] = side_by_side(5000, 3 + k, 4);
    for (size_t k = 0; k < COUNT(A); k++)
        assert_int_equal(pthread_create(&threads[k], NULL, factor_on_thread, &A[k]), 0);
    for (size_t k = 0; k < COUNT(A); k++) {
        void *result = NULL;

        assert_int_equal(pthread_join(threads[k], &result), 0);
        assert_non_null(result);
        assert_success(FLA_Obj_free(&A[k]));
    }
    batches_end();
}

static void both_sides_of_a_fork_run_batches(void **state)
{
    int status = 0;

    batches_begin(state);
    factor_and_count(10000, 4);
    fflush(NULL);

    FLA_Obj A = side_by_side(10000, 4, 4);
    const pid_t child = fork();

    assert_true(child >= 0);
    if (child == 0) {
        alarm(60);
        _exit(!factors(A));
    }
    assert_true(factors(A));
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    assert_success(FLA_Obj_free(&A));
    batches_end();
}

typedef struct Neighbour {
    FLA_Obj whole;
    atomic_bool must_stop;
    bool has_lost_a_write;
} Neighbour;

/* Counts in one element above the diagonal of member 0. */
static void *count_in_other_triangle(void *argument)
{
    Neighbour *neighbour = argument;
    volatile double *element = FLA_DOUBLE_PTR(neighbour->whole) + neighbour->whole.m;

    for (long count = 0; !neighbour->must_stop; count++) {
        neighbour->has_lost_a_write |= *element != (double)count;
        *element = (double)(count + 1);
        usleep(50);
    }
    return NULL;
}

static void a_trip_to_a_device_loses_no_write_to_the_other_triangle(void **state)
{
    Neighbour neighbour = {.whole = side_by_side(200, 4, 4)};
    pthread_t thread;

    batches_begin(state);
    test_device_delay(100);
    assert_int_equal(pthread_create(&thread, NULL, count_in_other_triangle, &neighbour), 0);
    for (unsigned k = 0; k < 6; k++)
        assert_success(FLA_Trinv_batch(LOWER, NONUNIT, batch_over(neighbour.whole), NULL));
    neighbour.must_stop = true;
    assert_int_equal(pthread_join(thread, NULL), 0);
    assert_false(neighbour.has_lost_a_write);
    assert_success(FLA_Obj_free(&neighbour.whole));
    batches_end();
}

static void invert_in_shortage(void *count)
{
    FLA_Obj A = side_by_side(*(const dim_t *)count, 4, 4);

    capture_messages();
    shortage_begin();

    const FLA_Error status = FLA_SPDinv_batch(LOWER, batch_over(A), NULL);

    shortage_end();
    assert_true(status == FLA_SUCCESS ? all_are(0.25, A)
                                      : status == FLA_OUT_OF_MEMORY && captured_count() > 0);
    assert_success(FLA_Obj_free(&A));
    FLA_Finalize();
}

TEST(a_shortage_of_memory_is_an_error_and_leaks_nothing)
{
    use_test_devices(0, "2", NULL);
    assert_true(for_each_failed_allocation(invert_in_shortage, &(dim_t){4000}) > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_size_of_a_batch_decides_its_tasks),
        FROM_HOST(few_large_members_are_right, the_cpu_without_blocks),
        FROM_HOST(few_large_members_are_right, a_cramped_gpu_twice),
        IN_MEMORY_OF(few_large_members_are_right, one_gpu),
        IN_MEMORY_OF(few_large_members_are_right, one_test_device),
        cmocka_unit_test(named_devices_get_every_chunk_and_copy_while_they_compute),
        cmocka_unit_test(a_named_device_that_is_missing_is_an_error),
        cmocka_unit_test(the_faster_place_gets_a_batch_that_might_pay_for_its_copies),
        FROM_HOST(a_batch_waits_for_tasks_on_its_last_member_and_its_statuses, the_cpu),
        FROM_HOST(a_batch_waits_for_tasks_on_its_last_member_and_its_statuses, one_test_device),
        cmocka_unit_test(resident_copies_of_every_member_are_outdated),
        FROM_HOST(a_task_may_run_a_batch, the_cpu),
        FROM_HOST(threads_may_run_batches_at_once, the_cpu),
        FROM_HOST(threads_may_run_batches_at_once, one_test_device),
        FROM_HOST(threads_may_run_batches_at_once, one_gpu),
        FROM_HOST(both_sides_of_a_fork_run_batches, the_cpu),
        FROM_HOST(both_sides_of_a_fork_run_batches, one_test_device),
        FROM_HOST(a_trip_to_a_device_loses_no_write_to_the_other_triangle, one_test_device),
        cmocka_unit_test(a_shortage_of_memory_is_an_error_and_leaks_nothing),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
