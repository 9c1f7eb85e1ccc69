/* Several calling threads, and what the program around us keeps. */
#include <dirent.h>
#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>

#include "backends/cpu/openblas.h"
#include "base/elements.h"
#include "supermatrix/device/devices.h"
#include "support/inversion.h"
#include "support/machines.h"

enum {
    CALLERS = 8,
    ORDER = 3 * TEST_BLOCK + 1
};

static Inversion shared;

static void run_callers(void *(*body)(void *), Inversion own[CALLERS])
{
    pthread_t threads[CALLERS];

    for (int k = 0; k < CALLERS; k++)
        assert_int_equal(pthread_create(&threads[k], NULL, body, &own[k]), 0);
    for (int k = 0; k < CALLERS; k++) {
        void *succeeded = NULL;

        assert_int_equal(pthread_join(threads[k], &succeeded), 0);
        assert_non_null(succeeded);
        assert_true(is_inverted(&own[k]));
        inversion_free(&own[k]);
    }
}

static void run_callers_with_matrices(void *(*body)(void *))
{
    Inversion own[CALLERS];

    for (int k = 0; k < CALLERS; k++)
        own[k] = inversion_create(ORDER, TEST_BLOCK);
    run_callers(body, own);
}

static void *copy_and_invert(void *argument)
{
    const Inversion *own = argument;
    bool right = true;

    for (int round = 0; round < 10; round++) {
        own->array[0] = 0;
        FLASH_Queue_begin();
        right &= invert_blocks(own) == FLA_SUCCESS;
        right &= FLASH_Copy(shared.blocks, own->blocks) == FLA_SUCCESS;
        right &= invert_blocks(own) == FLA_SUCCESS;
        right &= FLASH_Queue_end() == 0 && is_inverted(own);
        right &= invert_flat(own) == FLA_SUCCESS && invert_blocks(own) == FLA_SUCCESS;
    }
    return right ? argument : NULL;
}

static void threads_have_their_own_regions_and_share_inputs(void **state)
{
    use_machine(state);
    shared = inversion_create(ORDER, TEST_BLOCK);
    run_callers_with_matrices(copy_and_invert);
    inversion_free(&shared);
}

static void *leave_region_open(void *own)
{
    FLASH_Queue_begin();
    return invert_blocks(own) == FLA_SUCCESS ? own : NULL;
}

TEST(a_thread_that_ends_finishes_its_region)
{
    use_test_devices(0, "1", NULL);
    run_callers_with_matrices(leave_region_open);
}

static bool factors_two_by_two(FLA_Datatype type, FLA_Error (*factor)(FLA_Uplo, FLA_Obj))
{
    const Tile a = tile_packed(type, 2, 2, (double[8]){0});
    FLA_Obj A;

    for (dim_t k = 0; k < 4; k++)
        tile_put(a, k % 2, k / 2, (Scalar){(double[]){4, 2, 2, 10}[k], 0});

    const bool right = FLA_Obj_create_without_buffer(type, 2, 2, &A) == FLA_SUCCESS &&
                       FLA_Obj_attach_buffer(a.memory, 1, 2, &A) == FLA_SUCCESS &&
                       factor(FLA_LOWER_TRIANGULAR, A) == FLA_SUCCESS;

    FLA_Obj_free_without_buffer(&A);
    return right && tile_get(a, 0, 0).real == 2 && tile_get(a, 1, 0).real == 1 &&
           tile_get(a, 1, 1).real == 3;
}

static void *factor_small_matrices(void *own)
{
    bool right = true;

    for (int round = 0; round < 10000; round++) {
        right &= factors_two_by_two(all_types[round % 4], round % 25 ? FLA_Chol : FLASH_Chol);
        if (round % 2000 == 0)
            right &= invert_blocks(own) == FLA_SUCCESS;
    }
    return right ? own : NULL;
}

TEST(direct_calls_and_graphs_mix)
{
    restart_with("2", NULL, "cpu", NULL);
    run_callers_with_matrices(factor_small_matrices);
}

TEST(the_program_keeps_its_threaded_openblas_while_a_graph_runs)
{
    void *own = dlopen(OPENBLAS_LIBRARY, RTLD_NOW);
    int (*get_threads)(void) = dlsym(own, OPENBLAS_PREFIX "openblas_get_num_threads");
    void (*set_threads)(int) = dlsym(own, OPENBLAS_PREFIX "openblas_set_num_threads");
    Inversion a = inversion_create(ORDER, TEST_BLOCK);

    use_test_devices(0, "2", NULL);
    set_threads(2);

    const int before = get_threads();

    FLASH_Queue_begin();
    assert_success(invert_blocks(&a));
    assert_int_equal(get_threads(), before);
    set_threads(1);
    assert_success(FLASH_Queue_end());
    assert_int_equal(get_threads(), 1);
    inversion_free(&a);
}

/* A thread that has been joined may stay listed for a moment. */
static void assert_workers(int expected)
{
    int count = -1;

    for (int tries = 0; tries < 5000 && count != expected; tries++) {
        DIR *tasks = opendir("/proc/self/task");

        assert_non_null(tasks);
        count = 0;
        for (const struct dirent *task = NULL; (task = readdir(tasks));) {
            char text[300];

            snprintf(text, sizeof text, "/proc/self/task/%s/comm", task->d_name);

            FILE *comm = fopen(text, "r");

            count +=
                comm && fgets(text, sizeof text, comm) && strcmp(text, "triflame-worker\n") == 0;
            if (comm)
                fclose(comm);
        }
        closedir(tasks);
        usleep(1000);
    }
    assert_int_equal(count, expected);
}

TEST(the_pool_starts_late_persists_and_stops)
{
    Inversion a = inversion_create(ORDER, TEST_BLOCK);
    cpu_set_t before;
    cpu_set_t after;

    assert_int_equal(sched_getaffinity(0, sizeof before, &before), 0);
    use_test_devices(0, "3", NULL);
    assert_true(FLA_Initialized());
    assert_workers(0);
    assert_success(invert_flat(&a));
    assert_workers(2);
    FLASH_Queue_set_num_threads(5);
    assert_success(invert_flat(&a));
    assert_workers(4);

    FLASH_Queue_begin();
    assert_success(invert_blocks(&a));
    FLA_Finalize();
    assert_true(is_inverted(&a) && !FLA_Initialized());
    assert_workers(0);
    assert_int_equal(sched_getaffinity(0, sizeof after, &after), 0);
    assert_true(CPU_EQUAL(&before, &after));
    inversion_free(&a);
}

static void *ask_for_another_card(void *unused)
{
    restart_with("1", NULL, "cuda:19", NULL);
    (void)start_devices();
    return unused;
}

TEST(why_a_device_is_missing_outlasts_a_restart_by_another_thread)
{
    pthread_t thread;

    use_test_devices(1, "1", NULL);
    restart_with("1", NULL, "cuda:9", NULL);

    const Status status = start_devices();

    assert_int_equal(pthread_create(&thread, NULL, ask_for_another_card, NULL), 0);
    pthread_join(thread, NULL);
    assert_non_null(strstr(status.cause, "cuda:9 "));
}

static void invert_when_warned(FLA_Error code, const char *message, void *inversion)
{
    (void)code, (void)message;
    invert_blocks(inversion);
}

/* The warning of too many threads comes while the first graph is being made. */
TEST(the_handler_may_add_tasks_to_the_region)
{
    Inversion outer = inversion_create(ORDER, TEST_BLOCK);
    Inversion inner = inversion_create(ORDER, TEST_BLOCK);

    use_test_devices(0, NULL, NULL);
    assert_success(openblas_load().code);
    FLASH_Queue_set_num_threads(openblas_max_callers() + 1);
    FLA_Error_handler_set(invert_when_warned, &inner);
    FLASH_Queue_begin();
    assert_success(invert_blocks(&outer));
    assert_success(FLASH_Queue_end());
    FLA_Error_handler_set(NULL, NULL);
    assert_true(is_inverted(&outer) && is_inverted(&inner));
    FLA_Finalize();
    assert_workers(0);
    inversion_free(&outer);
    inversion_free(&inner);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_EVERY_MACHINE(threads_have_their_own_regions_and_share_inputs),
        cmocka_unit_test(a_thread_that_ends_finishes_its_region),
        cmocka_unit_test(direct_calls_and_graphs_mix),
        cmocka_unit_test(the_program_keeps_its_threaded_openblas_while_a_graph_runs),
        cmocka_unit_test(the_pool_starts_late_persists_and_stops),
        cmocka_unit_test(why_a_device_is_missing_outlasts_a_restart_by_another_thread),
        cmocka_unit_test(the_handler_may_add_tasks_to_the_region),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
