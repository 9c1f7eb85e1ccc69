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

static Status is_capturing(const StreamCall *call, void *queue, bool *answer)
{
    const Interop *interop = call->backend->interop;

    *answer = false;
    return interop->is_capturing ? interop->is_capturing(queue, answer) : status_ok;
}

/* A graph runs when the program launches it, so it is not ordered with queues outside its capture.
 */
static Status note_queue(StreamCall *call, void *queue)
{
    bool is_new = queue != call->queue;
    bool is_captured = false;

    for (unsigned k = 0; k < call->other_count; k++)
        is_new = is_new && queue != call->other_queues[k];

    const Status status = is_new ? is_capturing(call, queue, &is_captured) : status_ok;

    if (is_new && is_captured == call->is_captured)
        call->other_queues[call->other_count++] = queue;
    else if (is_ok(status) && is_captured)
        return (Status){FLA_INVALID_VALUE,
                        "an input's stream is being captured, but the output's stream is not"};
    return status;
}

Status check_waiting(const StreamCall *call, Waiting waiting)
{
    if (waiting == MUST_WAIT && call->is_captured)
        return (Status){FLA_INVALID_VALUE,
                        "the stream is being captured, but this call must wait for its results"};
    return status_ok;
}

Status stream_call_begin(StreamCall *call, const Backend *backend, int device, void *const queues[],
                         unsigned count, Waiting waiting)
{
    *call = (StreamCall){.backend = backend, .device = device, .queue = queues[count - 1]};

    Status status = enter_device(call);

    if (!is_ok(status))
        return status;
    status = is_capturing(call, call->queue, &call->is_captured);
    status = first_error(status, check_waiting(call, waiting));
    for (unsigned k = 0; k + 1 < count && is_ok(status); k++)
        status = note_queue(call, queues[k]);
    if (is_ok(status))
        status = (call->is_captured ? borrow_capture_handle : borrow_stream_handle)(
            backend, call->device, call->queue, &call->handle);
    if (!is_ok(status))
        return first_error(status, leave_device(call));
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
