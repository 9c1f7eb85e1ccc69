/* Putting tasks in a device's streams, ordered by events rather than by waiting on the host. */
#include "supermatrix/cache/workspace.h"
#include "supermatrix/graph/graph.h"
#include "supermatrix/sched/schedule.h"

enum {
    /* So many kernels in a stream hide the host's latency. More would only fix the order early. */
    LAUNCH_DEPTH = 3,
    MOST_PASSED_OVER = 64
};

/* The last kernel in a stream that must be over before this access starts. */
static Ticket hazard(const Access *access, size_t index)
{
    return access->writes ? access->copy->last_use[index] : access->copy->last_write[index];
}

static Ticket last_hazard(Task *task, size_t index)
{
    Ticket last = 0;

    FOR_EACH_ACCESS (access, task)
        last = max_dim(last, hazard(access, index));
    return last;
}

static bool would_wait_slowly(const Device *device, Task *task, size_t index)
{
    for (size_t k = 0; k < KERNEL_STREAMS && device->info.facts.waits_are_slow; k++) {
        if (k != index && last_hazard(task, k) > device->streams[k].finished)
            return true;
    }
    return false;
}

/* An urgent task is often a long chain of small kernels, and a stream behind it would stand idle.
 */
static bool follows_urgent_task(const Device *device, Task *task)
{
    const size_t first = kernel_streams(device);

    for (size_t k = first; k < first + device->urgent_streams; k++) {
        if (last_hazard(task, k) > device->streams[k].finished)
            return true;
    }
    return false;
}

/*
 * The stream of the task's kind with the least in it, not counting what the task has to wait for
 * anyway. KERNEL_STREAMS if the task should not be launched yet.
 */
static size_t choose_stream(const Device *device, Task *task)
{
    const bool is_urgent = task_is_urgent(task) && device->urgent_streams > 0;
    const size_t first = is_urgent ? kernel_streams(device) : 0;
    const size_t end = kernel_streams(device) + (is_urgent ? device->urgent_streams : 0);
    size_t best = KERNEL_STREAMS;
    size_t least = SIZE_MAX;

    if (!can_take_workspace(device, task) || (!is_urgent && follows_urgent_task(device, task)))
        return best;
    for (size_t k = first; k < end; k++) {
        const TrackedStream *stream = &device->streams[k];
        const size_t ahead = stream->issued - max_dim(stream->finished, last_hazard(task, k));

        if (stream_load(stream) < LAUNCH_DEPTH && ahead < least &&
            !would_wait_slowly(device, task, k)) {
            best = k;
            least = ahead;
        }
    }
    return best;
}

/* Urgent tasks are at the top of the heap, if there are any. */
static bool has_room(const Device *device)
{
    const bool has_urgent = task_is_urgent(device->launchable.top);

    for (size_t k = 0; k < kernel_streams(device) + (has_urgent ? device->urgent_streams : 0);
         k++) {
        if (stream_load(&device->streams[k]) < LAUNCH_DEPTH)
            return true;
    }
    return false;
}

/* The most urgent task that has a stream, or NULL. The others wait for kernels that are running. */
static Task *take_task(Device *device, size_t *index)
{
    Task *passed_over[MOST_PASSED_OVER];
    size_t count = 0;
    Task *task = NULL;

    while (!task && device->launchable.top && count < MOST_PASSED_OVER) {
        Task *next = heap_pop(&device->launchable);

        *index = choose_stream(device, next);
        if (*index < KERNEL_STREAMS)
            task = next;
        else
            passed_over[count++] = next;
    }
    while (count > 0)
        heap_push(&device->launchable, passed_over[--count]);
    return task;
}

static Status run_kernel(const KernelContext *context)
{
    const Task *task = context->task;
    Tile room[MAX_OPERANDS];
    Tile *tiles = task_tiles(task, room);
    FlatViews views;
    const Status status = flatten_views(&views, context, task->views, tiles);

    return restore_views(&views, is_ok(status) ? task->kernel->run(context, task->arguments, tiles)
                                               : status);
}

/* Without the lock. A cancelled task still takes a slot, so that it retires like any other. */
static void issue(Device *device, size_t index, Task *task, bool is_cancelled)
{
    TrackedStream *stream = &device->streams[index];
    int *pivot = &device->pivots[index][(stream->issued + 1) % STREAM_SLOTS];
    Status status = status_ok;

    *pivot = FLA_SUCCESS;
    for (size_t k = 0; k < KERNEL_STREAMS; k++)
        status =
            first_error(status, stream_wait(stream, &device->streams[k], last_hazard(task, k)));
    if (task->graph->observer.times && !is_cancelled)
        stream_time_next(stream);
    if (is_ok(status) && !is_cancelled)
        status = run_kernel(
            &(KernelContext){device->backend->routines, stream->native, pivot, task->kernel, task});

    const Ticket ticket = stream_issue(stream, task, status);

    FOR_EACH_ACCESS (access, task) {
        access->copy->last_use[index] = ticket;
        if (access->writes)
            access->copy->last_write[index] = ticket;
    }
    task->status = status;
}

bool launch_task(Device *device)
{
    if (!device->launchable.top)
        return false;
    if (!device->has_tried_urgent_streams && task_is_urgent(device->launchable.top))
        open_urgent_streams(device);

    size_t index = 0;
    Task *task = has_room(device) ? take_task(device, &index) : NULL;

    if (!task)
        return false;

    const bool is_cancelled = task_is_cancelled(task);

    if (task->graph->observer.is_on)
        observe_launch(task, is_cancelled);
    device->cache.extra_taken += extra_workspace(task);
    unlock_scheduler();
    issue(device, index, task, is_cancelled);
    lock_scheduler();
    mark_issued(task, is_cancelled);
    return true;
}

void retire_finished_tasks(Device *device)
{
    for (size_t k = 0; k < KERNEL_STREAMS; k++) {
        TrackedStream *stream = &device->streams[k];

        for (const Slot *slot = NULL; (slot = stream_collect(stream));) {
            Task *task = slot->work;

            task->status = with_pivot(
                slot->status, device->pivots[k][stream->collected % STREAM_SLOTS], task->first_row);
            if (task->graph->observer.is_on)
                observe_device_task(task, stream, slot);
            device->cache.extra_taken -= extra_workspace(task);
            retire(task);
        }
    }
}
