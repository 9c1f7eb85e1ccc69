/* What travels to and from a device, and what happens when the device lets us down. */
#include "support/device.h"
#include "support/inversion.h"
#include "support/machines.h"

enum {
    SIDE = 5, /* in blocks */
    ORDER = SIDE * TEST_BLOCK,
    TRIANGLE = SIDE * (SIDE + 1) / 2
};

static const size_t block_bytes = sizeof(double) * TEST_BLOCK * TEST_BLOCK;
static Inversion a, b;

static int create_matrices(void **state)
{
    (void)state;
    a = inversion_create(ORDER, TEST_BLOCK);
    b = inversion_create(ORDER, TEST_BLOCK);
    return 0;
}

static int check_for_leaks(void **state)
{
    (void)state;
    inversion_free(&a);
    inversion_free(&b);
    FLA_Finalize();
    return test_device_counts().leaks > 0 || test_device_counts().held > 0;
}

static void assert_inverts(void)
{
    inversion_reset(&a);
    assert_success(invert_blocks(&a));
    assert_true(is_inverted(&a));
}

static unsigned long cpu_tasks(void)
{
    RuntimeInfo info;

    get_runtime_info(&info);
    return info.cpu_tasks;
}

TEST(each_block_of_the_triangle_goes_up_once)
{
    bool ran_ahead = false;

    /* On a loaded machine, the card must be slower for the thread that drives it to get ahead. */
    for (unsigned delay = 200; delay <= 20000 && !ran_ahead; delay *= 10) {
        use_test_devices(1, "2", NULL);
        test_device_delay(delay);
        FLASH_Queue_begin();
        assert_success(invert_blocks(&a));
        assert_success(invert_blocks(&a));
        assert_success(FLASH_Queue_end());
        assert_true(is_original(&a));
        assert_int_equal(device_totals().bytes_uploaded, TRIANGLE * block_bytes);
        assert_int_equal(device_totals().tasks, 2 * inversion_tasks(SIDE));
        ran_ahead = test_device_counts().overlaps > 0 && test_device_counts().waits > 0;
    }
    assert_true(test_device_counts().overlaps > 0);
    assert_true(test_device_counts().waits > 0);
}

TEST(streams_that_wait_slowly_wait_for_no_other)
{
    use_machine((void *[]){&(Machine){"cuda:2", NULL, true, KIND_CUDA}});
    test_device_delay(2000);
    assert_inverts();
    assert_int_equal(device_totals().tasks, inversion_tasks(SIDE));
    assert_int_equal(test_device_counts().waits, 0);
}

/* With one thread and pageable memory nothing is staged before the end, so the counts are exact. */
TEST(only_results_come_down_and_only_inputs_go_up)
{
    use_test_devices(1, "1", NULL);
    assert_inverts();

    /* The second chunk of a diagonal block has two columns, and leaves out six rows. */
    assert_int_equal(device_totals().bytes_downloaded,
                     TRIANGLE * block_bytes - sizeof(double) * SIDE * 2 * 6);

    use_test_devices(1, "1", NULL);
    assert_success(FLASH_Gemm(FLA_NO_TRANSPOSE, FLA_TRANSPOSE, FLA_ONE, a.blocks, a.blocks,
                              FLA_ZERO, b.blocks));
    assert_int_equal(device_totals().bytes_uploaded, block_bytes * SIDE * SIDE);
    assert_int_equal(device_totals().bytes_downloaded, block_bytes * SIDE * SIDE);
}

TEST(copies_are_dropped_at_the_end_of_a_region)
{
    use_test_devices(1, "2", NULL);
    assert_inverts();
    assert_inverts();
    assert_int_equal(device_totals().bytes_uploaded, block_bytes * 2 * TRIANGLE);
}

TEST(pinned_memory_is_not_staged_but_for_a_triangle)
{
    use_test_devices(1, "1", NULL);
    assert_inverts();
    assert_int_equal(test_device_counts().unstaged, 0);
    test_device_pin(a.array, sizeof(double) * ORDER * ORDER);
    assert_inverts();
    assert_true(test_device_counts().unstaged_bytes >= (2 * TRIANGLE - SIDE) * block_bytes);
}

/* These blocks are so small that no backlog is worth moving one for. */
TEST(blocks_are_dealt_to_a_grid_of_devices)
{
    RuntimeInfo info;

    use_test_devices(4, "1", NULL);
    assert_inverts();
    get_runtime_info(&info);

    /* Rows and columns go 0, 1, 1, 0, 0, and i - j + 1 tasks write block (i, j). */
    const unsigned long expected[] = {14, 5, 12, 4};

    for (unsigned k = 0; k < 4; k++)
        assert_int_equal(info.devices[k].tasks, expected[k]);
}

static void invert_by_rows_on(const char *devices, const char *memory)
{
    use_test_devices(1, "1", NULL);
    restart_with("1", NULL, devices, memory);
    FLASH_Queue_set_data_affinity(FLASH_QUEUE_AFFINITY_1D_ROW_BLOCK_CYCLIC);
    FLASH_Queue_set_counting(TRUE);
    assert_inverts();
}

static double counted(FLASH_Counter counter)
{
    return FLASH_Queue_get_counter(counter, NULL, FLASH_COUNT_ALL);
}

/* Each row of blocks but the last is read by the other device, once it is finished. */
TEST(blocks_go_between_peers_or_else_through_the_host)
{
    const char *const device_sets[] = {"cuda:0,1", "cuda:0,0", "cuda:0,2"};

    for (size_t k = 0; k < COUNT(device_sets); k++) {
        invert_by_rows_on(device_sets[k], NULL);

        const double from_peers = counted(FLASH_COUNTER_BYTES_FROM_PEERS);

        assert_int_equal(from_peers > 0, k < 2);
        assert_true(counted(FLASH_COUNTER_BYTES_UPLOADED) + from_peers ==
                    (double)((2 * TRIANGLE - SIDE) * block_bytes));
    }
}

TEST(peers_with_small_caches_and_failing_copies_stay_coherent)
{
    invert_by_rows_on("cuda:0,1", "2K");
    assert_true(counted(FLASH_COUNTER_EVICTIONS) > 0);

    invert_by_rows_on("cuda:0,1", NULL);
    for (long nth = 1; nth <= 2L * TRIANGLE; nth++) {
        inversion_reset(&a);
        test_device_inject(FAULT_UPLOAD, nth);
        assert_refused(invert_blocks(&a), FLA_DEVICE_FAILURE, "failed: injected fault");
    }
    assert_inverts();
}

TEST(the_caps_hold)
{
    use_test_devices(1, "2", "2K");
    assert_inverts();
    assert_int_equal(test_device_counts().peak, 2048);

    use_test_devices(1, "2", NULL);
    FLASH_Queue_set_gpu_num_blocks(5);
    assert_inverts();
    assert_int_equal(test_device_counts().peak, 5 * block_bytes);
    assert_int_equal(cpu_tasks(), 0);
}

TEST(tasks_that_cannot_fit_run_on_the_cpu)
{
    use_test_devices(2, "2", "1K");
    assert_inverts();
    assert_int_equal(cpu_tasks(), SIDE * (SIDE - 1) * (SIDE - 2) / 6);
}

TEST(a_card_with_less_memory_than_it_claims_still_gives_the_result)
{
    for (size_t blocks = 0; blocks < 6; blocks++) {
        use_test_devices(1, "2", NULL);
        test_device_limit(blocks * block_bytes);
        assert_inverts();
        assert_int_equal(cpu_tasks() == 0, blocks >= 3);
    }
    for (long nth = 1; nth <= TRIANGLE; nth++) {
        test_device_limit(SIZE_MAX);
        test_device_inject(FAULT_ALLOCATE, nth);
        assert_inverts();
    }
    assert_int_equal(test_device_counts().injected, TRIANGLE);
}

TEST(a_fault_ends_the_region_with_an_error_and_the_next_call_works)
{
    for (Fault fault = FAULT_UPLOAD; fault <= FAULT_EVENT; fault++) {
        use_test_devices(1 + fault % 2, "2", fault == FAULT_DOWNLOAD ? "2K" : NULL);
        assert_success(start_devices().code);
        for (long nth = 1; nth <= 2L * TRIANGLE; nth += 2) {
            inversion_reset(&a);
            test_device_inject(fault, nth);
            assert_refused(invert_blocks(&a), FLA_DEVICE_FAILURE, "failed: injected fault");
            assert_non_null(strstr(captured_message(), "FLASH_Trinv"));
            assert_inverts();
        }
    }
}

TEST(a_named_device_that_will_not_start_is_an_error)
{
    long nth = 1;

    for (;; nth++) {
        use_test_devices(2, "2", NULL);
        test_device_inject(FAULT_OPEN, nth);
        if (is_ok(start_devices()))
            break;
        assert_refused(invert_flat(&a), FLA_DEVICE_UNAVAILABLE, "is not available");
        assert_true(is_original(&a));
        assert_int_equal(test_device_counts().leaks, 0);
    }
    assert_true(nth > 10);

    test_device_reset();
    restart_with("2", NULL, "cuda:0,8", NULL);
    FLASH_Queue_begin();
    assert_refused(invert_blocks(&a) == FLA_SUCCESS ? FLASH_Queue_end() : 0, FLA_DEVICE_UNAVAILABLE,
                   "cuda:8 is not available");
    FLASH_Queue_disable_gpu();
    assert_inverts();
}

TEST(a_small_problem_starts_no_device)
{
    RuntimeInfo info;

    use_test_devices(1, "2", NULL);
    restart_with("2", NULL, "auto", NULL);
    assert_inverts();
    get_runtime_info(&info);
    assert_int_equal(info.device_count, 0);
}

#define WITH_MATRICES(test) cmocka_unit_test_setup_teardown(test, create_matrices, check_for_leaks)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_MATRICES(each_block_of_the_triangle_goes_up_once),
        WITH_MATRICES(streams_that_wait_slowly_wait_for_no_other),
        WITH_MATRICES(only_results_come_down_and_only_inputs_go_up),
        WITH_MATRICES(copies_are_dropped_at_the_end_of_a_region),
        WITH_MATRICES(pinned_memory_is_not_staged_but_for_a_triangle),
        WITH_MATRICES(blocks_are_dealt_to_a_grid_of_devices),
        WITH_MATRICES(blocks_go_between_peers_or_else_through_the_host),
        WITH_MATRICES(peers_with_small_caches_and_failing_copies_stay_coherent),
        WITH_MATRICES(the_caps_hold),
        WITH_MATRICES(tasks_that_cannot_fit_run_on_the_cpu),
        WITH_MATRICES(a_card_with_less_memory_than_it_claims_still_gives_the_result),
        WITH_MATRICES(a_fault_ends_the_region_with_an_error_and_the_next_call_works),
        WITH_MATRICES(a_named_device_that_will_not_start_is_an_error),
        WITH_MATRICES(a_small_problem_starts_no_device),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
