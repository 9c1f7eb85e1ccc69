/* Which thread, or device, each policy gives a task to. */
#include <stdatomic.h>

#include "dispatch/dispatch.h"
#include "supermatrix/sched/scheduler.h"
#include "support/inversion.h"
#include "support/machines.h"

enum {
    SIDE = 6,
    BLOCKS = SIDE * SIDE,
    UNTOUCHED = BLOCKS - 1 /* a block that is only read */
};

static Inversion grid;
static atomic_uint started, gate;
static unsigned order[BLOCKS], thread_of[BLOCKS];

static void await_count(atomic_uint *count, unsigned least)
{
    for (int tries = 0; tries < 600000 && *count < least; tries++)
        usleep(100);
}

/* Notes where and when it ran. It may then wait for the gate, or for so many tasks to start. */
static Status run_note(const KernelContext *context, const void *given, const Tile tiles[])
{
    const Arguments *arguments = given;

    (void)context, (void)tiles;
    thread_of[arguments->first_row] = this_thread();
    order[started++] = (unsigned)arguments->first_row;
    await_count(&gate, (unsigned)arguments->shift);
    await_count(&started, (unsigned)arguments->bandwidth);
    return status_ok;
}

static double unit_cost(const Tile tiles[])
{
    (void)tiles;
    return 1;
}

static const Kernel note = {"note", OPERANDS(READ, READ_WRITE), .multiplications = unit_cost,
                            .run = run_note};

static void submit_note(Arguments arguments, dim_t input, dim_t output)
{
    const FLA_Obj blocks[] = {FLASH_OBJ_PTR_AT(grid.blocks)[input],
                              FLASH_OBJ_PTR_AT(grid.blocks)[output]};
    Call call = {
        .function = "note", .executor = &graph_executor, .joins_region = true, .status = status_ok};

    begin_call(&call, (Operands){2, blocks, (FLASH_Access[]){READ, READ_WRITE}});
    submit(&call, &note, arguments, blocks);
    assert_success(end_call(&call));
}

static void begin_with(const char *threads)
{
    use_test_devices(0, threads, NULL);
    grid = inversion_create(2UL * SIDE - 1, 2);
    started = gate = 0;
    FLASH_Queue_set_sorting(FALSE);
    FLASH_Queue_begin();
}

static void end(void)
{
    assert_success(FLASH_Queue_end());
    inversion_free(&grid);
}

/* Six threads make a grid of 2 by 3. The blocks are written from the last to the first. */
TEST(each_map_gives_a_block_to_its_owner)
{
    for (FLASH_Data_aff map = 1; map <= FLASH_QUEUE_AFFINITY_ROUND_ROBIN; map++) {
        begin_with("6");
        FLASH_Queue_set_data_affinity(map);
        for (dim_t k = BLOCKS; k-- > 0;)
            submit_note((Arguments){.first_row = k}, UNTOUCHED, k);
        end();
        for (unsigned k = 0; k < BLOCKS; k++) {
            const unsigned i = k % SIDE;
            const unsigned j = k / SIDE;
            const unsigned owners[] = {i % 2 + j % 3 * 2, i, j, (BLOCKS - 1 - k) % 6};

            assert_int_equal(thread_of[k], owners[map - 1]);
        }
    }
}

static FLA_Error note_thread(const FLA_Obj blocks[], const void *index)
{
    (void)blocks;
    thread_of[*(const dim_t *)index] = this_thread();
    return FLA_SUCCESS;
}

/* A reader's owner must not depend on whether its block's first writer has been submitted yet. */
TEST(a_task_that_only_reads_takes_a_turn_for_its_first_block)
{
    const FLASH_Access reads = FLASH_ACCESS_READ;
    FLASH_Kernel reader = NULL;

    begin_with("6");
    FLASH_Queue_set_data_affinity(FLASH_QUEUE_AFFINITY_ROUND_ROBIN);
    assert_success(FLASH_Kernel_create("reader", 1, &reads, note_thread, &reader));
    for (dim_t k = 0; k < SIDE; k++)
        assert_success(
            FLASH_Kernel_submit(reader, &FLASH_OBJ_PTR_AT(grid.blocks)[k], &k, sizeof k, 1));
    for (dim_t k = SIDE; k-- > 0;)
        submit_note((Arguments){.first_row = SIDE + k}, UNTOUCHED, k);
    end();
    for (unsigned k = 0; k < 2 * SIDE; k++)
        assert_int_equal(thread_of[k], k % SIDE);
    assert_success(FLASH_Kernel_free(&reader));
}

/* Both tasks belong to one thread, and the first does not end until the second has started. */
TEST(stealing_takes_from_a_busy_owner)
{
    for (dim_t row = 0; row < 2; row++) {
        begin_with("2");
        FLASH_Queue_set_data_affinity(FLASH_QUEUE_AFFINITY_1D_ROW_BLOCK_CYCLIC);
        FLASH_Queue_set_work_stealing(TRUE);
        submit_note((Arguments){.first_row = 0, .bandwidth = 2}, UNTOUCHED, row);
        submit_note((Arguments){.first_row = 1}, UNTOUCHED, row + SIDE);
        end();
        assert_int_not_equal(thread_of[0], thread_of[1]);
    }
}

/*
 * The one worker runs everything. While it is in task 0, there come task 1, which is ready at once;
 * task 2, which updates the output of 0; and task 3, which reads that of 2.
 */
static void assert_order(void (*turn)(FLA_Bool on), FLA_Bool on, const unsigned expected[4])
{
    begin_with("2");
    turn(on);
    submit_note((Arguments){.first_row = 0, .shift = 1}, UNTOUCHED, 0);
    await_count(&started, 1);
    submit_note((Arguments){.first_row = 1}, UNTOUCHED, 1);
    submit_note((Arguments){.first_row = 2}, UNTOUCHED, 0);
    submit_note((Arguments){.first_row = 3}, 0, 2);
    gate = 1;
    await_count(&started, 4);
    end();
    assert_memory_equal(order, expected, 4 * sizeof order[0]);
}

TEST(caching_prefers_the_blocks_that_a_thread_wrote)
{
    assert_order(FLASH_Queue_set_caching, FALSE, (unsigned[]){0, 1, 2, 3});
    assert_order(FLASH_Queue_set_caching, TRUE, (unsigned[]){0, 2, 1, 3});
}

TEST(stealing_prefers_the_tasks_that_a_thread_released)
{
    assert_order(FLASH_Queue_set_work_stealing, TRUE, (unsigned[]){0, 2, 3, 1});
}

/* In an inversion of 4 by 4 blocks, i - j + 1 tasks write block (i, j). */
TEST(the_maps_bind_tasks_to_devices)
{
    static const unsigned long tasks[][2] = {
        [FLASH_QUEUE_AFFINITY_1D_ROW_BLOCK_CYCLIC] = {7, 13},
        [FLASH_QUEUE_AFFINITY_1D_COLUMN_BLOCK_CYCLIC] = {13, 7}};
    RuntimeInfo info;

    for (FLASH_Data_aff map = 2; map <= 3; map++) {
        Inversion a = inversion_create(4UL * TEST_BLOCK, TEST_BLOCK);

        use_test_devices(2, "2", NULL);
        FLASH_Queue_set_data_affinity(map);
        assert_success(invert_blocks(&a));
        assert_true(is_inverted(&a));
        get_runtime_info(&info);
        assert_int_equal(info.devices[0].tasks, tasks[map][0]);
        assert_int_equal(info.devices[1].tasks, tasks[map][1]);
        inversion_free(&a);
    }
}

static int by_columns_backwards(const FLASH_Task_info *task, unsigned count)
{
    return task->row == 0 ? FLASH_ANYWHERE : (int)(task->row * count - 1 - task->column % count);
}

static double latest(const FLASH_Task_info *task)
{
    return strcmp(task->kernel, "note") == 0 && task->flops == 2 ? (double)task->number : NAN;
}

/* The first row runs anywhere. The places of the later rows are taken modulo the count. */
TEST(a_registered_policy_places_tasks)
{
    assert_success(
        FLASH_Queue_register_policy("backwards", (FLASH_Policy){.place = by_columns_backwards}));
    begin_with("6");
    assert_success(FLASH_Queue_set_policy("backwards"));
    for (dim_t k = 0; k < UNTOUCHED; k++)
        submit_note((Arguments){.first_row = k}, UNTOUCHED, k);
    end();
    assert_int_equal(started, UNTOUCHED);
    for (unsigned k = 0; k < UNTOUCHED; k++)
        assert_true(k % SIDE == 0 || thread_of[k] == SIDE - 1 - k / SIDE);

    use_test_devices(2, "1", NULL);
    grid = inversion_create(4UL * TEST_BLOCK, TEST_BLOCK);
    assert_success(FLASH_Queue_set_policy("backwards"));
    FLASH_Queue_set_counting(TRUE);
    assert_success(FLASH_Scal(FLA_TWO, part(grid.blocks, 1, 0, 3, 3)));
    assert_true(FLASH_Queue_get_counter(FLASH_COUNTER_TASKS, NULL, 0) == 3);
    assert_true(FLASH_Queue_get_counter(FLASH_COUNTER_TASKS, NULL, 1) == 6);
    inversion_free(&grid);
}

/* One thread runs nothing until the region ends. Restarting the library undoes the choice. */
TEST(a_registered_policy_orders_tasks)
{
    assert_success(FLASH_Queue_register_policy("latest", (FLASH_Policy){.urgency = latest}));
    for (unsigned round = 0; round < 2; round++) {
        begin_with("1");
        if (round == 0)
            assert_success(FLASH_Queue_set_policy("latest"));
        for (dim_t k = 0; k < SIDE; k++)
            submit_note((Arguments){.first_row = k}, UNTOUCHED, k);
        end();
        for (unsigned k = 0; k < SIDE; k++)
            assert_int_equal(order[k], round == 0 ? SIDE - 1 - k : k);
    }
}

TEST(registered_policies_go_by_name)
{
    unsigned index = 0;

    while (FLASH_Queue_get_policy_name(index))
        index++;
    assert_success(FLASH_Queue_register_policy("third", (FLASH_Policy){.urgency = latest}));
    assert_string_equal(FLASH_Queue_get_policy_name(index), "third");
    assert_refused(FLASH_Queue_register_policy("third", (FLASH_Policy){.urgency = latest}),
                   FLA_INVALID_VALUE, "taken");
    assert_refused(FLASH_Queue_register_policy("none", (FLASH_Policy){0}), FLA_NULL_POINTER,
                   "NULL");
    assert_refused(FLASH_Queue_set_policy("none"), FLA_INVALID_VALUE, "none");
    assert_null(FLASH_Queue_get_policy_name(index + 1));
    assert_success(FLASH_Queue_set_policy(NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_registered_policy_places_tasks),
        cmocka_unit_test(a_registered_policy_orders_tasks),
        cmocka_unit_test(registered_policies_go_by_name),
        cmocka_unit_test(each_map_gives_a_block_to_its_owner),
        cmocka_unit_test(a_task_that_only_reads_takes_a_turn_for_its_first_block),
        cmocka_unit_test(stealing_takes_from_a_busy_owner),
        cmocka_unit_test(caching_prefers_the_blocks_that_a_thread_wrote),
        cmocka_unit_test(stealing_prefers_the_tasks_that_a_thread_released),
        cmocka_unit_test(the_maps_bind_tasks_to_devices),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
