/* A program's own kernels, in the graph and the cache of the built-in ones. */
#include <stdatomic.h>

#include "base/object.h"
#include "records.h"
#include "supermatrix/sched/scheduler.h"
#include "support/device.h"
#include "user_tasks.h"

static double counted(FLASH_Counter counter, const char *kernel)
{
    return FLASH_Queue_get_counter(counter, kernel, FLASH_COUNT_ALL);
}

/* Random tasks of ours, some for the CPU only, among built-in ones. Halving is exact everywhere. */
static void run_random_graph(FLASH_Kernel kernels[][2], uint64_t seed)
{
    FLASH_Queue_begin();
    for (unsigned task = 0; task < 80; task++) {
        const dim_t which = random_below(&seed, COUNT(recipes));
        const dim_t first = random_below(&seed, BLOCKS - MOST_MIXED + 1);

        assert_success(submit_mix(kernels[which][task % 4 > 0], recipes[which], first));
        assert_success(FLASH_Axpy(FLA_ONE_HALF, block(&row, first + 2), block(&row, first + 1)));
    }
    assert_success(FLASH_Queue_end());
}

static void a_graph_gives_the_result_of_sequential_order(void **state)
{
    static double expected[ELEMENTS];
    FLASH_Kernel kernels[COUNT(recipes)][2];

    use_machine(state);
    for (size_t k = 0; k < COUNT(recipes); k++) {
        kernels[k][0] = kernel_for("mix", &recipes[k], NULL);
        kernels[k][1] = kernel_for("mix", &recipes[k], mix_on_cuda);
    }
    for (unsigned round = 0; round < 2; round++) {
        fill_row(&row, round == 1);
        assert_success(FLASH_Queue_disable());
        run_random_graph(kernels, round);
        assert_int_equal(cpu_calls, 80);
        memcpy(expected, row.array, sizeof expected);
        FLASH_Obj_free_without_buffer(&row.whole);

        /* The second round has a policy, and a cap that is below the blocks of one task. */
        fill_row(&row, round == 1);
        assert_success(FLASH_Queue_enable());
        FLASH_Queue_set_data_affinity(round ? FLASH_QUEUE_AFFINITY_ROUND_ROBIN : 0);
        FLASH_Queue_set_gpu_num_blocks(round);
        run_random_graph(kernels, round);
        assert_memory_equal(row.array, expected, sizeof expected);
        assert_int_equal(cuda_calls,
                         *state == &the_cpu || *state == &two_cramped_opencl_devices ? 0 : 60);
        assert_int_equal(cpu_calls + cuda_calls, 80);
        FLASH_Obj_free_without_buffer(&row.whole);
    }
    for (size_t k = 0; k < 2 * COUNT(recipes); k++)
        assert_success(FLASH_Kernel_free(&kernels[k / 2][k % 2]));
}

static void only_what_is_read_goes_up_and_what_is_written_comes_down(void **state)
{
    const Recipe recipe = {5, {W, R, RW, W, R}, FLA_SUCCESS};

    use_machine(state);
    fill_row(&row, false);

    FLASH_Kernel kernel = kernel_for("mix", &recipe, mix_on_cuda);

    FLASH_Queue_set_counting(TRUE);
    FLASH_Queue_begin();
    assert_success(submit_mix(kernel, recipe, 0));
    assert_success(FLASH_Axpy(FLA_ONE, block(&row, 1), block(&row, 0)));
    assert_success(FLASH_Kernel_free(&kernel));
    assert_null(kernel);
    assert_int_equal(cuda_calls, 1);
    assert_success(FLASH_Queue_end());
    assert_int_equal(counted(FLASH_COUNTER_BYTES_UPLOADED, NULL), 3 * BLOCK_BYTES);
    assert_in_range(counted(FLASH_COUNTER_BYTES_DOWNLOADED, NULL), 3 * BLOCK_BYTES,
                    4 * BLOCK_BYTES);
    assert_int_equal(counted(FLASH_COUNTER_TASKS, "mix"), 1);
    assert_int_equal(counted(FLASH_COUNTER_FLOPS, "mix"), 100);
    FLASH_Obj_free_without_buffer(&row.whole);
}

TEST(a_task_that_no_device_holds_runs_on_the_cpu)
{
    use_test_devices(1, "2", "512");
    fill_row(&row, false);

    FLASH_Kernel kernel = kernel_for("mix", &recipes[5], mix_on_cuda);

    assert_success(submit_mix(kernel, recipes[5], 0));
    assert_int_equal(cpu_calls, 1);
    assert_int_equal(cuda_calls, 0);
    assert_success(FLASH_Kernel_free(&kernel));
    FLASH_Obj_free_without_buffer(&row.whole);
}

static void a_failure_poisons_every_output_and_is_that_of_the_region(void **state)
{
    const Recipe two = {2, {RW, RW}, FLA_SUCCESS};
    const Recipe one_block = recipes[0];

    use_machine(state);
    fill_row(&row, false);

    FLASH_Kernel pair = kernel_for("two\nlines", &two, mix_on_cuda);
    FLASH_Kernel single = kernel_for("single", &one_block, mix_on_cuda);
    const double independent = row.array[2UL * ORDER * ORDER];

    FLASH_Queue_begin();
    assert_success(submit_mix(pair, (Recipe){2, {RW, RW}, 17}, 0));
    for (dim_t k = 0; k < 3; k++)
        assert_success(submit_mix(single, one_block, k));
    assert_success(submit_mix(single, (Recipe){1, {RW}, 3}, 3));
    assert_status(FLASH_Queue_end(), 17);
    assert_int_equal(cpu_calls + cuda_calls, 3);
    assert_true(row.array[2UL * ORDER * ORDER] == -independent / 2);

    assert_refused(submit_mix(pair, (Recipe){2, {RW, RW}, FLA_NOT_FINITE}, 0), FLA_NOT_FINITE,
                   "FLASH_Kernel_submit: two?lines failed: the kernel's function returned");
    assert_success(submit_mix(pair, two, 0));
    assert_success(FLASH_Queue_disable());
    assert_status(submit_mix(single, (Recipe){1, {RW}, 0}, 0), 0);
    assert_success(FLASH_Kernel_free(&pair));
    assert_success(FLASH_Kernel_free(&single));
    FLASH_Obj_free_without_buffer(&row.whole);
}

static void copy_to_pivot(const Arguments *arguments, const Tile tiles[], int *pivot)
{
    (void)arguments;
    memcpy(pivot, tile_address(tiles[0]), sizeof *pivot);
}

/* Has the device copy the bits of a float to the status, which needs no kernel of our own. */
static FLA_Error fail_late(const FLA_Obj blocks[], const void *is_simulated,
                           struct CUstream_st *stream, FLA_Error *status)
{
    const Tile bits = tile_of(blocks[0]);
    FLA_Obj target;

    if (*(const bool *)is_simulated)
        return test_device_run(&(KernelContext){NULL, (Stream *)stream, .pivot = status},
                               copy_to_pivot, &(Arguments){0}, &bits, 1)
            .code;

    FLA_Error code = FLA_Obj_create_without_buffer(FLA_FLOAT, 1, 1, &target);

    if (code != FLA_SUCCESS)
        return code;
    code = FLA_Obj_attach_cuda_buffer(status, 0, 0, stream, &target);
    if (code == FLA_SUCCESS)
        code = FLA_Copy(blocks[0], target);
    FLA_Obj_free_without_buffer(&target);
    return code;
}

static void work_in_the_stream_can_fail_the_task(void **state)
{
    const bool is_simulated = ((const Machine *)*state)->is_simulated;
    FLA_Error bits = 0;
    const FLA_Obj A = object_over(tile_packed(FLA_FLOAT, 1, 1, &bits), &(Base){0});

    use_machine(state);

    FLASH_Kernel kernel = kernel_for("late", &recipes[0], fail_late);

    bits = 1 << 30;
    assert_status(FLASH_Kernel_submit(kernel, &A, &is_simulated, 1, 0), 1 << 30);
    bits = -(1 << 30);
    assert_refused(FLASH_Kernel_submit(kernel, &A, &is_simulated, 1, 0), -(1 << 30),
                   "late failed: its work on the device set an error");
    assert_success(FLASH_Kernel_free(&kernel));
}

/* blocks[1] := chol(blocks[1]). The integers only travel. */
static FLA_Error factor_on_cpu(const FLA_Obj blocks[], const void *arguments)
{
    return arguments ? FLA_FAILURE : FLA_Chol(FLA_LOWER_TRIANGULAR, blocks[1]);
}

/* NOLINTBEGIN(readability-non-const-parameter) */
static FLA_Error factor_on_cuda(const FLA_Obj blocks[], const void *arguments,
                                struct CUstream_st *stream, FLA_Error *status)
{
    (void)stream, (void)status;
    return factor_on_cpu(blocks, arguments);
}
/* NOLINTEND(readability-non-const-parameter) */

static void a_call_that_waits_works_inside_a_task(void **state)
{
    int integers[] = {7, 8, 9};
    double numbers[] = {4, 2, NAN, 10};
    const FLA_Obj blocks[] = {object_over(tile_packed(FLA_INT, 1, 3, integers), &(Base){0}),
                              object_over(tile_packed(FLA_DOUBLE, 2, 2, numbers), &(Base){0})};
    FLASH_Kernel kernel = NULL;

    use_machine(state);
    assert_success(FLASH_Kernel_create("f", 2, (FLASH_Access[]){RW, RW}, factor_on_cpu, &kernel));
    assert_success(FLASH_Kernel_set_cuda_function(kernel, factor_on_cuda));
    FLASH_Queue_set_counting(TRUE);
    assert_success(FLASH_Kernel_submit(kernel, blocks, NULL, 0, 0));
    assert_true(fabs(numbers[0] - 2) + fabs(numbers[1] - 1) + fabs(numbers[3] - 3) < 1e-14);
    assert_memory_equal(integers, ((int[]){7, 8, 9}), sizeof integers);
    assert_int_equal(counted(FLASH_COUNTER_TASKS, NULL), 1);
    assert_machine_was_used(state);
    numbers[3] = -1;
    assert_status(FLASH_Kernel_submit(kernel, blocks, NULL, 0, 0), 1);
    assert_success(FLASH_Kernel_free(&kernel));
}

TEST(a_flat_call_waits_for_every_written_block)
{
    const Recipe recipe = {2, {RW, R}, FLA_SUCCESS};
    double numbers[] = {8, 2};
    const FLA_Obj blocks[] = {object_over(tile_packed(FLA_DOUBLE, 1, 1, numbers), &(Base){0}),
                              object_over(tile_packed(FLA_DOUBLE, 1, 1, numbers + 1), &(Base){0})};
    FLASH_Kernel kernel = kernel_for("mix", &recipe, NULL);
    double value = 0;

    use_test_devices(0, "1", NULL);
    FLASH_Queue_begin();
    assert_success(FLASH_Kernel_submit(kernel, blocks, &recipe, sizeof recipe, 0));
    FLA_Obj_extract_real_scalar(blocks[1], &value);
    assert_true(value == 2 && numbers[0] == 8);
    FLA_Obj_extract_real_scalar(blocks[0], &value);
    assert_true(value == -3);
    assert_success(FLASH_Queue_end());
    assert_success(FLASH_Kernel_free(&kernel));
}

TEST(by_default_a_task_follows_its_graph_to_the_devices)
{
    use_test_devices(1, "2", NULL);
    restart_with("2", NULL, "auto", NULL);
    fill_row(&row, false);

    FLASH_Kernel kernel = kernel_for("mix", &recipes[0], mix_on_cuda);
    dim_t size = 512;
    FLA_Obj large;

    assert_success(submit_mix(kernel, recipes[0], 0));
    assert_int_equal(cuda_calls, 0);
    assert_success(FLA_Obj_create(FLA_FLOAT, size, size, 0, 0, &large));
    assert_success(FLA_Set(FLA_ONE, large));
    FLASH_Queue_begin();
    assert_success(FLASH_Kernel_submit(kernel, &large, recipes, sizeof recipes[0], 1e13));
    assert_success(submit_mix(kernel, recipes[0], 0));
    assert_success(FLASH_Queue_end());
    assert_int_equal(cuda_calls, 2);
    assert_success(FLASH_Kernel_free(&kernel));
    FLA_Obj_free(&large);
    FLASH_Obj_free_without_buffer(&row.whole);
}

TEST(the_records_escape_the_name_and_show_every_block)
{
    record_to("dag", "trace", 0, "2");
    fill_row(&row, false);

    FLASH_Kernel writer = kernel_for("a\"b\\&\t\xff", &recipes[2], NULL);
    FLASH_Kernel reader = kernel_for("look", &recipes[1], NULL);

    FLASH_Queue_set_counting(TRUE);
    FLASH_Queue_begin();
    assert_success(submit_mix(writer, recipes[2], 0));
    assert_success(submit_mix(reader, recipes[1], 0));
    assert_success(FLASH_Queue_end());
    assert_int_equal(counted(FLASH_COUNTER_TASKS, "a\"b\\&\t\xff"), 1);
    assert_int_equal(counted(FLASH_COUNTER_TASKS, FLASH_Queue_get_counted_kernel(0)), 1);
    assert_dag("dag", 2);
    assert_non_null(strstr(text_of("dag"), "\"a\\\"b\\\\&amp;?? A(0,0) A(0,2)\""));
    assert_int_equal(occurrences(text_of("dag"), " -> "), 1);
    assert_timeline("trace", 2);
    assert_non_null(strstr(text_of("trace"), "\"name\":\"a\\\"b\\\\&?? A(0,0) A(0,2)\""));
    assert_non_null(strstr(text_of("trace"), "\"name\":\"look\""));
    assert_non_null(strstr(text_of("trace"), "\"reads\":\"A(0,0) A(0,1)\""));
    assert_success(FLASH_Kernel_free(&writer));
    assert_success(FLASH_Kernel_free(&reader));
    FLASH_Obj_free_without_buffer(&row.whole);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_EVERY_MACHINE(a_graph_gives_the_result_of_sequential_order),
        ON_MACHINE(only_what_is_read_goes_up_and_what_is_written_comes_down, one_test_device),
        ON_MACHINE(only_what_is_read_goes_up_and_what_is_written_comes_down, one_gpu),
        cmocka_unit_test(a_task_that_no_device_holds_runs_on_the_cpu),
        ON_EVERY_MACHINE(a_failure_poisons_every_output_and_is_that_of_the_region),
        ON_MACHINE(work_in_the_stream_can_fail_the_task, one_test_device),
        ON_MACHINE(work_in_the_stream_can_fail_the_task, one_gpu),
        ON_SIMULATED_MACHINES(a_call_that_waits_works_inside_a_task),
        ON_MACHINE(a_call_that_waits_works_inside_a_task, one_gpu),
        ON_MACHINE(a_call_that_waits_works_inside_a_task, a_cramped_gpu_twice),
        cmocka_unit_test(a_flat_call_waits_for_every_written_block),
        cmocka_unit_test(by_default_a_task_follows_its_graph_to_the_devices),
        IN_SCRATCH(the_records_escape_the_name_and_show_every_block),
    };

    const int failures = cmocka_run_group_tests(tests, NULL, NULL);

    FLA_Finalize();
    return failures;
}
