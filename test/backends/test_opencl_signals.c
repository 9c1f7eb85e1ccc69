/* OpenCL's drivers may load in the background, while the program sets signal handlers. */
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>

#include "base/loaded.h"
#include "base/module.h"
#include "supermatrix/device/devices.h"
#include "support/machines.h"

static atomic_bool has_loaded;

static void on_signal(int number)
{
    (void)number;
}

static void *load_drivers(void *status)
{
    const Backend *backend = NULL;

    *(Status *)status = backend_alone(KIND_OPENCL, &backend);
    has_loaded = true;
    return NULL;
}

static struct sigaction action_for(int number)
{
    struct sigaction action;

    assert_int_equal(sigaction(number, NULL, &action), 0);
    return action;
}

/* The module is loaded beforehand, so the next new object is a part of a driver. */
TEST(the_handlers_of_the_program_stay_and_those_of_the_drivers_go)
{
    char why[FAILURE_BYTES];

    (void)module_symbol("opencl", BACKEND_SYMBOL_NAME, why, sizeof why);

    const uint64_t objects = objects_ever_loaded();
    const struct sigaction on_interrupt = action_for(SIGINT);
    const struct sigaction on_division = action_for(SIGFPE);
    Status status = status_ok;
    pthread_t thread;

    assert_int_equal(pthread_create(&thread, NULL, load_drivers, &status), 0);
    while (!has_loaded && objects_ever_loaded() == objects)
        usleep(100);
    assert_true(signal(SIGALRM, on_signal) != SIG_ERR);
    assert_int_equal(pthread_join(thread, NULL), 0);
    if (!is_ok(status))
        skip_because("there is no OpenCL module or device");
    assert_true(action_for(SIGALRM).sa_handler == on_signal);
    assert_true(action_for(SIGINT).sa_handler == on_interrupt.sa_handler);
    assert_true(action_for(SIGFPE).sa_handler == on_division.sa_handler);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_handlers_of_the_program_stay_and_those_of_the_drivers_go),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
