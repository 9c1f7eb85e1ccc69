/* The thread that starts the devices holds no lock meanwhile, so calls on the cores go on. */
#include "supermatrix/exec/device_startup.h"

#include <stdatomic.h>
#include <sys/syscall.h>
#include <time.h>

#include "base/address_space.h"
#include "base/fork.h"
#include "supermatrix/device/devices.h"
#include "supermatrix/exec/lifetime.h"
#include "supermatrix/sched/scheduler.h"

enum {
    /* A driver may fork, or call pthread_atfork, which before glibc 2.36 waits for a fork. */
    MOST_SECONDS_BEFORE_FORK = 3
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t has_ended = PTHREAD_COND_INITIALIZER;
static _Atomic StartState state;
static double began; /* on FLA_Clock */
static Status outcome;

static pthread_t starter;
static atomic_bool has_starter; /* that has not been joined */

/* Whether a thread waits for the starter when it ends, or calls exit. */
static _Thread_local bool is_guarded;
static atomic_bool main_is_guarded;

StartState start_state(void)
{
    return state;
}

static void join_starter(void)
{
    if (has_starter && state != START_UNDER_WAY) {
        pthread_join(starter, NULL);
        has_starter = false;
    }
}

void lock_devices(void)
{
    int cancel_state = 0;

    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    pthread_mutex_lock(&lock);
    while (state == START_UNDER_WAY)
        pthread_cond_wait(&has_ended, &lock);
    join_starter();
    pthread_setcancelstate(cancel_state, NULL);
}

void unlock_devices(void)
{
    pthread_mutex_unlock(&lock);
}

/* Under the lock. */
static void wait_for_end(double seconds)
{
    struct timespec deadline;
    int cancel_state = 0;

    clock_gettime(CLOCK_REALTIME, &deadline);

    const long long nanoseconds = deadline.tv_nsec + (long long)(1e9 * fmax(seconds, 0));

    deadline.tv_sec += (time_t)(nanoseconds / 1000000000);
    deadline.tv_nsec = (long)(nanoseconds % 1000000000);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    while (state == START_UNDER_WAY && pthread_cond_timedwait(&has_ended, &lock, &deadline) == 0)
        continue;
    join_starter();
    pthread_setcancelstate(cancel_state, NULL);
}

void await_start(double seconds)
{
    pthread_mutex_lock(&lock);
    wait_for_end(began + seconds - FLA_Clock());
    unlock_devices();
}

void await_background_start(void)
{
    if (!has_starter)
        return;
    lock_devices();
    unlock_devices();
}

/* NOLINTBEGIN(*-reserved-identifier,cert-dcl*,readability-identifier-naming): glibc's names */
extern int __cxa_thread_atexit_impl(void (*destructor)(void *), void *argument, void *library);
extern void *__dso_handle __attribute__((visibility("hidden")));
/* NOLINTEND(*-reserved-identifier,cert-dcl*,readability-identifier-naming) */

static void await_start_at_exit(void *unused)
{
    (void)unused;
    await_background_start();
}

/*
 * A driver adds exit handlers while it starts, which would run before ours and take it apart under
 * the starting thread. Only the exiting thread's destructors run earlier. So one is given to the
 * thread that loads the library, which is usually the main one, and to each that asks for a start.
 */
static void guard_exit_of_thread(void)
{
    if (!is_guarded)
        is_guarded = __cxa_thread_atexit_impl(await_start_at_exit, NULL, &__dso_handle) == 0;
    if (syscall(SYS_gettid) == getpid())
        main_is_guarded = is_guarded;
}

/* The thread that forks is the child's main one. */
static void note_new_main_thread(void)
{
    main_is_guarded = is_guarded;
}

__attribute__((constructor)) static void guard_loading_thread(void)
{
    if (at_fork(NULL, NULL, note_new_main_thread))
        guard_exit_of_thread();
}

/* For the one thread that has set START_UNDER_WAY. It returns with the lock. */
static void open_and_lock(bool is_in_background)
{
    static bool finishes_before_driver;

    load_topology();

    const Status status = open_devices(is_in_background);

    /* Exit handlers run last in, first out, and the driver has just added its own. */
    if (is_ok(status) && !finishes_before_driver)
        finishes_before_driver = atexit(finish_at_exit) == 0;
    pthread_mutex_lock(&lock);
    outcome = status;
    state = START_OVER;
    pthread_cond_broadcast(&has_ended);
}

/* The original text changes if another thread restarts the devices. */
static Status with_own_cause(Status status)
{
    static _Thread_local char cause[FAILURE_BYTES];

    if (is_ok(status))
        return status;
    snprintf(cause, sizeof cause, "%s", status.cause);
    return (Status){status.code, cause};
}

Status start_devices(void)
{
    if (preferred_devices() == DEVICES_NONE)
        return (Status){FLA_DEVICE_UNAVAILABLE, "the settings ask for the CPU only"};

    prepare_startup();
    lock_devices();
    if (state == START_NOT_BEGUN) {
        began = FLA_Clock();
        state = START_UNDER_WAY;
        unlock_devices();
        open_and_lock(false);
    }

    const Status status = with_own_cause(outcome);

    unlock_devices();
    return status;
}

static void *start_and_end(void *unused)
{
    open_and_lock(true);
    unlock_devices();
    return unused;
}

/* Returns false if nothing has begun. */
static bool launch_starter(void)
{
    guard_exit_of_thread();
    if (!main_is_guarded)
        return false;

    /* The cores need the dynamic loader to get ready, and the driver will keep it for long. */
    runtime_enter();
    runtime_leave();

    pthread_mutex_lock(&lock);
    if (state == START_NOT_BEGUN) {
        began = FLA_Clock();
        state = START_UNDER_WAY;
        has_starter = true;
        if (!start_thread(&starter, "triflame-start", start_and_end, NULL)) {
            has_starter = false;
            state = START_NOT_BEGUN;
        }
    }

    const bool has_begun = state != START_NOT_BEGUN;

    unlock_devices();
    return has_begun;
}

/* Under a limit, a driver could take the addresses that OpenBLAS's threads are counting on. */
void start_devices_in_background(void)
{
    if (state == START_NOT_BEGUN && (free_address_space() < SIZE_MAX || !launch_starter()))
        (void)start_devices();
}

Status backend_alone(DeviceKind kind, const Backend **backend)
{
    prepare_startup();
    lock_devices();
    const Loaded loaded = load_backend(kind);
    const Status status = with_own_cause(loaded.status);
    unlock_devices();
    *backend = loaded.backend;
    return status;
}

void stop_all_devices(void)
{
    close_devices();
    state = START_NOT_BEGUN;
}

void lock_devices_for_fork(void)
{
    pthread_mutex_lock(&lock);
    wait_for_end(MOST_SECONDS_BEFORE_FORK);
}

void reset_devices_in_child(void)
{
    abandon_backends(state == START_UNDER_WAY);
    abandon_devices();
    state = START_NOT_BEGUN;
    has_starter = false;
    has_ended = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    unlock_devices();
}
