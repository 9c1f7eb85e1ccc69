/*
 * One device, and the thread that drives it. That thread never blocks on the device: it issues
 * copies and kernels, and polls their events.
 */
#ifndef TRIFLAME_SUPERMATRIX_DEVICE_DEVICE_H
#define TRIFLAME_SUPERMATRIX_DEVICE_DEVICE_H

#include "supermatrix/cache/cache.h"
#include "supermatrix/device/transfer.h"
#include "supermatrix/exec/runtime_info.h"
#include "supermatrix/sched/heap.h"
#include "supermatrix/sched/scheduler.h"

struct Device {
    const Backend *backend;
    Context *context;
    unsigned number; /* its index among the started devices */
    DeviceInfo info;
    Stopwatch stopwatch;

    Heap unadmitted; /* tasks that need memory for an operand */
    Heap launchable; /* tasks whose operands are here */
    size_t admitted; /* tasks that have their memory, and so will finish */
    double backlog;  /* the cost of all its tasks */
    Cache cache;
    TransferQueue uploads, downloads;
    TrackedStream streams[KERNEL_STREAMS]; /* the ordinary ones, and then the urgent ones */
    size_t urgent_streams;
    bool has_tried_urgent_streams;
    int (*pivots)[STREAM_SLOTS]; /* pinned, one for each slot of each stream */

    pthread_t thread;
    sem_t wakeup, answered;
    void (*request)(void *argument); /* see run_on_device_thread */
    void *request_argument;
    bool is_signalled, must_stop;
    bool is_waiting; /* it is idle until it is signalled or some work ends */
    Status status;   /* of opening, and then of closing */
};

/*
 * One thread at a time calls these, without the scheduler's lock. The caller sets `backend`,
 * `number` and `info`, and leaves zeros elsewhere.
 */
Status device_start(Device *device);
Status device_stop(Device *device);

/* Waits for the function, which may block on the device. Only while the device has no tasks. */
void run_on_device_thread(Device *device, void (*function)(void *argument), void *argument);

/* Copies a pattern both ways between devices that have started and have no tasks. Needs no lock. */
FLA_Device_link pair_devices(Device *device, Device *other);

/* The ordinary kernel streams. A device whose streams never wait for each other needs more. */
static inline size_t kernel_streams(const Device *device)
{
    return device->info.facts.waits_are_slow ? KERNEL_STREAMS : KERNEL_STREAMS / 2;
}

/* Whether blocks can go straight from one to the other. */
static inline bool are_peers(const Device *a, const Device *b)
{
    return a->info.links[b->number] == FLA_LINK_IN_USE ||
           b->info.links[a->number] == FLA_LINK_IN_USE;
}

static inline bool device_can_run(const Device *device, const Kernel *kernel)
{
    return (!kernel->needs_cuda || device->info.kind == KIND_CUDA) &&
           kernel_runs_on(kernel, device->backend->routines);
}

/* Tells the thread that there is something new to do. */
void device_wake(Device *device);

/* Steps of the device's thread. Each may drop the lock, and returns whether it made progress. */
bool admit_task(Device *device);
bool launch_task(Device *device);

void open_urgent_streams(Device *device); /* drops the lock */
void retire_finished_tasks(Device *device);

/* These may drop the lock. The first returns false if the device has no memory. */
bool allocate_missing_copies(Task *task);
void release_discarded_memory(Device *device);

#endif
