/* The order of tasks, the window, and what may run inside a task. */
#include <stdatomic.h>

#include "dispatch/dispatch.h"
#include "dispatch/parallel.h"
#include "supermatrix/graph/graph.h"
#include "support/inversion.h"
#include "support/machines.h"

static atomic_ulong started;
static dim_t order[16];
static const Inversion *nested;

/* Notes its number, and inverts `nested` if there is one. */
static Status run_note(const KernelContext *context, const void *given, const Tile tiles[])
{
    const Arguments *arguments = given;

    (void)context;
    (void)tiles;
    order[started % COUNT(order)] = arguments->first_row;
    started++;
    return (Status){nested ? invert_flat(nested) : FLA_SUCCESS, NULL};
}

static double unit_cost(const Tile tiles[])
{
    (void)tiles;
    return 1;
}

static const Kernel note = {"note", OPERANDS(READ, READ_WRITE), .multiplications = unit_cost,
                            .run = run_note};
static Inversion grid;

/* A task that reads one block and updates another. */
static void submit_note(dim_t number, dim_t input, dim_t output)
{
    const FLA_Obj blocks[] = {FLASH_OBJ_PTR_AT(grid.blocks)[input],
                              FLASH_OBJ_PTR_AT(grid.blocks)[output]};
    Call call = {
        .function = "note", .executor = &graph_executor, .joins_region = true, .status = status_ok};

    begin_call(&call, (Operands){2, blocks, (FLASH_Access[]){READ, READ_WRITE}});
    submit(&call, &note, (Arguments){.first_row = number}, blocks);
    assert_success(end_call(&call));
}

static void begin_with(const char *threads)
{
    use_test_devices(0, threads, NULL);
    grid = inversion_create(3, 1);
    started = 0;
    FLASH_Queue_begin();
}

static void end(void)
{
    assert_success(FLASH_Queue_end());
    inversion_free(&grid);
}

/* Task 0 stands alone. Task 1 holds up 2 by reading what it writes, and 3, 4, 5 are a chain. */
static void submit_paths_of_three_lengths(void)
{
    submit_note(0, 0, 1);
    submit_note(1, 2, 3);
    submit_note(2, 0, 2);
    submit_note(3, 0, 4);
    submit_note(4, 4, 5);
    submit_note(5, 0, 5);
}

TEST(the_critical_path_goes_first)
{
    begin_with("1");
    submit_paths_of_three_lengths();
    end();
    assert_memory_equal(order, ((dim_t[]){3, 1, 4, 0, 2, 5}), 6 * sizeof order[0]);
}

TEST(without_sorting_the_earliest_goes_first)
{
    begin_with("1");
    FLASH_Queue_set_sorting(FALSE);
    submit_paths_of_three_lengths();
    end();
    assert_memory_equal(order, ((dim_t[]){0, 1, 2, 3, 4, 5}), 6 * sizeof order[0]);
}

TEST(tasks_start_while_the_region_is_open)
{
    begin_with("2");
    submit_note(0, 0, 1);
    for (int tries = 0; tries < 60000 && started == 0; tries++)
        usleep(1000);
    assert_int_equal(started, 1);
    end();
}

TEST(the_window_bounds_the_pending_tasks)
{
    begin_with("1");
    for (dim_t k = 1; k <= 5 * (dim_t)WINDOW; k++) {
        submit_note(k, 0, 1 + k % 8);
        assert_true(k - started <= WINDOW);
    }
    end();
    assert_int_equal(started, 5 * WINDOW);
}

/* With one thread, a deferred task would run only when the region ends. */
static dim_t tasks_run_at_once(dim_t n, dim_t block_size, FLA_Bool counts)
{
    Inversion a = inversion_create(n, block_size);
    RuntimeInfo info;

    use_test_devices(0, "1", NULL);
    fewest_flops_to_defer = default_flops_to_defer;
    FLASH_Queue_set_counting(counts);
    FLASH_Queue_begin();
    assert_success(invert_blocks(&a));
    get_runtime_info(&info);
    assert_success(FLASH_Queue_end());
    fewest_flops_to_defer = 0;
    assert_true(is_inverted(&a));
    inversion_free(&a);
    return info.cpu_tasks;
}

TEST(only_tiny_tasks_of_an_unobserved_graph_run_at_once)
{
    assert_int_equal(tasks_run_at_once(40, 4, FALSE), inversion_tasks(10));
    assert_int_equal(tasks_run_at_once(40, 4, TRUE), 0);
    assert_int_equal(tasks_run_at_once(128, 32, FALSE), 0);
}

TEST(a_tiny_task_that_fails_cancels_those_that_need_it)
{
    Inversion a = inversion_create(12, 4);
    Inversion b = inversion_create(12, 4);

    use_test_devices(0, "2", NULL);
    fewest_flops_to_defer = default_flops_to_defer;
    FLASH_Queue_begin();
    FLASH_Chol(FLA_LOWER_TRIANGULAR, a.blocks); /* all ones, so the second pivot is zero */
    FLASH_Trmm(FLA_LEFT, FLA_LOWER_TRIANGULAR, FLA_NO_TRANSPOSE, FLA_NONUNIT_DIAG, FLA_ONE,
               a.blocks, b.blocks);
    assert_status(FLASH_Queue_end(), 1);
    fewest_flops_to_defer = 0;
    assert_true(is_original(&b));
    inversion_free(&a);
    inversion_free(&b);
}

/* Each waits for the other to start, which it would do in vain if they took turns. */
static void meet(const void *context, unsigned index, unsigned count)
{
    bool *const *has_met = context;

    started++;
    for (int k = 0; k < 100000 && started < count; k++)
        usleep(100);
    (*has_met)[index] = started == count;
}

TEST(the_iterations_of_a_parallel_loop_run_side_by_side)
{
    bool has_met[2] = {false, false};

    use_test_devices(0, "2", NULL);
    fewest_flops_to_defer = default_flops_to_defer;
    started = 0;
    parallel_for(meet, &(bool *){has_met}, COUNT(has_met));
    fewest_flops_to_defer = 0;
    assert_true(has_met[0] && has_met[1]);
}

TEST(a_flat_call_inside_a_task_runs_inline)
{
    Inversion a = inversion_create(50, TEST_BLOCK);
    RuntimeInfo info;

    for (int on_worker = 0; on_worker < 2; on_worker++) {
        begin_with(on_worker ? "2" : "1");
        nested = &a;
        submit_note(0, 0, 1);
        while (on_worker && started == 0)
            usleep(100);
        end();
        get_runtime_info(&info);
        assert_int_equal(info.cpu_tasks, 1);
        assert_true(on_worker ? is_original(&a) : is_inverted(&a));
    }
    nested = NULL;
    inversion_free(&a);
}

TEST(switches_keep_what_they_are_given)
{
    restart_with("3", NULL, "cpu", NULL);
    assert_true(FLASH_Queue_get_enabled() && FLASH_Queue_get_sorting() &&
                !FLASH_Queue_get_enabled_gpu());
    assert_int_equal(FLASH_Queue_get_num_threads(), 3);

    FLASH_Queue_set_num_threads(5);
    FLASH_Queue_enable_gpu();
    FLASH_Queue_set_caching(TRUE);
    FLASH_Queue_set_work_stealing(TRUE);
    FLASH_Queue_set_data_affinity(FLASH_QUEUE_AFFINITY_ROUND_ROBIN);
    FLASH_Queue_set_verbose_output(FLASH_QUEUE_VERBOSE_READABLE);
    FLASH_Queue_set_gpu_num_blocks(9);
    capture_messages();
    FLASH_Queue_set_data_affinity(5);
    assert_one_message(FLA_INVALID_VALUE,
                       "affinity is 5, not FLASH_QUEUE_AFFINITY_NONE, _2D_BLOCK_CYCLIC, "
                       "_1D_ROW_BLOCK_CYCLIC, _1D_COLUMN_BLOCK_CYCLIC or _ROUND_ROBIN");
    capture_messages();
    FLASH_Queue_set_verbose_output(-1);
    assert_one_message(FLA_INVALID_VALUE,
                       "verbose is -1, not FLASH_QUEUE_VERBOSE_NONE, _READABLE or _GRAPHVIZ");
    capture_messages();
    FLASH_Queue_set_num_threads(5000);
    assert_one_message(FLA_INVALID_VALUE, "threads is 5000");

    assert_int_equal(FLASH_Queue_get_num_threads(), 5);
    assert_true(FLASH_Queue_get_enabled_gpu() && FLASH_Queue_get_caching() &&
                FLASH_Queue_get_work_stealing());
    assert_int_equal(FLASH_Queue_get_data_affinity(), FLASH_QUEUE_AFFINITY_ROUND_ROBIN);
    assert_int_equal(FLASH_Queue_get_verbose_output(), FLASH_QUEUE_VERBOSE_READABLE);
    assert_int_equal(FLASH_Queue_get_gpu_num_blocks(), 9);
    FLA_Finalize();
    assert_int_equal(FLASH_Queue_get_num_threads(), 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_critical_path_goes_first),
        cmocka_unit_test(without_sorting_the_earliest_goes_first),
        cmocka_unit_test(tasks_start_while_the_region_is_open),
        cmocka_unit_test(the_window_bounds_the_pending_tasks),
        cmocka_unit_test(only_tiny_tasks_of_an_unobserved_graph_run_at_once),
        cmocka_unit_test(a_tiny_task_that_fails_cancels_those_that_need_it),
        cmocka_unit_test(the_iterations_of_a_parallel_loop_run_side_by_side),
        cmocka_unit_test(a_flat_call_inside_a_task_runs_inline),
        cmocka_unit_test(switches_keep_what_they_are_given),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
