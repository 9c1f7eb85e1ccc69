/* exit, fork and limits, while the devices start in the background. */
#include <pthread.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "support/inversion.h"
#include "support/late_start.h"

static const double long_call = 0.7; /* in seconds on the cores */

static Inversion a;

/* In a child, what the threads of its parent held looks like a leak. */
const char *__asan_default_options(void);
const char *__asan_default_options(void)
{
    return "detect_leaks=0";
}

static bool inverts(void)
{
    inversion_reset(&a);
    return invert_flat(&a) == FLA_SUCCESS && is_inverted(&a);
}

static bool leaves_start_under_way(void)
{
    return inverts() && start_state() == START_UNDER_WAY;
}

static bool holds_in_child(bool (*succeeds)(void))
{
    int status = 0;

    fflush(NULL);

    const pid_t child = fork();

    if (child == 0) {
        alarm(60);
        exit(succeeds() ? 0 : 1);
    }
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

static void take_driver_apart(void)
{
    if (start_state() == START_UNDER_WAY)
        _exit(2);
}

/* A driver that adds an exit handler, and then goes on starting for a while. */
static Status count_slowly(int *devices)
{
    const Status status = count_two_test_cards(devices);

    if (atexit(take_driver_apart) != 0)
        _exit(3);
    usleep(300000);
    return status;
}

static bool leaves_driver_midway(void)
{
    const bool is_under_way = leaves_start_under_way();

    test_device_hold_start(false);
    usleep(50000);
    return is_under_way;
}

static atomic_bool is_left_midway;

static void *call_and_stay(void *unused)
{
    if (!leaves_driver_midway())
        _exit(4);
    is_left_midway = true;
    sleep(60);
    return unused;
}

static bool has_another_thread_leave_it(void)
{
    pthread_t thread;

    if (pthread_create(&thread, NULL, call_and_stay, NULL) != 0)
        return false;
    while (!is_left_midway)
        usleep(100);
    return true;
}

TEST(exit_waits_for_the_start_before_any_handler_of_the_driver_runs)
{
    restart_for_inverse(long_call)->count = count_slowly;
    assert_true(holds_in_child(leaves_driver_midway));
    assert_true(holds_in_child(has_another_thread_leave_it));
}

static bool inverts_on_cores(void)
{
    return inverts() && backends_are_abandoned() && start_state() == START_NOT_BEGUN;
}

/* The start is held until the fork has given up waiting for it. */
static bool forks_with_start_stuck(void)
{
    const bool child_works = leaves_start_under_way() && holds_in_child(inverts_on_cores);

    test_device_hold_start(false);
    await_background_start();
    return child_works && inverts() && device_totals().tasks > 0;
}

static bool forks_with_start_midway(void)
{
    return leaves_driver_midway() && holds_in_child(inverts_on_cores) &&
           start_state() == START_OVER && inverts() && device_totals().tasks > 0;
}

TEST(both_sides_of_a_fork_go_on)
{
    restart_for_inverse(long_call)->count = count_slowly;
    assert_true(holds_in_child(forks_with_start_midway));
    assert_true(holds_in_child(forks_with_start_stuck));
}

static bool finalizes_midway(void)
{
    const bool is_under_way = leaves_driver_midway();
    RuntimeInfo info;

    FLA_Finalize();
    get_runtime_info(&info);
    return is_under_way && start_state() == START_NOT_BEGUN && info.device_count == 0 &&
           test_device_counts().leaks == 0;
}

TEST(finalize_waits_for_the_start_and_then_stops_the_devices)
{
    restart_for_inverse(long_call)->count = count_slowly;
    assert_true(holds_in_child(finalizes_midway));
}

static bool waits_for_devices(void)
{
    RuntimeInfo info;

    test_device_hold_start(false);

    const bool is_right = inverts();

    get_runtime_info(&info);
    return is_right && info.cpu_tasks == 0 && device_totals().tasks > 0;
}

static bool waits_under_a_limit(void)
{
    const rlim_t ample = (rlim_t)1 << 46;
    struct rlimit limit;

    getrlimit(RLIMIT_AS, &limit);
    limit.rlim_cur = min_dim(limit.rlim_cur, ample);
    return setrlimit(RLIMIT_AS, &limit) == 0 && waits_for_devices();
}

TEST(under_a_limit_on_addresses_no_driver_starts_beside_the_cores)
{
    restart_for_inverse(long_call)->count = count_slowly;
    assert_true(holds_in_child(waits_under_a_limit));
}

static void *answer(void *question)
{
    bool (*const *holds)(void) = question;

    return (*holds)() ? question : NULL;
}

static bool holds_on_new_thread(bool (*holds)(void))
{
    pthread_t thread;
    void *result = NULL;

    return pthread_create(&thread, NULL, answer, (void *)&holds) == 0 &&
           pthread_join(thread, &result) == 0 && result;
}

static bool new_thread_waits(void)
{
    return holds_on_new_thread(waits_for_devices);
}

/* The thread that forks is the child's main one. */
static bool new_thread_waits_in_child(void)
{
    return holds_in_child(new_thread_waits);
}

TEST(nor_does_one_if_the_main_thread_would_not_wait_for_it_at_exit)
{
    restart_for_inverse(long_call)->count = count_slowly;
    assert_true(holds_on_new_thread(new_thread_waits_in_child));
}

/* This process starts no driver, so its children may. */
int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exit_waits_for_the_start_before_any_handler_of_the_driver_runs),
        cmocka_unit_test(both_sides_of_a_fork_go_on),
        cmocka_unit_test(finalize_waits_for_the_start_and_then_stops_the_devices),
        cmocka_unit_test(under_a_limit_on_addresses_no_driver_starts_beside_the_cores),
        cmocka_unit_test(nor_does_one_if_the_main_thread_would_not_wait_for_it_at_exit),
    };

    a = inversion_create(LATE_ORDER, LATE_ORDER);

    const int failures = cmocka_run_group_tests(tests, NULL, NULL);

    inversion_free(&a);
    return failures;
}
