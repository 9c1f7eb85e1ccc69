#include "supermatrix/exec/stream_call.h"

#include "supermatrix/exec/host_fallback.h"

static Status enter_device(StreamCall *stream_call)
{
    const Interop *interop = stream_call->backend->interop;
    const Status status = stream_call->device == CURRENT_DEVICE
                              ? interop->current_device(&stream_call->device)
                              : status_ok;

    return is_ok(status) ? interop->enter_device(stream_call->device, &stream_call->saved) : status;
}

static Status leave_device(const StreamCall *stream_call)
{
    return stream_call->backend->interop->leave_device(stream_call->saved);
}

static void note_queue(StreamCall *stream_call, void *queue)
{
    bool is_new = queue != stream_call->queue;

    for (unsigned k = 0; k < stream_call->other_count; k++)
        is_new = is_new && queue != stream_call->other_queues[k];
    if (is_new)
        stream_call->other_queues[stream_call->other_count++] = queue;
}

Status stream_call_begin(StreamCall *stream_call, const Backend *backend, int device,
                         void *const queues[], unsigned count)
{
    *stream_call = (StreamCall){.backend = backend, .device = device, .queue = queues[count - 1]};

    Status status = enter_device(stream_call);

    if (!is_ok(status))
        return status;
    status = borrow_stream_handle(backend, stream_call->device, stream_call->queue,
                                  &stream_call->handle);
    if (!is_ok(status))
        return first_error(status, leave_device(stream_call));
    for (unsigned k = 0; k + 1 < count; k++)
        note_queue(stream_call, queues[k]);
    for (unsigned k = 0; k < stream_call->other_count && is_ok(status); k++)
        status = backend->interop->order(stream_call->handle->stream, stream_call->other_queues[k],
                                         stream_call->queue);
    return is_ok(status) ? status : first_error(status, stream_call_end(stream_call));
}

Status stream_call_run(StreamCall *stream_call, const Kernel *kernel, const Arguments *arguments,
                       const Tile tiles[])
{
    if (kernel->runs_on && !kernel->runs_on(stream_call->backend->routines))
        return run_on_copies(stream_call, kernel, arguments, tiles);

    StreamHandle *handle = stream_call->handle;
    const KernelContext context = {stream_call->backend->routines, handle->stream,
                                   &handle->pivots[stream_call->unread_pivots]};

    *context.pivot = FLA_SUCCESS;
    if (kernel->has_pivots)
        handle->first_rows[stream_call->unread_pivots++] = arguments->first_row;

    const Status status = kernel->run(&context, arguments, tiles);

    return is_ok(status) && stream_call->unread_pivots == HANDLE_PIVOTS
               ? stream_call_read_pivots(stream_call)
               : status;
}

Status stream_call_read_pivots(StreamCall *stream_call)
{
    const StreamHandle *handle = stream_call->handle;
    Status status =
        stream_call->unread_pivots > 0 ? stream_call->backend->finish(handle->stream) : status_ok;

    for (unsigned k = 0; k < stream_call->unread_pivots; k++)
        status =
            with_pivot(status, handle->pivots[k], &(Arguments){.first_row = handle->first_rows[k]});
    stream_call->unread_pivots = 0;
    return status;
}

Status stream_call_end(StreamCall *stream_call)
{
    Status status = status_ok;

    for (unsigned k = 0; k < stream_call->other_count; k++)
        status = first_error(status, stream_call->backend->interop->order(
                                         stream_call->handle->stream, stream_call->queue,
                                         stream_call->other_queues[k]));
    status = first_error(status, stream_call_read_pivots(stream_call));
    status = first_error(status, return_stream_handle(stream_call->handle));
    return first_error(status, leave_device(stream_call));
}
