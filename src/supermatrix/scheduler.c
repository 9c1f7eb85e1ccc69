#include "supermatrix/scheduler.h"

#include <pthread.h>

#include "kernels/cpu/cpu.h"
#include "supermatrix/dispatch.h"
#include "supermatrix/graph.h"
#include "supermatrix/threads.h"

typedef struct Sleeper {
    Link link;
    Bell bell;
} Sleeper;

static struct Scheduler {
    pthread_mutex_t lock;
    List graphs, jobs;
    size_t offered; /* ready tasks and jobs */
    List idle;      /* workers, the most recently busy last */
    size_t waking;  /* workers that have been called and have not looked yet */
    bool wants_workers;
    unsigned long tasks_run;
} scheduler = {.lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP};

static _Thread_local bool is_inside_task;

void lock_scheduler(void)
{
    pthread_mutex_lock(&scheduler.lock);
}

static bool owner_is_needed(const Graph *graph)
{
    const bool short_handed = scheduler.offered > scheduler.waking;

    return graph->unfinished <= graph->wake_owner_at ||
           (short_handed && (graph->ready.top || scheduler.jobs.first));
}

void unlock_scheduler(void)
{
    List called = {0};

    while (scheduler.idle.last &&
           (scheduler.offered > scheduler.waking || !scheduler.wants_workers)) {
        Link *worker = scheduler.idle.last;

        list_remove(&scheduler.idle, worker);
        list_append(&called, worker);
        scheduler.waking++;
    }
    FOR_EACH_LINK (link, scheduler.graphs) {
        Graph *graph = OWNER(link, Graph, link);

        if (graph->owner && owner_is_needed(graph)) {
            list_append(&called, &graph->owner->link);
            graph->owner = NULL;
        }
    }
    pthread_mutex_unlock(&scheduler.lock);

    /* Ringing can be a system call, which is too slow to make under the lock. */
    while (called.first)
        ring_bell(&OWNER(list_pop(&called), Sleeper, link)->bell);
}

static void sleep_unlocked(Sleeper *sleeper)
{
    unlock_scheduler();
    await_bell(&sleeper->bell);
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
    heap_push(&task->graph->ready, task);
    scheduler.offered++;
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

static bool run_task(Graph *graph)
{
    if (!graph->ready.top)
        return false;

    Task *task = heap_pop(&graph->ready);
    const bool is_dropped = task_is_doomed(task);

    scheduler.offered--;
    if (!is_dropped) {
        Tile tiles[MAX_OPERANDS];

        scheduler.tasks_run++;
        unlock_scheduler();
        task_tiles(task, tiles);
        is_inside_task = true;
        task->status = run_on_cpu(tuned_routines(), task->kernel, &task->arguments, tiles);
        is_inside_task = false;
        lock_scheduler();
    }
    mark_issued(task, is_dropped);
    retire(task);
    return true;
}

/* Graphs take turns, so that a large one does not starve another thread's small one. */
static bool run_any_task(void)
{
    FOR_EACH_LINK (link, scheduler.graphs) {
        Graph *graph = OWNER(link, Graph, link);

        if (graph->ready.top) {
            remove_graph(graph);
            add_graph(graph);
            return run_task(graph);
        }
    }
    return false;
}

void work_for_graph(Graph *graph, size_t unfinished)
{
    Sleeper self;

    create_bell(&self.bell);
    while (graph->unfinished > unfinished) {
        if (run_job() || run_task(graph))
            continue;
        graph->owner = &self;
        graph->wake_owner_at = unfinished;
        sleep_unlocked(&self);
    }
    destroy_bell(&self.bell);
}

void work_for_all(void)
{
    Sleeper self;

    create_bell(&self.bell);
    while (scheduler.wants_workers) {
        if (run_job() || run_any_task())
            continue;
        list_append(&scheduler.idle, &self.link);
        sleep_unlocked(&self);
        scheduler.waking--;
    }
    destroy_bell(&self.bell);
}

void want_workers(bool wanted)
{
    scheduler.wants_workers = wanted;
}

bool inside_task(void)
{
    return is_inside_task;
}

unsigned long cpu_tasks_run(void)
{
    return scheduler.tasks_run;
}

void forget_cpu_tasks(void)
{
    scheduler.tasks_run = 0;
}

void reset_scheduler(void)
{
    scheduler = (struct Scheduler){.lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP};
}
