#include "supermatrix/exec/stream_handles.h"

#include <pthread.h>

/* The most recently borrowed first. The lock is never held across a call that may block. */
static StreamHandle *handles;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static bool serves(const StreamHandle *handle, const StreamHandle *wanted)
{
    return handle->backend == wanted->backend && handle->device == wanted->device &&
           handle->is_for_captures == wanted->is_for_captures;
}

static void take_out(const StreamHandle *handle)
{
    StreamHandle **link = &handles;

    while (*link != handle)
        link = &(*link)->next;
    *link = handle->next;
}

static void put_first(StreamHandle *handle)
{
    handle->next = handles;
    handles = handle;
}

static unsigned count_like(const StreamHandle *wanted)
{
    unsigned count = 0;

    for (const StreamHandle *handle = handles; handle; handle = handle->next)
        count += serves(handle, wanted);
    return count;
}

static StreamHandle *find_bound(const StreamHandle *wanted)
{
    for (StreamHandle *handle = handles; handle; handle = handle->next) {
        if (serves(handle, wanted) && !handle->is_borrowed && handle->is_bound &&
            handle->queue_id == wanted->queue_id)
            return handle;
    }
    return NULL;
}

/* The least recent that has finished its work, or else the least recent. */
static StreamHandle *find_movable(const StreamHandle *wanted)
{
    StreamHandle *oldest = NULL;
    StreamHandle *finished = NULL;

    for (StreamHandle *handle = handles; handle; handle = handle->next) {
        bool reached = false;

        if (!serves(handle, wanted) || handle->is_borrowed || handle->is_fixed)
            continue;
        oldest = handle;
        if (is_ok(handle->backend->poll(handle->last_work, &reached)) && reached)
            finished = handle;
    }
    return finished ? finished : oldest;
}

/* One that exists, or else a new one with no stream yet. NULL if there is no memory. */
static StreamHandle *claim(const StreamHandle *wanted)
{
    pthread_mutex_lock(&lock);

    StreamHandle *handle = find_bound(wanted);
    const unsigned count = handle ? 0 : count_like(wanted);

    if (count >= MOST_HANDLES)
        handle = find_movable(wanted);
    if (handle) {
        take_out(handle);
    } else {
        handle = malloc(sizeof *handle);
        if (handle)
            *handle = (StreamHandle){.backend = wanted->backend,
                                     .device = wanted->device,
                                     .is_fixed = count < FIXED_HANDLES || wanted->is_for_captures,
                                     .is_for_captures = wanted->is_for_captures};
    }
    if (handle) {
        handle->is_borrowed = true;
        put_first(handle);
    }
    pthread_mutex_unlock(&lock);
    return handle;
}

static void unclaim(StreamHandle *handle)
{
    pthread_mutex_lock(&lock);
    handle->is_borrowed = false;
    if (!handle->stream) {
        take_out(handle);
        free(handle);
    }
    pthread_mutex_unlock(&lock);
}

static Status move_to(StreamHandle *handle, void *queue, uint64_t id)
{
    const Backend *backend = handle->backend;
    Status status = backend->interop->bind(handle->stream, queue);

    if (is_ok(status))
        status = backend->wait(handle->stream, handle->last_work);
    handle->is_bound = is_ok(status);
    handle->queue_id = id;
    return status;
}

static Status borrow(const StreamHandle *wanted, void *queue, StreamHandle **borrowed)
{
    const Interop *interop = wanted->backend->interop;
    StreamHandle *handle = claim(wanted);
    Status status = status_ok;

    if (!handle)
        return (Status){FLA_OUT_OF_MEMORY, "no memory to describe a stream"};
    if (!handle->stream) {
        status = interop->create_handle(wanted->device, queue, HANDLE_PIVOTS, &handle->stream,
                                        &handle->pivots, &handle->last_work);
        handle->is_bound = true;
        handle->queue_id = wanted->queue_id;
    } else if (handle->is_for_captures) {
        status = interop->bind(handle->stream, queue);
    } else if (!handle->is_bound || handle->queue_id != wanted->queue_id) {
        status = move_to(handle, queue, wanted->queue_id);
    }
    if (is_ok(status))
        *borrowed = handle;
    else
        unclaim(handle);
    return status;
}

Status borrow_stream_handle(const Backend *backend, int device, void *queue,
                            StreamHandle **borrowed)
{
    StreamHandle wanted = {.backend = backend, .device = device};
    const Status status = backend->interop->identify(queue, &wanted.queue_id);

    return is_ok(status) ? borrow(&wanted, queue, borrowed) : status;
}

Status borrow_capture_handle(const Backend *backend, int device, void *queue,
                             StreamHandle **borrowed)
{
    return borrow(&(StreamHandle){.backend = backend, .device = device, .is_for_captures = true},
                  queue, borrowed);
}

Status return_stream_handle(StreamHandle *handle)
{
    const Backend *backend = handle->backend;
    Status status =
        handle->is_fixed ? status_ok : backend->record(handle->stream, handle->last_work);

    /* With no event to follow, the next queue is safe only if the work is done. */
    if (!is_ok(status))
        status = first_error(status, backend->finish(handle->stream));
    unclaim(handle);
    return status;
}

static StreamHandle *take_unborrowed(void)
{
    pthread_mutex_lock(&lock);

    StreamHandle *handle = handles;

    while (handle && handle->is_borrowed)
        handle = handle->next;
    if (handle)
        take_out(handle);
    pthread_mutex_unlock(&lock);
    return handle;
}

static Status destroy(const StreamHandle *handle)
{
    const Interop *interop = handle->backend->interop;
    ThreadState saved;
    Status status = interop->enter_device(handle->device, &saved);

    if (!is_ok(status))
        return status;
    status = interop->destroy_handle(handle->stream);
    return first_error(status, interop->leave_device(saved));
}

Status destroy_stream_handles(void)
{
    Status status = status_ok;

    for (StreamHandle *handle = take_unborrowed(); handle; handle = take_unborrowed()) {
        status = first_error(status, destroy(handle));
        free(handle);
    }
    return status;
}

void forget_stream_handles(void)
{
    handles = NULL;
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}
