/* What a call finds in its process, and must leave as it was. */
#include <fenv.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>

#include "dispatch/device_demand.h"
#include "supermatrix/device/devices.h"
#include "supermatrix/exec/device_startup.h"
#include "supermatrix/sched/topology.h"
#include "support/device.h"
#include "support/inversion.h"
#include "support/machines.h"
#include "support/operands.h"

#ifdef __SSE2__
#include <pmmintrin.h>
#endif

/* Rounds upward, traps what the solves below will raise, and flushes subnormal numbers. */
static void enter_odd_mode(void)
{
    fesetround(FE_UPWARD);
    feenableexcept(FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW);
#ifdef __SSE2__
    _mm_setcsr(_mm_getcsr() | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
#endif
}

typedef struct Mode {
    int rounding, traps, flushing;
} Mode;

static Mode current_mode(void)
{
    Mode mode = {fegetround(), fegetexcept(), 0};

#ifdef __SSE2__
    mode.flushing = (int)(_mm_getcsr() & ~(unsigned)_MM_EXCEPT_MASK);
#endif
    return mode;
}

/* The last column of the solution is subnormal, and its last row is divided by zero. */
static Dense solved_in_mode(bool is_odd, Trial *trial)
{
    const dim_t n = 150;
    const Dense L =
        random_triangle(FLA_DOUBLE, FLA_LOWER_TRIANGULAR, FLA_NONUNIT_DIAG, n, &trial->seed);
    const Dense B = random_matrix(FLA_DOUBLE, n, 40, &trial->seed);

    AT(L, n - 1, n - 1) = 0;
    for (dim_t i = 0; i < n; i++)
        AT(B, i, B.n - 1) *= 0x1p-1040;

    const FLA_Obj A = operand(trial, L);
    const FLA_Obj X = operand(trial, B);

    if (is_odd)
        enter_odd_mode();

    const Mode before = current_mode();
    const FLA_Error status = CALL_AS(trial->form, FLA_Trsm, FLASH_Trsm, FLA_Trsm_external)(
        FLA_LEFT, FLA_LOWER_TRIANGULAR, FLA_NO_TRANSPOSE, FLA_NONUNIT_DIAG, FLA_ONE, A, X);
    const Mode after = current_mode();

    fesetenv(FE_DFL_ENV);
    assert_success(status);
    assert_memory_equal(&before, &after, sizeof before);
    return contents(X);
}

/* The odd mode goes first, so that it is the one in which the threads are started. */
TEST(kernels_ignore_the_floating_point_mode_and_keep_it)
{
    for (Form form = FORM_FLAT; form <= FORM_BLOCKS; form++) {
        Trial odd = trial_begin(FLA_DOUBLE, form, 1);
        Trial plain = odd;

        restart_with("3", NULL, "cpu", NULL);

        const Dense X = solved_in_mode(true, &odd);

        assert_same(X, solved_in_mode(false, &plain));
        assert_true(fpclassify(creal(AT(X, 0, X.n - 1))) == FP_SUBNORMAL);
        assert_true(isinf(creal(AT(X, X.m - 1, 0))));
        trial_end(&odd);
        trial_end(&plain);
    }
}

/* Both the pivot and the scalar are subnormal, and the results are not. */
TEST(a_subnormal_number_is_not_taken_for_zero)
{
    restart_with(NULL, NULL, "cpu", NULL);
    for (size_t t = 0; t < COUNT(all_types); t++) {
        Trial trial = trial_begin(all_types[t], FORM_FLAT, 1);
        const double tiny = is_single(trial.type) ? 0x1p-127 : 0x1p-1023;
        const FLA_Obj alpha = scalar_operand(&trial, tiny);
        const FLA_Obj A = operand(&trial, matrix_of(1, 1, &tiny));
        const FLA_Obj B = operand(&trial, identity(1));

        enter_odd_mode();

        const FLA_Error inverted = FLA_Trinv(FLA_LOWER_TRIANGULAR, FLA_NONUNIT_DIAG, A);
        const FLA_Error multiplied = FLA_Trmm(FLA_LEFT, FLA_LOWER_TRIANGULAR, FLA_NO_TRANSPOSE,
                                              FLA_NONUNIT_DIAG, alpha, A, B);

        fesetenv(FE_DFL_ENV);
        assert_success(inverted);
        assert_success(multiplied);
        assert_same(contents(B), identity(1));
        trial_end(&trial);
    }
}

typedef struct Signals {
    void (*handlers[NSIG])(int);
    int is_blocked[NSIG];
} Signals;

static Signals current_signals(void)
{
    Signals signals = {0};
    sigset_t mask;

    assert_int_equal(pthread_sigmask(SIG_BLOCK, NULL, &mask), 0);
    for (int k = 1; k < SIGRTMAX; k++) {
        struct sigaction action = {0};

        sigaction(k, NULL, &action);
        signals.handlers[k] = action.sa_handler;
        signals.is_blocked[k] = sigismember(&mask, k);
    }
    return signals;
}

static void starting_and_stopping_change_nothing(void **state)
{
    const Signals signals = current_signals();
    cpu_set_t cores;

    assert_int_equal(sched_getaffinity(0, sizeof cores, &cores), 0);
    use_machine(state);

    Inversion a = inversion_create(30, TEST_BLOCK);

    for (int round = 0; round < 12; round++) {
        cpu_set_t cores_now;

        for (int k = 0; k < round % 3; k++)
            FLA_Init();
        assert_success(invert_flat(&a));
        assert_true(round % 2 ? is_original(&a) : is_inverted(&a));

        const Signals signals_now = current_signals();

        assert_memory_equal(signals_now.handlers, signals.handlers, sizeof signals.handlers);
        assert_memory_equal(signals_now.is_blocked, signals.is_blocked, sizeof signals.is_blocked);
        assert_int_equal(sched_getaffinity(0, sizeof cores_now, &cores_now), 0);
        assert_true(CPU_EQUAL(&cores, &cores_now));
        for (int k = 0; k < round % 4; k++)
            FLA_Finalize();
    }
    inversion_free(&a);
    assert_true(test_device_counts().leaks == 0 && test_device_counts().held == 0);
}

/* Pairs of a path and its text, which stand for all that says anything of control groups. */
static const char *const *control_groups;

/* Stands in for the C library's, which is still there under its other name. */
FILE *fopen(const char *filename, const char *modes)
{
    if (!control_groups || !strstr(filename, "cgroup"))
        return fopen64(filename, modes);
    for (const char *const *file = control_groups; *file; file += 2) {
        if (strcmp(file[0], filename) == 0)
            return fmemopen((void *)file[1], strlen(file[1]), "r");
    }
    return NULL;
}

static unsigned threads_under(const char *const files[])
{
    restart_with(NULL, NULL, "cpu", NULL);
    control_groups = files;

    const unsigned threads = FLASH_Queue_get_num_threads();

    control_groups = NULL;
    return threads;
}

#define FILES(...) ((const char *const[]){__VA_ARGS__, NULL})
#define OWN_GROUP  "/proc/self/cgroup", "0::/outer/inner\n"
#define OLD_GROUPS "3:cpuacct,cpu:/job/step\n2:cpuset:/set\n0::/\n"

TEST(the_default_threads_follow_the_cpu_quota)
{
    const unsigned cores = threads_under(FILES(OWN_GROUP));

    if (cores < 2)
        skip_because("there is one core");
    assert_int_equal(threads_under(FILES(OWN_GROUP, "/sys/fs/cgroup/cpu.max", "max 100000\n")),
                     cores);
    assert_int_equal(
        threads_under(FILES(OWN_GROUP, "/sys/fs/cgroup/outer/inner/cpu.max", "150000 100000\n")),
        2);
    assert_int_equal(
        threads_under(FILES(OWN_GROUP, "/sys/fs/cgroup/outer/inner/cpu.max", "max 100000\n",
                            "/sys/fs/cgroup/outer/cpu.max", "20000 100000\n")),
        1);
    assert_int_equal(threads_under(FILES("/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "100000\n",
                                         "/sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n")),
                     1);
    assert_int_equal(threads_under(FILES("/proc/self/cgroup", OLD_GROUPS,
                                         "/sys/fs/cgroup/cpu/job/cpu.cfs_quota_us", "100000\n",
                                         "/sys/fs/cgroup/cpu/job/cpu.cfs_period_us", "100000\n")),
                     1);
    assert_int_equal(threads_under(FILES("/proc/self/cgroup", OLD_GROUPS,
                                         "/sys/fs/cgroup/cpu/set/cpu.cfs_quota_us", "100000\n",
                                         "/sys/fs/cgroup/cpu/set/cpu.cfs_period_us", "100000\n")),
                     cores);
}

/* hwloc then describes that machine, and its binding calls succeed without asking the kernel. */
TEST(a_topology_of_another_machine_does_not_set_the_threads)
{
    cpu_set_t mask;

    assert_int_equal(sched_getaffinity(0, sizeof mask, &mask), 0);
    restart_with(NULL, NULL, "cpu", NULL);
    assert_int_equal(setenv("HWLOC_SYNTHETIC", "core:999 pu:1", 1), 0);

    const unsigned threads = FLASH_Queue_get_num_threads();

    assert_int_equal(unsetenv("HWLOC_SYNTHETIC"), 0);
    assert_in_range(threads, 1, CPU_COUNT(&mask));
}

typedef struct Placing {
    char path[64];
    cpu_set_t cores;
} Placing;

static void *place_self(void *argument)
{
    Placing *placing = argument;

    place_near_card("no such card");
    place_on_listed_cores(placing->path);
    sched_getaffinity(0, sizeof placing->cores, &placing->cores);
    return NULL;
}

static cpu_set_t cores_beside(unsigned listed)
{
    FILE *file = tmpfile();
    Placing placing = {0};
    pthread_t thread;

    assert_non_null(file);
    assert_true(fprintf(file, "%08x\n", listed) > 0 && fflush(file) == 0);
    snprintf(placing.path, sizeof placing.path, "/proc/self/fd/%d", fileno(file));
    assert_int_equal(pthread_create(&thread, NULL, place_self, &placing), 0);
    pthread_join(thread, NULL);
    fclose(file);
    return placing.cores;
}

TEST(a_device_thread_stays_beside_its_card_and_within_the_mask)
{
    cpu_set_t all;
    unsigned allowed = 0;

    restart_with(NULL, NULL, "cpu", NULL);
    assert_int_equal(sched_getaffinity(0, sizeof all, &all), 0);
    for (unsigned k = 0; k < 32; k++)
        allowed |= CPU_ISSET(k, &all) ? 1U << k : 0;
    if (allowed == 0)
        skip_because("none of the first 32 processors may be used");

    const cpu_set_t lowest = cores_beside(~allowed | (allowed & -allowed));
    const cpu_set_t unchanged = cores_beside(~allowed);

    assert_true(CPU_COUNT(&lowest) == 1 && CPU_ISSET((size_t)ffs((int)allowed) - 1, &lowest));
    assert_true(CPU_EQUAL(&unchanged, &all));
}

static void *wait_for_post(void *semaphore)
{
    sem_wait(semaphore);
    return NULL;
}

/* Moves this thread to a worker's cores, and frees it again. False if it has not stayed there. */
static bool worker_makes_way(pthread_t worker, const cpu_set_t *all)
{
    cpu_set_t before;
    cpu_set_t after;

    assert_int_equal(pthread_getaffinity_np(worker, sizeof before, &before), 0);
    assert_int_equal(sched_setaffinity(0, sizeof before, &before), 0);
    make_way_for_caller(&worker, 1);
    assert_int_equal(pthread_getaffinity_np(worker, sizeof after, &after), 0);
    assert_true(CPU_EQUAL(&before, &after)); /* The other cores might have been taken away. */

    assert_int_equal(sched_setaffinity(0, sizeof *all, all), 0);
    make_way_for_caller(&worker, 1);
    assert_int_equal(pthread_getaffinity_np(worker, sizeof after, &after), 0);
    CPU_AND(&before, &before, &after);
    return CPU_COUNT(&before) == 0;
}

TEST(a_worker_leaves_the_core_that_the_caller_has_moved_to)
{
    cpu_set_t all;
    pthread_t worker;
    sem_t done;
    int moves = 0;

    restart_with(NULL, NULL, "cpu", NULL);
    if (usable_cores() < 2)
        skip_because("there is one core");
    assert_int_equal(sched_getaffinity(0, sizeof all, &all), 0);
    sem_init(&done, 0, 0);
    assert_int_equal(pthread_create(&worker, NULL, wait_for_post, &done), 0);
    place_workers(&worker, 1);
    for (int attempt = 0; attempt < 100; attempt++)
        moves += worker_makes_way(worker, &all);
    sem_post(&done);
    pthread_join(worker, NULL);
    sem_destroy(&done);
    assert_true(moves >= 2);
}

static unsigned times_asked;

static Status count_without_driver(int *cards)
{
    *cards = 0;
    times_asked++;
    return (Status){FLA_DEVICE_UNAVAILABLE, "there is no driver"};
}

static Status count_without_cards(int *cards)
{
    *cards = 0;
    times_asked++;
    return status_ok;
}

/* By its shape this is worth a GPU, and with alpha = 0 it takes no time. */
static FLA_Error clear_large_matrix(void)
{
    const dim_t n = 1600;
    FLA_Obj A;
    FLA_Obj C;

    assert_success(FLA_Obj_create(FLA_COMPLEX, n, n, 0, 0, &A));
    assert_success(FLA_Obj_create(FLA_COMPLEX, n, n, 0, 0, &C));
    FLA_COMPLEX_PTR(C)[n * n - 1].real = 1;

    const FLA_Error status =
        FLA_Gemm(FLA_NO_TRANSPOSE, FLA_NO_TRANSPOSE, FLA_ZERO, A, A, FLA_ZERO, C);

    assert_true(FLA_COMPLEX_PTR(C)[n * n - 1].real == (status == FLA_SUCCESS ? 0 : 1));
    FLA_Obj_free(&A);
    FLA_Obj_free(&C);
    return status;
}

TEST(without_a_driver_or_a_card_only_a_named_device_is_an_error)
{
    static const Backend backends[] = {{.count = count_without_driver},
                                       {.count = count_without_cards}};

    for (unsigned k = 0; k < COUNT(backends); k++) {
        restart_with("2", NULL, "auto", NULL);
        substitute_backend(KIND_CUDA, &backends[k]);
        times_asked = 0;
        capture_messages();
        add_time_without_devices(seconds_to_start);
        for (unsigned call = 0; call < 2; call++) {
            assert_success(clear_large_matrix());
            await_background_start();
        }
        assert_true(captured_count() == 0 && times_asked == 1);

        restart_with("2", NULL, "cuda", NULL);
        assert_refused(clear_large_matrix(), FLA_DEVICE_UNAVAILABLE, k ? "no card" : "no driver");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(kernels_ignore_the_floating_point_mode_and_keep_it),
        cmocka_unit_test(a_subnormal_number_is_not_taken_for_zero),
        ON_SIMULATED_MACHINES(starting_and_stopping_change_nothing),
        ON_MACHINE(starting_and_stopping_change_nothing, one_gpu),
        ON_MACHINE(starting_and_stopping_change_nothing, one_opencl_device),
        cmocka_unit_test(the_default_threads_follow_the_cpu_quota),
        cmocka_unit_test(a_topology_of_another_machine_does_not_set_the_threads),
        cmocka_unit_test(a_device_thread_stays_beside_its_card_and_within_the_mask),
        cmocka_unit_test(a_worker_leaves_the_core_that_the_caller_has_moved_to),
        cmocka_unit_test(without_a_driver_or_a_card_only_a_named_device_is_an_error),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
