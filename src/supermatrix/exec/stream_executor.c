/* Kernel calls go into the program's stream, on the device that holds the operands. */
#include "supermatrix/device/devices.h"
#include "supermatrix/exec/executor.h"
#include "supermatrix/exec/stream_call.h"
#include "supermatrix/graph/views.h"

/* The work goes in the stream of the last operand. */
static Status begin(Call *call, Operands operands)
{
    void *queues[MAX_OPERANDS] = {NULL};
    unsigned used = 0;

    await_operands(operands);
    if (call->stream.handle)
        return check_waiting(&call->stream, call->waiting);
    if (backends_are_abandoned())
        return (Status){FLA_DEVICE_UNAVAILABLE,
                        "the child of a fork cannot use its parent's devices"};
    for (unsigned k = 0; k < operands.count; k++) {
        if (!is_empty(operands.objects[k]) || k + 1 == operands.count)
            queues[used++] = operands.objects[k].base->location.queue;
    }
    return stream_call_begin(&call->stream, call->stream.backend, call->stream.device, queues, used,
                             call->waiting);
}

static Status read_pivots(Call *call)
{
    const StreamHandle *handle = call->stream.handle;
    Status status =
        call->unread_pivots > 0 ? call->stream.backend->finish(handle->stream) : status_ok;

    for (unsigned k = 0; k < call->unread_pivots; k++)
        status = with_pivot(status, handle->pivots[k], handle->first_rows[k]);
    call->unread_pivots = 0;
    return status;
}

/* A pivot that fails is seen later. A kernel that the device lacks runs now, on the host. */
static Status run(Call *call, const KernelCall *kernel_call, const KernelContext *context,
                  const Tile tiles[])
{
    const Kernel *kernel = kernel_call->kernel;

    if (!kernel_runs_on(kernel, context->routines))
        return run_on_copies(&call->stream, kernel_call, tiles);
    *context->pivot = FLA_SUCCESS;
    if (kernel->has_pivots && !call->stream.is_captured) /* where none can fail */
        call->stream.handle->first_rows[call->unread_pivots++] = kernel_call->first_row;
    return kernel->run(context, kernel_call->arguments, tiles);
}

static Status submit(Call *call, const KernelCall *kernel_call)
{
    StreamHandle *handle = call->stream.handle;
    const KernelContext context = {call->stream.backend->routines, handle->stream,
                                   &handle->pivots[call->unread_pivots],
                                   .kernel = kernel_call->kernel};
    Tile tiles[MAX_OPERANDS];
    FlatViews views;

    tiles_of(kernel_call, tiles);

    Status status = flatten_views(&views, &context, views_in(kernel_call), tiles);

    status =
        restore_views(&views, is_ok(status) ? run(call, kernel_call, &context, tiles) : status);
    return is_ok(status) && call->unread_pivots == HANDLE_PIVOTS ? read_pivots(call) : status;
}

static FLA_Error end(Call *call)
{
    call->status = first_error(call->status, read_pivots(call));
    call->status = first_error(call->status, stream_call_end(&call->stream));
    return FLA_SUCCESS;
}

const Executor stream_executor = {begin, submit, read_pivots, end};
