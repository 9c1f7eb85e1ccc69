/* Starting and stopping the runtime. */
#include "supermatrix/exec/lifetime.h"

#include <stdatomic.h>

#include "backends/cpu/openblas.h"
#include "base/error.h"
#include "base/fork.h"
#include "supermatrix/cache/resident_copies.h"
#include "supermatrix/device/devices.h"
#include "supermatrix/exec/device_startup.h"
#include "supermatrix/exec/runtime_info.h"
#include "supermatrix/exec/stream_handles.h"
#include "supermatrix/graph/region.h"
#include "supermatrix/sched/ready.h"
#include "supermatrix/sched/scheduler.h"
#include "supermatrix/sched/topology.h"
#include "supermatrix/trace/counters.h"

/* Guards the pool and the topology. Taken before the scheduler's lock. */
static pthread_mutex_t startup = PTHREAD_MUTEX_INITIALIZER;
static unsigned graphs;
static unsigned openblas_limit; /* on the threads of the last graph, or 0 if it had all it wanted */

static void stop_if_unused(void (*reset)(void))
{
    lock_devices();
    pthread_mutex_lock(&startup);
    if (graphs == 0) {
        resize_pool(0);
        openblas_limit = 0;
        lock_scheduler();
        drop_resident_copies();
        cpu_tasks_run = 0;
        unlock_scheduler();
        stop_all_devices();
        forget_topology();
        forget_counters();
        forget_chosen_policy();
        reset();
    }
    pthread_mutex_unlock(&startup);
    unlock_devices();
}

/*
 * At exit, our threads must be out of OpenBLAS and CUDA before those take themselves apart. Nothing
 * is freed then, since the program may have reset the device already.
 */
void finish_at_exit(void)
{
    await_background_start();
    if (!inside_call())
        drain_region((WaitCause){"exit", "the process ends"});
}

static void finish_before_fork(void)
{
    if (!inside_call())
        drain_region((WaitCause){"fork", "the child cannot run its parent's tasks"});
}

static void before_fork(void)
{
    /* A program's own task counts as inside OpenBLAS, and may need any lock in order to end. */
    openblas_empty_for_fork();
    lock_devices_for_fork();
    pthread_mutex_lock(&startup);
    lock_scheduler();
}

static void after_fork_in_parent(void)
{
    unlock_scheduler();
    pthread_mutex_unlock(&startup);
    unlock_devices();
    openblas_reopen_after_fork();
}

static void after_fork_in_child(void)
{
    reset_scheduler();
    abandon_resident_copies();
    reset_devices_in_child();
    forget_stream_handles();
    openblas_forget_callers();
    if (graphs > 0)
        openblas_hold_threads(false);
    graphs = 0;
    pthread_mutex_unlock(&startup);
}

static void install_locking_handlers(void)
{
    if (!at_fork(before_fork, after_fork_in_parent, after_fork_in_child))
        report(FLA_WARNING, "start-up", "no memory to prepare for fork");
}

/*
 * Tasks must finish before the other handlers keep the workers out of OpenBLAS, or take it apart.
 * The last to be installed runs first.
 */
static void install_finishing_handlers(void)
{
    if (!at_fork(finish_before_fork, NULL, NULL) || atexit(finish_at_exit) != 0)
        report(FLA_WARNING, "start-up", "no memory to prepare for fork and exit");
}

void prepare_startup(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    settings();
    pthread_once(&once, install_locking_handlers);
}

static void lock_startup(void)
{
    prepare_startup();
    pthread_mutex_lock(&startup);
}

static unsigned thread_count(void)
{
    const unsigned preferred = preferred_threads();

    return preferred ? preferred : within_thread_limits(within_limit(MAX_THREADS, usable_cores()));
}

void take_node_share(NodeShare share)
{
    lock_startup();

    const unsigned cores = within_limit(MAX_THREADS, usable_cores() / share.core_sharers);

    pthread_mutex_unlock(&startup);
    if (share.core_sharers > 1)
        share.cores = cores > 0 ? cores : 1;
    set_node_share(share);
}

unsigned FLASH_Queue_get_num_threads(void)
{
    lock_startup();
    const unsigned threads = thread_count();
    pthread_mutex_unlock(&startup);
    return threads;
}

static void warn_of_fewer_threads(unsigned used, unsigned wanted)
{
    static atomic_bool has_warned;

    if (atomic_exchange(&has_warned, true))
        return;
    if (used < openblas_max_callers())
        report(FLA_WARNING, "OpenBLAS",
               "the limit on memory leaves no room for more buffers, so %u of %u threads are used",
               used, wanted);
    else if (!openblas_is_private())
        report(FLA_WARNING, "OpenBLAS",
               "no private copy of it can be loaded, so tasks run on one thread, not %u", wanted);
    else
        report(FLA_WARNING, "OpenBLAS",
               "this build (%s) is safe for %u callers at once, so %u threads are used, not %u",
               openblas_config(), used, used, wanted);
}

/* A failure to load OpenBLAS is reported elsewhere. */
void runtime_enter(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const bool has_openblas = is_ok(openblas_load());

    prepare_startup();
    if (has_openblas)
        pthread_once(&once, install_finishing_handlers);
    pthread_mutex_lock(&startup);

    const unsigned wanted = thread_count();
    const unsigned threads =
        has_openblas ? (unsigned)min_dim(wanted, openblas_make_room(wanted)) : 1;

    openblas_limit = threads < wanted ? threads : 0;
    if (graphs++ == 0) {
        openblas_hold_threads(true);
        resize_pool(threads - 1);
    }
    pthread_mutex_unlock(&startup);
    if (has_openblas && threads < wanted)
        warn_of_fewer_threads(threads, wanted);
}

void runtime_leave(void)
{
    pthread_mutex_lock(&startup);
    if (--graphs == 0)
        openblas_hold_threads(false);
    pthread_mutex_unlock(&startup);
}

void load_topology(void)
{
    pthread_mutex_lock(&startup);
    (void)usable_cores();
    pthread_mutex_unlock(&startup);
}

void get_runtime_info(RuntimeInfo *info)
{
    lock_startup();
    describe_processor(info->processor, sizeof info->processor);
    info->threads = within_limit(openblas_limit, thread_count());
    lock_scheduler();
    info->cpu_tasks = cpu_tasks_run;
    describe_devices(info);
    unlock_scheduler();
    pthread_mutex_unlock(&startup);
}

void stop_runtime(const char *function, void (*reset)(void))
{
    abandon_region((WaitCause){function, "the library stops"});

    const Status status = destroy_stream_handles();

    if (!is_ok(status))
        report(FLA_WARNING, function, "cannot free what a stream was using: %s", status.cause);
    stop_if_unused(reset);
}
