/* Putting tasks in a device's streams, ordered by events rather than by waiting on the host. */
#include "supermatrix/device.h"
#include "supermatrix/dispatch.h"
#include "supermatrix/graph.h"

enum {
    /* Enough queued in a lane to hide the host's latency; more would only fix the order early. */
    LAUNCH_DEPTH = 3,
    MOST_PASSED_OVER = 64
};

/* The last kernel in a lane that must be over before this access starts. */
static Ticket hazard(const Access *access, size_t lane)
{
    return access->writes ? access->copy->last_use[lane] : access->copy->last_write[lane];
}

static Ticket last_hazard(Task *task, size_t lane)
{
    Ticket last = 0;

    FOR_EACH_ACCESS (access, task)
        last = max_dim(last, hazard(access, lane));
    return last;
}

static bool would_wait_slowly(const Device *device, Task *task, size_t lane)
{
    for (size_t k = 0; k < KERNEL_LANES && device->census.facts.waits_are_slow; k++) {
        if (k != lane && last_hazard(task, k) > device->lanes[k].finished)
            return true;
    }
    return false;
}

/* The lane with the least in it, not counting what the task has to wait for anyway. */
static size_t choose_lane(const Device *device, Task *task)
{
    size_t best = KERNEL_LANES;
    size_t least = SIZE_MAX;

    for (size_t k = 0; k < kernel_lanes(device); k++) {
        const Lane *lane = &device->lanes[k];
        const size_t ahead = lane->issued - max_dim(lane->finished, last_hazard(task, k));

        if (lane_load(lane) < LAUNCH_DEPTH && ahead < least &&
            !would_wait_slowly(device, task, k)) {
            best = k;
            least = ahead;
        }
    }
    return best;
}

static bool has_room(const Device *device)
{
    for (size_t k = 0; k < kernel_lanes(device); k++) {
        if (lane_load(&device->lanes[k]) < LAUNCH_DEPTH)
            return true;
    }
    return false;
}

/* The most urgent task that has a lane, or NULL. The others wait for kernels that are running. */
static Task *take_task(Device *device, size_t *lane)
{
    Task *passed_over[MOST_PASSED_OVER];
    size_t count = 0;
    Task *task = NULL;

    while (!task && device->launchable.top && count < MOST_PASSED_OVER) {
        Task *next = heap_pop(&device->launchable);

        *lane = choose_lane(device, next);
        if (*lane < KERNEL_LANES)
            task = next;
        else
            passed_over[count++] = next;
    }
    while (count > 0)
        heap_push(&device->launchable, passed_over[--count]);
    return task;
}

/* Without the lock. A dropped task still takes its turn, so that it retires like any other. */
static void issue(Device *device, size_t index, Task *task, bool is_dropped)
{
    Lane *lane = &device->lanes[index];
    int *pivot = &device->pivots[index][(lane->issued + 1) % LANE_SLOTS];
    Status status = all_well;
    Tile tiles[MAX_TASK_OPERANDS];

    *pivot = FLA_SUCCESS;
    task_tiles(task, tiles);
    for (size_t k = 0; k < KERNEL_LANES; k++)
        status = first_error(status, lane_wait(lane, &device->lanes[k], last_hazard(task, k)));
    if (task->graph->observer.times && !is_dropped)
        lane_time_next(lane);
    if (is_ok(status) && !is_dropped)
        status = task->kernel->run(&(Executor){device->backend->routines, lane->stream, pivot},
                                   &task->arguments, tiles);

    const Ticket ticket = lane_issue(lane, task, status);

    FOR_EACH_ACCESS (access, task) {
        access->copy->last_use[index] = ticket;
        if (access->writes)
            access->copy->last_write[index] = ticket;
    }
    task->status = status;
}

bool launch_task(Device *device)
{
    size_t lane = 0;
    Task *task = has_room(device) ? take_task(device, &lane) : NULL;

    if (!task)
        return false;

    const bool is_dropped = task_is_doomed(task);

    if (task->graph->observer.is_on)
        observe_launch(task, is_dropped);
    unlock_scheduler();
    issue(device, lane, task, is_dropped);
    lock_scheduler();
    mark_issued(task, is_dropped);
    return true;
}

void retire_finished_tasks(Device *device)
{
    for (size_t k = 0; k < KERNEL_LANES; k++) {
        Lane *lane = &device->lanes[k];

        for (const Slot *slot = NULL; (slot = lane_collect(lane));) {
            Task *task = slot->work;

            task->status = with_pivot(slot->status, device->pivots[k][lane->collected % LANE_SLOTS],
                                      &task->arguments);
            if (task->graph->observer.is_on)
                observe_device_task(task, lane, slot);
            retire(task);
        }
    }
}
