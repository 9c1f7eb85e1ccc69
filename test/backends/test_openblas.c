/* Calls that use OpenBLAS's own threads, beside graphs and forks. Each of its builds differs. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>

#include "backends/cpu/openblas.h"
#include "base/affinity.h"
#include "support/machines.h"

enum {
    SHORT = 96, /* makes no tasks, but OpenBLAS shares it among its threads */
    BY_TASKS = 120
};

/* The numbers differ from call to call, so that a buffer that two calls share will show. */
static bool squares_well(dim_t n, unsigned times)
{
    FLA_Obj A;
    FLA_Obj C;
    bool is_right = FLA_Obj_create(FLA_DOUBLE, n, n, 0, 0, &A) == FLA_SUCCESS &&
                    FLA_Obj_create(FLA_DOUBLE, n, n, 0, 0, &C) == FLA_SUCCESS;

    if (!is_right)
        return false;
    for (unsigned turn = 0; turn < times && is_right; turn++) {
        const double value = (double)(n + turn);

        for (dim_t k = 0; k < n * n; k++)
            FLA_DOUBLE_PTR(A)[k] = value;
        is_right =
            FLA_Gemm(FLA_NO_TRANSPOSE, FLA_NO_TRANSPOSE, FLA_ONE, A, A, FLA_ZERO, C) == FLA_SUCCESS;
        for (dim_t k = 0; k < n * n; k++)
            is_right = is_right && FLA_DOUBLE_PTR(C)[k] == (double)n * value * value;
    }
    FLA_Obj_free(&A);
    FLA_Obj_free(&C);
    return is_right;
}

static atomic_bool must_stop;

static void *make_graphs(void *is_right)
{
    while (!must_stop && *(bool *)is_right)
        *(bool *)is_right = squares_well(BY_TASKS, 10);
    return NULL;
}

TEST(short_calls_are_right_while_graphs_come_and_go)
{
    bool graphs_are_right = true;
    pthread_t thread;

    restart_with("2", NULL, "cpu", NULL);
    assert_int_equal(pthread_create(&thread, NULL, make_graphs, &graphs_are_right), 0);

    const bool is_right = squares_well(SHORT, 1500);

    must_stop = true;
    assert_int_equal(pthread_join(thread, NULL), 0);
    assert_true(is_right && graphs_are_right);
}

TEST(a_child_goes_on_after_a_short_call)
{
    int status = -1;

    restart_with("2", NULL, "cpu", NULL);
    assert_true(squares_well(SHORT, 1));

    const pid_t child = fork();

    if (child == 0) {
        alarm(60);
        _exit(!squares_well(SHORT, 1));
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

/*
 * An OpenBLAS that is not private calls back through the drop-in. Workers could wait for a fork
 * that waits for us.
 */
TEST(a_call_from_inside_openblas_needs_no_other_thread)
{
    RuntimeInfo info;

    restart_with("2", NULL, "cpu", NULL);
    assert_success(openblas_load().code);
    openblas_enter();

    const bool is_right = squares_well(BY_TASKS, 1);

    openblas_leave();
    get_runtime_info(&info);
    assert_true(is_right && info.cpu_tasks == 0);
    assert_true(squares_well(BY_TASKS, 1));
    get_runtime_info(&info);
    assert_true(info.cpu_tasks > 0);
}

/* The program's is loaded second here, and stays in the global scope. */
TEST(the_copy_shares_no_variable_with_that_of_the_program)
{
    assert_success(openblas_load().code);

    void *own = dlopen(OPENBLAS_LIBRARY, RTLD_NOW | RTLD_GLOBAL);

    assert_non_null(own);
    assert_true(openblas_is_private());
    assert_ptr_not_equal(dlsym(own, OPENBLAS_PREFIX "dgemm_"),
                         openblas_symbol(OPENBLAS_PREFIX "dgemm_"));
    assert_true(squares_well(SHORT, 1));
}

static int threads_inside(double multiplications)
{
    const bool is_openmp = strstr(openblas_config(), "USE_OPENMP");
    int (*get_threads)(void) = openblas_symbol(
        is_openmp ? "omp_get_max_threads" : OPENBLAS_PREFIX "openblas_get_num_threads");

    openblas_enter_for(multiplications);

    const int threads = get_threads();

    openblas_leave();
    return threads;
}

TEST(only_a_large_call_outside_a_graph_has_threads)
{
    const cpu_set_t processors = current_affinity();

    assert_int_equal(unsetenv("OPENBLAS_NUM_THREADS"), 0);
    restart_with("2", NULL, "cpu", NULL);
    assert_success(openblas_load().code);

    const int most = CPU_COUNT(&processors) > 1 && openblas_max_callers() > 1 ? 2 : 1;

    assert_int_equal(threads_inside(1e9), most);
    assert_int_equal(threads_inside(1e3), 1);
    openblas_hold_threads(true);
    assert_int_equal(threads_inside(1e9), 1);
    openblas_hold_threads(false);
    FLASH_Queue_set_num_threads(1);
    assert_int_equal(threads_inside(1e9), 1);

    assert_int_equal(setenv("OPENBLAS_NUM_THREADS", "1", 1), 0);
    restart_with("2", NULL, "cpu", NULL);
    assert_int_equal(threads_inside(1e9), 1);
    assert_int_equal(unsetenv("OPENBLAS_NUM_THREADS"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(short_calls_are_right_while_graphs_come_and_go),
        cmocka_unit_test(a_child_goes_on_after_a_short_call),
        cmocka_unit_test(a_call_from_inside_openblas_needs_no_other_thread),
        cmocka_unit_test(only_a_large_call_outside_a_graph_has_threads),
        cmocka_unit_test(the_copy_shares_no_variable_with_that_of_the_program),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
