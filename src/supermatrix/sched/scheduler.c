#include "supermatrix/sched/scheduler.h"

#include <pthread.h>

#include "backends/cpu/cpu.h"
#include "base/settings.h"
#include "supermatrix/graph/graph.h"
#include "supermatrix/graph/views.h"
#include "supermatrix/sched/late_devices.h"
#include "supermatrix/sched/schedule.h"
#include "supermatrix/sched/topology.h"
#include "supermatrix/trace/counters.h"

static const double long_spin = 2e-3;

typedef struct Sleeper {
    Link link;
    sem_t wakeup;
    unsigned thread;
} Sleeper;

static struct Scheduler {
    pthread_mutex_t lock;
    List graphs, jobs;
    size_t offered; /* ready tasks that any thread may take, and jobs */
    List idle;      /* workers, the most recently busy last */
    List called;    /* sleepers to wake when the lock is dropped */
    size_t waking;  /* workers that have been called and have not looked yet */
    bool wants_workers;
    bool has_core_for_each; /* of the workers, and for the caller */
    Sleeper *idle_by_number[MAX_THREADS];
} scheduler = {.lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP};

static struct {
    pthread_t threads[MAX_THREADS];
    unsigned wanted, running;
} pool;

unsigned long cpu_tasks_run;

static _Thread_local bool is_inside_task;
static _Thread_local unsigned worker_number;

void lock_scheduler(void)
{
    pthread_mutex_lock(&scheduler.lock);
}

static bool owner_is_needed(const Graph *graph)
{
    const bool short_handed = scheduler.offered > scheduler.waking;

    return graph->unfinished <= graph->wake_owner_at || ready_has_own(&graph->ready, 0) ||
           (short_handed && (graph->ready.open > 0 || scheduler.jobs.first)) ||
           late_devices_have_come(graph);
}

static void call_worker(Sleeper *worker)
{
    scheduler.idle_by_number[worker->thread] = NULL;
    list_remove(&scheduler.idle, &worker->link);
    list_append(&scheduler.called, &worker->link);
    scheduler.waking++;
}

void unlock_scheduler(void)
{
    while (scheduler.idle.last &&
           (scheduler.offered > scheduler.waking || !scheduler.wants_workers))
        call_worker(OWNER(scheduler.idle.last, Sleeper, link));

    List called = scheduler.called;

    scheduler.called = (List){0};
    FOR_EACH_LINK (link, scheduler.graphs) {
        Graph *graph = OWNER(link, Graph, link);

        if (graph->owner && owner_is_needed(graph)) {
            list_append(&called, &graph->owner->link);
            graph->owner = NULL;
        }
    }
    pthread_mutex_unlock(&scheduler.lock);

    /* Posting can be a system call, which is too slow to make under the lock. */
    while (called.first)
        sem_post(&OWNER(list_pop(&called), Sleeper, link)->wakeup);
}

/*
 * Waking many workers takes as long as a call of middle size, so they outwait the usual gap between
 * two calls. They do not if that would take a core from another of our threads.
 */
static double spin_seconds(void)
{
    FOR_EACH_LINK (link, scheduler.graphs) {
        if (OWNER(link, Graph, link)->used_devices)
            return short_spin;
    }
    return scheduler.has_core_for_each ? long_spin : short_spin;
}

static void sleep_unlocked(Sleeper *sleeper)
{
    const double seconds = spin_seconds();

    unlock_scheduler();
    spin_and_wait(&sleeper->wakeup, seconds);
    lock_scheduler();
}

void add_graph(Graph *graph)
{
    list_append(&scheduler.graphs, &graph->link);
}

void remove_graph(Graph *graph)
{
    list_remove(&scheduler.graphs, &graph->link);
}

void offer_task(Task *task)
{
    Ready *ready = &task->graph->ready;
    const size_t open = ready->open;
    const unsigned home = ready_add(ready, task);

    scheduler.offered += ready->open - open;
    if (home != ANYWHERE && scheduler.idle_by_number[home])
        call_worker(scheduler.idle_by_number[home]);
}

void offer_job(Job *job)
{
    list_append(&scheduler.jobs, &job->link);
    scheduler.offered++;
}

static bool run_job(void)
{
    if (!scheduler.jobs.first)
        return false;

    Job *job = OWNER(list_pop(&scheduler.jobs), Job, link);

    scheduler.offered--;
    unlock_scheduler();
    job->work(job);
    lock_scheduler();
    job->done(job);
    return true;
}

static Task *take_task(Ready *ready, unsigned thread)
{
    const size_t open = ready->open;
    Task *task = ready_take(ready, thread);

    scheduler.offered -= open - ready->open;
    if (ready->own) {
        FOR_EACH_OUTPUT (output, task) {
            output->block->was_written_on_cpu = true;
            output->block->writing_thread = thread;
        }
    }
    return task;
}

void reschedule_ready_tasks(Graph *graph)
{
    Heap taken = {0};

    for (unsigned thread = 0; thread < graph->ready.threads; thread++) {
        while (ready_has_any(&graph->ready, thread))
            heap_push(&taken, take_task(&graph->ready, thread));
    }
    while (taken.top)
        schedule(heap_pop(&taken));
}

static void run_kernel(Task *task)
{
    const bool is_observed = task->graph->observer.is_on;
    Tile room[MAX_OPERANDS];
    FlatViews views;

    cpu_tasks_run++;
    unlock_scheduler();

    Tile *tiles = task_tiles(task, room);
    const KernelContext context = {tuned_routines(), .kernel = task->kernel, .task = task};
    const double start = is_observed ? FLA_Clock() : 0;

    is_inside_task = true;
    task->status = flatten_views(&views, &context, task->views, tiles);
    if (is_ok(task->status))
        task->status = run_on_cpu(context, task->arguments, tiles, task->first_row);
    task->status = restore_views(&views, task->status);
    is_inside_task = false;

    const double end = is_observed ? FLA_Clock() : 0;

    lock_scheduler();
    if (is_observed)
        observe_cpu_task(task, (Interval){start, end});
}

bool run_ready_task(Graph *graph, unsigned thread)
{
    if (!ready_has_any(&graph->ready, thread))
        return false;

    Task *task = take_task(&graph->ready, thread);
    const bool is_dropped = task_is_cancelled(task);

    if (!is_dropped)
        run_kernel(task);
    mark_issued(task, is_dropped);
    retire(task);
    return true;
}

/* Graphs take turns, so that a large one does not starve another thread's small one. */
static bool run_any_task(unsigned worker)
{
    FOR_EACH_LINK (link, scheduler.graphs) {
        Graph *graph = OWNER(link, Graph, link);

        if (ready_has_any(&graph->ready, worker)) {
            remove_graph(graph);
            add_graph(graph);
            return run_ready_task(graph, worker);
        }
    }
    return false;
}

bool work_for_graph(Graph *graph, size_t unfinished)
{
    Sleeper self = {.thread = 0};

    sem_init(&self.wakeup, 0, 0);
    while (graph->unfinished > unfinished && !late_devices_have_come(graph)) {
        if (run_job() || run_ready_task(graph, 0))
            continue;
        graph->owner = &self;
        graph->wake_owner_at = unfinished;
        sleep_unlocked(&self);
    }
    sem_destroy(&self.wakeup);
    return graph->unfinished <= unfinished;
}

/* The whole life of a worker: it runs the tasks of any graph while workers are wanted. */
static void *work_for_all(void *handle)
{
    Sleeper self = {.thread = (unsigned)((pthread_t *)handle - pool.threads) + 1};

    worker_number = self.thread;
    sem_init(&self.wakeup, 0, 0);
    lock_scheduler();
    while (scheduler.wants_workers) {
        if (run_job() || run_any_task(self.thread))
            continue;
        list_append(&scheduler.idle, &self.link);
        scheduler.idle_by_number[self.thread] = &self;
        sleep_unlocked(&self);
        scheduler.waking--;
    }
    unlock_scheduler();
    sem_destroy(&self.wakeup);
    return NULL;
}

static void want_workers(bool are_wanted)
{
    const bool has_core_for_each = are_wanted && pool.wanted > 0 && pool.wanted < usable_cores();

    lock_scheduler();
    scheduler.has_core_for_each = has_core_for_each;
    scheduler.wants_workers = are_wanted;
    unlock_scheduler();
}

void resize_pool(unsigned workers)
{
    if (workers == pool.wanted) {
        if (pool.running > 0)
            make_way_for_caller(pool.threads, pool.running);
        return;
    }
    want_workers(false);
    while (pool.running > 0)
        pthread_join(pool.threads[--pool.running], NULL);

    pool.wanted = workers;
    want_workers(true);
    while (pool.running < pool.wanted &&
           start_thread(&pool.threads[pool.running], "triflame-worker", work_for_all,
                        &pool.threads[pool.running]))
        pool.running++;
    if (pool.running > 0)
        place_workers(pool.threads, pool.running);
}

unsigned pool_size(void)
{
    return pool.running;
}

unsigned this_thread(void)
{
    return worker_number;
}

bool inside_task(void)
{
    return is_inside_task;
}

bool set_inside_task(bool is_inside)
{
    const bool was_inside = is_inside_task;

    is_inside_task = is_inside;
    return was_inside;
}

void reset_scheduler(void)
{
    forget_counted_graphs();
    pool.wanted = pool.running = 0;
    cpu_tasks_run = 0;
    scheduler = (struct Scheduler){.lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP};
}
