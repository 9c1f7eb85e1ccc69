#include "supermatrix/exec/stream_call.h"

static Status enter_device(StreamCall *call)
{
    const Interop *interop = call->backend->interop;
    const Status status =
        call->device == CURRENT_DEVICE ? interop->current_device(&call->device) : status_ok;

    return is_ok(status) ? interop->enter_device(call->device, &call->saved) : status;
}

static Status leave_device(const StreamCall *call)
{
    return call->backend->interop->leave_device(call->saved);
}

static void note_queue(StreamCall *call, void *queue)
{
    bool is_new = queue != call->queue;

    for (unsigned k = 0; k < call->other_count; k++)
        is_new = is_new && queue != call->other_queues[k];
    if (is_new)
        call->other_queues[call->other_count++] = queue;
}

Status stream_call_begin(StreamCall *call, const Backend *backend, int device, void *const queues[],
                         unsigned count)
{
    *call = (StreamCall){.backend = backend, .device = device, .queue = queues[count - 1]};

    Status status = enter_device(call);

    if (!is_ok(status))
        return status;
    status = borrow_stream_handle(backend, call->device, call->queue, &call->handle);
    if (!is_ok(status))
        return first_error(status, leave_device(call));
    for (unsigned k = 0; k + 1 < count; k++)
        note_queue(call, queues[k]);
    for (unsigned k = 0; k < call->other_count && is_ok(status); k++)
        status = backend->interop->order(call->handle->stream, call->other_queues[k], call->queue);
    return is_ok(status) ? status : first_error(status, stream_call_end(call));
}

Status stream_call_end(StreamCall *call)
{
    Status status = status_ok;

    for (unsigned k = 0; k < call->other_count; k++)
        status = first_error(status, call->backend->interop->order(
                                         call->handle->stream, call->queue, call->other_queues[k]));
    status = first_error(status, return_stream_handle(call->handle));
    return first_error(status, leave_device(call));
}
