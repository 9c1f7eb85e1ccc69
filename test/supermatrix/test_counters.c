/* The counters. Those of each variant's graph are in lapack/test_variants.c. */
#include "dispatch/dispatch.h"
#include "support/inversion.h"
#include "support/machines.h"

enum {
    BLOCK_BYTES = TEST_BLOCK * TEST_BLOCK * (int)sizeof(double),
    BLOCK_FLOPS = TEST_BLOCK * TEST_BLOCK * TEST_BLOCK /* of a solve */
};

static Inversion a; /* of 4 by 4 blocks */

static double total(FLASH_Counter counter)
{
    return FLASH_Queue_get_counter(counter, NULL, FLASH_COUNT_ALL);
}

static void start_counting(unsigned devices, const char *threads, const char *memory)
{
    use_test_devices(devices, threads, memory);
    inversion_reset(&a);
    FLASH_Queue_set_counting(TRUE);
}

TEST(they_run_only_while_they_are_on)
{
    use_test_devices(0, "2", NULL);
    assert_success(FLASH_Queue_set_variant("trinv", "3"));
    assert_false(FLASH_Queue_get_counting());
    assert_success(invert_blocks(&a));
    for (FLASH_Counter counter = 0; counter <= FLASH_COUNTER_BYTES_FROM_PEERS; counter++)
        assert_true(total(counter) == 0);

    FLASH_Queue_set_counting(TRUE);
    assert_true(FLASH_Queue_get_counting());
    assert_success(invert_blocks(&a));
    assert_success(invert_blocks(&a));
    FLASH_Queue_set_counting(FALSE);
    assert_success(invert_blocks(&a));
    assert_int_equal(total(FLASH_COUNTER_TASKS), 2 * 20);
    assert_int_equal(total(FLASH_COUNTER_CRITICAL_TASKS), 2 * 5);

    FLASH_Queue_set_counting(TRUE);
    assert_int_equal(total(FLASH_COUNTER_TASKS), 0);
    assert_null(FLASH_Queue_get_counted_kernel(0));
    assert_success(invert_blocks(&a));
    FLA_Finalize();
    assert_false(FLASH_Queue_get_counting());
    assert_int_equal(total(FLASH_COUNTER_TASKS), 0);
}

TEST(tasks_and_flops_go_by_kernel_and_device)
{
    for (unsigned devices = 0; devices < 2; devices++) {
        const int used = devices ? 0 : FLASH_COUNT_CPU;
        double listed = 0;

        start_counting(devices, "2", NULL);
        assert_success(invert_blocks(&a));
        assert_int_equal(FLASH_Queue_get_counter(FLASH_COUNTER_TASKS, "trsm", used), 6);
        assert_int_equal(FLASH_Queue_get_counter(FLASH_COUNTER_FLOPS, "gemm", used),
                         4 * 2 * BLOCK_FLOPS);
        assert_int_equal(FLASH_Queue_get_counter(FLASH_COUNTER_TASKS, "chol", used), 0);
        assert_int_equal(
            FLASH_Queue_get_counter(FLASH_COUNTER_TASKS, NULL, devices ? FLASH_COUNT_CPU : 0), 0);
        assert_int_equal(FLASH_Queue_get_counter(FLASH_COUNTER_TASKS, NULL, INT_MAX), 0);
        assert_int_equal(lround(3 * total(FLASH_COUNTER_FLOPS)), 4 * 4 * 4 * BLOCK_FLOPS);
        for (unsigned k = 0; k < 4; k++)
            listed += FLASH_Queue_get_counter(FLASH_COUNTER_TASKS,
                                              FLASH_Queue_get_counted_kernel(k), used);
        assert_int_equal(listed, 20);
        assert_null(FLASH_Queue_get_counted_kernel(4));
        assert_null(FLASH_Queue_get_counted_device(devices));
    }
    assert_string_equal(FLASH_Queue_get_counted_device(0), "cuda:0");
}

/* The 4 inversions read a block each, the 12 solves two and the 4 products three. */
TEST(every_read_on_a_device_is_a_hit_or_a_miss)
{
    start_counting(1, "2", NULL);
    assert_success(invert_blocks(&a));
    assert_int_equal(total(FLASH_COUNTER_CACHE_MISSES), 10);
    assert_int_equal(total(FLASH_COUNTER_CACHE_HITS), 40 - 10);
    assert_int_equal(total(FLASH_COUNTER_EVICTIONS), 0);
    assert_int_equal(total(FLASH_COUNTER_BYTES_UPLOADED), 10 * BLOCK_BYTES);
    /* A block also goes home if its next writer has not been submitted yet. */
    assert_true(total(FLASH_COUNTER_BYTES_DOWNLOADED) >= (6 + 4 / 2.0) * BLOCK_BYTES);

    start_counting(2, "2", "1536");
    assert_success(invert_blocks(&a));
    assert_true(total(FLASH_COUNTER_EVICTIONS) > 0);
    assert_int_equal(total(FLASH_COUNTER_EVICTIONS), device_totals().evictions);
    assert_int_equal(total(FLASH_COUNTER_CACHE_HITS) + total(FLASH_COUNTER_CACHE_MISSES), 40);
    assert_int_equal(total(FLASH_COUNTER_BYTES_UPLOADED) + total(FLASH_COUNTER_BYTES_FROM_PEERS),
                     total(FLASH_COUNTER_CACHE_MISSES) * BLOCK_BYTES);
    assert_int_equal(total(FLASH_COUNTER_BYTES_DOWNLOADED), device_totals().bytes_downloaded);
}

static const double pause_seconds = 0.002;

static void sit_still(void)
{
    const double until = FLA_Clock() + pause_seconds;

    while (FLA_Clock() < until)
        usleep(100);
}

/* These bounds hold at any speed: the three threads, or the device, sit through the pause. */
TEST(idle_time_passes_while_a_graph_is_open)
{
    for (unsigned devices = 0; devices < 2; devices++) {
        const double start = FLA_Clock();
        const double executors = devices ? 1 : 3;

        start_counting(devices, "3", NULL);
        FLASH_Queue_begin();
        assert_success(invert_blocks(&a));
        while (devices ? device_totals().tasks < 20 : total(FLASH_COUNTER_TASKS) < 20)
            usleep(100);
        sit_still();
        assert_success(FLASH_Queue_end());

        const double all = total(FLASH_COUNTER_IDLE_SECONDS);
        const double idle = FLASH_Queue_get_counter(FLASH_COUNTER_IDLE_SECONDS, NULL,
                                                    devices ? 0 : FLASH_COUNT_CPU);

        assert_true(idle >= executors * pause_seconds && idle < executors * (FLA_Clock() - start));
        sit_still();
        assert_true(total(FLASH_COUNTER_IDLE_SECONDS) == all);
    }
}

static Status run_pause(const KernelContext *context, const void *arguments, const Tile tiles[])
{
    (void)context, (void)arguments, (void)tiles;
    sit_still();
    return status_ok;
}

static double no_cost(const Tile tiles[])
{
    (void)tiles;
    return 0;
}

TEST(time_in_a_kernel_is_not_idle)
{
    const Kernel kernel = {"pause", OPERANDS(READ_WRITE), .multiplications = no_cost,
                           .run = run_pause};
    Call call = {.function = "pause", .executor = &graph_executor, .status = status_ok};

    start_counting(0, "1", NULL);

    const double start = FLA_Clock();

    begin_call(&call, (Operands){1, &a.flat, (FLASH_Access[]){READ_WRITE}});
    submit(&call, &kernel, (Arguments){0}, &a.flat);
    assert_success(end_call(&call));
    assert_true(total(FLASH_COUNTER_IDLE_SECONDS) < FLA_Clock() - start - pause_seconds);
}

TEST(dropped_tasks_are_not_counted)
{
    start_counting(0, "2", NULL);
    a.array[0] = -1;
    assert_status(FLASH_Chol(FLA_LOWER_TRIANGULAR, a.blocks), 0);
    assert_int_equal(total(FLASH_COUNTER_TASKS), 1);
}

static void assert_no_counter(FLASH_Counter counter, const char *kernel, int device,
                              const char *words)
{
    capture_messages();
    assert_true(isnan(FLASH_Queue_get_counter(counter, kernel, device)));
    assert_one_message(FLA_INVALID_VALUE, words);
}

TEST(a_bad_query_is_refused)
{
    assert_no_counter(-1, NULL, FLASH_COUNT_ALL, "counter is -1, not from 0 to 10");
    assert_no_counter(11, NULL, FLASH_COUNT_ALL, "counter is 11");
    assert_no_counter(FLASH_COUNTER_TASKS, NULL, -3, "device is -3");
    assert_no_counter(FLASH_COUNTER_EVICTIONS, "gemm", 0, "only tasks and flops");
    assert_no_counter(FLASH_COUNTER_CRITICAL_FLOPS, NULL, 0, "needs FLASH_COUNT_ALL");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(they_run_only_while_they_are_on),
        cmocka_unit_test(tasks_and_flops_go_by_kernel_and_device),
        cmocka_unit_test(every_read_on_a_device_is_a_hit_or_a_miss),
        cmocka_unit_test(idle_time_passes_while_a_graph_is_open),
        cmocka_unit_test(time_in_a_kernel_is_not_idle),
        cmocka_unit_test(dropped_tasks_are_not_counted),
        cmocka_unit_test(a_bad_query_is_refused),
    };

    a = inversion_create(4UL * TEST_BLOCK, TEST_BLOCK);

    const int failures = cmocka_run_group_tests(tests, NULL, NULL);

    inversion_free(&a);
    return failures;
}
