/* Where a region is cut into several graphs, and what a failure leaves to the later ones. */
#include <stdatomic.h>
#include <sys/wait.h>

#include "base/object.h"
#include "records.h"
#include "support/shortage.h"

enum {
    ORDER = 2, /* of a block */
    BLOCKS = 513,
    PIVOT = 7
};

/* One array, as a flat matrix and as a row of blocks. */
static double array[ORDER * ORDER * BLOCKS];
static FLA_Obj flat, row;

static FLASH_Kernel update, replace;
static atomic_uint calls;

static FLA_Error give_status(const FLA_Obj blocks[], const void *status)
{
    (void)blocks;
    calls++;
    return *(const FLA_Error *)status;
}

static int create_objects(void **state)
{
    const dim_t size = ORDER;

    (void)state;
    calls = 0;
    assert_success(FLA_Obj_create_without_buffer(FLA_DOUBLE, size, size * BLOCKS, &flat));
    assert_success(FLA_Obj_attach_buffer(array, 1, size, &flat));
    assert_success(
        FLASH_Obj_create_without_buffer(FLA_DOUBLE, size, size * BLOCKS, 1, &size, &row));
    assert_success(FLASH_Obj_attach_buffer(array, 1, size, &row));
    assert_success(FLASH_Kernel_create("update", 1, (FLASH_Access[]){FLASH_ACCESS_READ_WRITE},
                                       give_status, &update));
    assert_success(FLASH_Kernel_create("replace", 1, (FLASH_Access[]){FLASH_ACCESS_WRITE},
                                       give_status, &replace));
    return 0;
}

static int free_objects(void **state)
{
    (void)state;
    FLASH_Kernel_free(&update);
    FLASH_Kernel_free(&replace);
    FLASH_Obj_free_without_buffer(&row);
    FLA_Obj_free_without_buffer(&flat);
    FLA_Finalize();
    return 0;
}

static FLA_Obj leaf(dim_t k)
{
    return FLASH_OBJ_PTR_AT(row)[k];
}

static FLA_Obj view(dim_t k)
{
    return part(flat, 0, k * ORDER, ORDER, ORDER);
}

static void submit_task(FLASH_Kernel kernel, FLA_Obj block, FLA_Error status)
{
    assert_success(FLASH_Kernel_submit(kernel, &block, &status, sizeof status, 0));
}

/* The longest paths, added over the graphs, of two tasks on each of so many blocks. */
static double path_over(FLA_Obj (*block)(dim_t k), dim_t count)
{
    FLASH_Queue_set_counting(TRUE);
    FLASH_Queue_begin();
    for (dim_t k = 0; k < 2 * count; k++)
        submit_task(update, block(k / 2), FLA_SUCCESS);
    assert_success(FLASH_Queue_end());
    return FLASH_Queue_get_counter(FLASH_COUNTER_CRITICAL_TASKS, NULL, FLASH_COUNT_ALL);
}

TEST(a_graph_takes_any_number_of_flat_views_and_leaves)
{
    use_test_devices(0, "2", NULL);
    assert_int_equal(path_over(view, 512), 2);
    assert_int_equal(path_over(view, 513), 2);
    assert_int_equal(path_over(leaf, 513), 2);
}

/* Whether a task that reads the block runs, in a region that has failed. */
static bool is_readable(FLA_Obj block)
{
    const unsigned before = calls;

    submit_task(update, block, FLA_SUCCESS);
    assert_status(FLA_Obj_wait(block), PIVOT);
    return calls > before;
}

static void begin_with_failure(void)
{
    FLASH_Queue_begin();
    submit_task(update, leaf(0), PIVOT);
}

enum {
    WAYS_TO_WAIT = 5,
    WAYS_TO_REPAIR = 6
};

static void wait_for_tasks(unsigned way)
{
    double corner = 0;

    if (way == 0)
        assert_status(FLA_Obj_wait(leaf(0)), PIVOT);
    else if (way == 1)
        FLA_Obj_extract_real_scalar(part(flat, 0, 0, 1, 1), &corner);
    else if (way == 2)
        assert_success(FLASH_Kernel_set_cuda_function(replace, NULL));
    else if (way == 3)
        assert_success(FLA_Scal(FLA_TWO, view(1)));
    else
        assert_status(FLA_Obj_acquire(view(1)), PIVOT);
    assert_int_equal(calls, 1);
}

static void a_wait_keeps_what_a_failure_has_poisoned(void **state)
{
    use_machine(state);
    for (unsigned way = 0; way < WAYS_TO_WAIT; way++) {
        calls = 0;
        begin_with_failure();
        wait_for_tasks(way);
        assert_false(is_readable(leaf(0)));
        assert_false(is_readable(view(0)));
        assert_true(is_readable(leaf(1)));

        /* It spreads to what cancelled tasks write, and not to what they only read. */
        assert_success(FLASH_Axpy(FLA_ONE, leaf(0), leaf(2)));
        assert_success(FLASH_Axpy(FLA_ONE, part(flat, 0, 1, ORDER, ORDER), view(3)));
        assert_status(FLA_Obj_wait(flat), PIVOT);
        assert_false(is_readable(leaf(2)) || is_readable(leaf(3)));
        assert_true(is_readable(leaf(1)));
        assert_status(FLASH_Queue_end(), PIVOT);
    }
    assert_success(FLA_Obj_release(view(1)));
}

static void repair(unsigned way)
{
    if (way == 0) {
        submit_task(replace, leaf(0), FLA_SUCCESS);
    } else if (way == 1) {
        submit_task(replace, view(0), FLA_SUCCESS);
    } else if (way == 2) {
        assert_success(FLA_Copy(view(1), view(0)));
    } else if (way == 3) {
        *FLA_DOUBLE_PTR(view(0)) = 1;
    } else if (way == 4) {
        assert_status(FLA_Obj_acquire(leaf(0)), PIVOT);
        assert_success(FLA_Obj_release(leaf(0)));
    } else {
        assert_status(FLASH_Queue_end(), PIVOT);
        FLASH_Queue_begin();
        submit_task(update, leaf(1), PIVOT);
    }
}

static void a_write_or_the_end_of_the_region_clears_it(void **state)
{
    use_machine(state);
    for (unsigned way = 0; way < WAYS_TO_REPAIR; way++) {
        begin_with_failure();
        assert_status(FLA_Obj_wait(flat), PIVOT);
        repair(way);
        assert_status(FLA_Obj_wait(flat), PIVOT);
        assert_true(is_readable(leaf(0)));
        assert_status(FLASH_Queue_end(), PIVOT);
    }
}

static void fail_in_shortage(void *unused)
{
    (void)unused;
    calls = 0;
    begin_with_failure();
    capture_messages();
    shortage_begin();

    const FLA_Error status = FLA_Obj_wait(flat);

    shortage_end();
    assert_status(status, PIVOT);
    if (shortage_has_struck())
        assert_one_message(FLA_WARNING, "no memory to remember");
    else
        assert_false(is_readable(leaf(0)));
    assert_status(FLASH_Queue_end(), PIVOT);
    FLA_Error_handler_set(NULL, NULL);
}

TEST(what_is_forgotten_for_want_of_memory_is_reported)
{
    use_test_devices(0, "1", NULL);
    assert_true(for_each_failed_allocation(fail_in_shortage, NULL) > 0);
}

static const char *const causes[][2] = {
    {"FLASH_Kernel_submit", "its blocks overlap blocks of another shape"},
    {"FLASH_Scal", "its blocks overlap blocks of another shape"},
    {"FLA_Scal", "it needs a graph of its own"},
    {"FLA_Scal", "it waits for its own tasks"},
    {"FLA_Random_matrix", "it writes, outside any task,"},
    {"FLA_Obj_extract_real_scalar", "it reads, outside any task,"},
    {"FLA_Obj_wait", "the program will read"},
    {"FLA_Obj_acquire", "the program will write"},
    {"FLA_Obj_buffer_as", "it gives the program a pointer"},
    {"FLA_Obj_free_without_buffer", "it frees"},
    {"FLASH_Kernel_set_cuda_function", "tasks may be using the kernel"},
    {"fork", "the child"},
    {"FLA_Finalize", "the library stops"},
};

/* Causes each of those in turn, with a task pending before each call. */
static void cause_barriers(void)
{
    double corner = 0;
    FLA_Obj alias;

    assert_success(FLA_Obj_create_without_buffer(FLA_DOUBLE, 1, 1, &alias));
    assert_success(FLA_Obj_attach_buffer(array, 1, 1, &alias));
    FLASH_Queue_begin();
    submit_task(update, leaf(0), FLA_SUCCESS);
    submit_task(update, view(0), FLA_SUCCESS);
    assert_success(FLASH_Scal(FLA_TWO, leaf(0)));
    assert_success(FLA_Scal(FLA_TWO, part(flat, 0, 0, ORDER, 4UL * TEST_BLOCK)));
    submit_task(update, leaf(0), FLA_SUCCESS);
    assert_success(FLA_Random_matrix(flat));
    submit_task(update, leaf(0), FLA_SUCCESS);
    FLA_Obj_extract_real_scalar(alias, &corner);
    submit_task(update, leaf(0), FLA_SUCCESS);
    assert_success(FLA_Obj_wait(flat));
    submit_task(update, leaf(0), FLA_SUCCESS);
    assert_success(FLA_Obj_acquire(flat));
    submit_task(update, leaf(0), FLA_SUCCESS);
    assert_non_null(FLA_DOUBLE_PTR(flat));
    submit_task(update, leaf(0), FLA_SUCCESS);
    FLA_Obj_free_without_buffer(&alias);
    submit_task(update, leaf(0), FLA_SUCCESS);
    assert_success(FLASH_Kernel_set_cuda_function(replace, NULL));
    submit_task(update, leaf(0), FLA_SUCCESS);

    const pid_t child = fork();

    if (child == 0)
        _exit(0);
    assert_int_equal(waitpid(child, NULL, 0), child);
    submit_task(update, leaf(0), FLA_SUCCESS);
    FLA_Finalize();
}

static void assert_causes(const char *path, const char *between)
{
    const char *text = text_of(path);

    assert_int_equal(occurrences(text, "barrier in "), COUNT(causes));
    for (size_t k = 0; k < COUNT(causes); k++) {
        text = strstr(text, "barrier in ") + strlen("barrier in ");
        assert_ptr_equal(strstr(text, causes[k][0]), text);
        text = strstr(text, between) + strlen(between);
        assert_ptr_equal(strstr(text, causes[k][1]), text);
    }
}

TEST(the_graph_and_the_timeline_say_what_caused_each_barrier)
{
    record_to("dag", "trace", 0, "2");
    create_objects(state);
    cause_barriers();

    /* The ordinary end of a call or of a region is no barrier. */
    submit_task(update, leaf(0), FLA_SUCCESS);
    path_over(leaf, 1);
    assert_causes("dag", ": ");
    assert_causes("trace", "\"reason\":\"");
    free_objects(state);
}

#define WITH_OBJECTS(test) cmocka_unit_test_setup_teardown(test, create_objects, free_objects)
#define WITH_OBJECTS_ON(test, machine)                                                             \
    {                                                                                              \
#test " on " #machine, test, create_objects, free_objects, &(machine)                      \
    }

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_OBJECTS(a_graph_takes_any_number_of_flat_views_and_leaves),
        WITH_OBJECTS_ON(a_wait_keeps_what_a_failure_has_poisoned, the_cpu),
        WITH_OBJECTS_ON(a_wait_keeps_what_a_failure_has_poisoned, one_test_device),
        WITH_OBJECTS_ON(a_write_or_the_end_of_the_region_clears_it, the_cpu),
        WITH_OBJECTS_ON(a_write_or_the_end_of_the_region_clears_it, one_test_device),
        WITH_OBJECTS(what_is_forgotten_for_want_of_memory_is_reported),
        IN_SCRATCH(the_graph_and_the_timeline_say_what_caused_each_barrier),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
