#include "supermatrix/device/device.h"

#include <sched.h>

#include "supermatrix/sched/topology.h"

static Status open_device(Device *device)
{
    const Backend *backend = device->backend;
    void *pivots = NULL;
    Status status = backend->open(device->info.index, &device->context, &device->info.facts);

    device->stopwatch = (Stopwatch){.backend = backend, .context = device->context};
    if (is_ok(status)) {
        /* First, so that the rings are allocated in the memory beside the card too. */
        place_near_card(device->info.facts.bus_id);
        status = transfer_queue_open(&device->uploads, device, true);
    }
    if (is_ok(status))
        status = transfer_queue_open(&device->downloads, device, false);
    for (size_t k = 0; k < kernel_streams(device) && is_ok(status); k++)
        status = stream_open(&device->streams[k], backend, device->context, &device->stopwatch,
                             FOR_ROUTINES);
    if (is_ok(status))
        status = backend->allocate_pinned(device->context, KERNEL_STREAMS * sizeof *device->pivots,
                                          &pivots);
    device->pivots = pivots;
    return status;
}

/* Few programs need them, and each costs time and memory. Urgent tasks can do without them. */
void open_urgent_streams(Device *device)
{
    size_t end = kernel_streams(device);

    unlock_scheduler();
    while (end < KERNEL_STREAMS &&
           is_ok(stream_open(&device->streams[end], device->backend, device->context,
                             &device->stopwatch, FOR_URGENT_ROUTINES)))
        end++;
    lock_scheduler();
    device->urgent_streams = end - kernel_streams(device);
    device->has_tried_urgent_streams = true;
}

static Status close_device(Device *device)
{
    Status status = status_ok;

    if (device->pivots)
        status = device->backend->release_pinned(device->context, device->pivots);
    for (size_t k = 0; k < KERNEL_STREAMS; k++)
        status = first_error(status, stream_close(&device->streams[k]));
    status = first_error(status, transfer_queue_close(&device->uploads));
    status = first_error(status, transfer_queue_close(&device->downloads));
    status = first_error(status, stopwatch_close(&device->stopwatch));
    return device->context ? first_error(status, device->backend->close(device->context)) : status;
}

/* Polls while work is in flight, and otherwise sleeps. Returns whether device_wake ended that. */
static bool await_change(Device *device)
{
    for (;;) {
        TrackedStream *transfers[] = {&device->uploads.stream, &device->downloads.stream};
        bool is_busy = false;
        bool has_finished = false;

        for (size_t k = 0; k < 2 + KERNEL_STREAMS; k++) {
            TrackedStream *stream = k < 2 ? transfers[k] : &device->streams[k - 2];

            has_finished |= stream_poll(stream);
            is_busy |= stream_load(stream) > 0;
        }
        if (sem_trywait(&device->wakeup) == 0)
            return true;
        if (has_finished)
            return false;
        if (!is_busy) {
            spin_and_wait(&device->wakeup, short_spin);
            return true;
        }
        sched_yield();
    }
}

static void serve_request(Device *device)
{
    unlock_scheduler();
    device->request(device->request_argument);
    lock_scheduler();
    device->request = NULL;
    sem_post(&device->answered);
}

/* One task a round, so that a run of slow launches does not leave the copy engines idle. */
static void drive(Device *device)
{
    while (!device->must_stop) {
        if (device->request)
            serve_request(device);
        retire_finished_tasks(device);
        transfer_advance(&device->downloads);
        do
            transfer_advance(&device->uploads);
        while (admit_task(device));
        if (launch_task(device))
            device_wake(device);

        device->is_waiting = true;
        unlock_scheduler();
        const bool was_signalled = await_change(device);
        lock_scheduler();
        device->is_waiting = false;
        if (was_signalled)
            device->is_signalled = false;
    }
}

static void *device_main(void *argument)
{
    Device *device = argument;
    const Status opening = open_device(device);

    device->status = opening;
    sem_post(&device->answered);
    if (is_ok(opening)) {
        lock_scheduler();
        drive(device);
        release_discarded_memory(device);
        unlock_scheduler();
    }

    const Status closing = close_device(device);

    if (is_ok(opening))
        device->status = first_error(device->status, closing);
    return NULL;
}

static Status join(Device *device)
{
    pthread_join(device->thread, NULL);
    sem_destroy(&device->wakeup);
    sem_destroy(&device->answered);
    return device->status;
}

Status device_start(Device *device)
{
    sem_init(&device->wakeup, 0, 0);
    sem_init(&device->answered, 0, 0);
    if (!start_thread(&device->thread, "triflame-device", device_main, device))
        return (Status){FLA_OUT_OF_MEMORY, "its thread could not be started"};
    spin_and_wait(&device->answered, short_spin);
    return is_ok(device->status) ? status_ok : join(device);
}

Status device_stop(Device *device)
{
    lock_scheduler();
    device->must_stop = true;
    device_wake(device);
    unlock_scheduler();
    return join(device);
}

void run_on_device_thread(Device *device, void (*function)(void *argument), void *argument)
{
    lock_scheduler();
    device->request = function;
    device->request_argument = argument;
    device_wake(device);
    unlock_scheduler();
    spin_and_wait(&device->answered, short_spin);
}

void device_wake(Device *device)
{
    if (!device->is_signalled)
        sem_post(&device->wakeup);
    device->is_signalled = true;
}
