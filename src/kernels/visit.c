#include "kernels/visit.h"

#include "kernels/ferry.h"

static Status enter_device(Visit *visit)
{
    const Guest *guest = visit->backend->guest;
    const Status status =
        visit->device == CURRENT_DEVICE ? guest->current_device(&visit->device) : all_well;

    return is_ok(status) ? guest->enter_device(visit->device, &visit->saved) : status;
}

static Status leave_device(const Visit *visit)
{
    return visit->backend->guest->leave_device(visit->saved);
}

static void note_queue(Visit *visit, void *queue)
{
    bool is_new = queue != visit->queue;

    for (unsigned k = 0; k < visit->other_count; k++)
        is_new = is_new && queue != visit->other_queues[k];
    if (is_new)
        visit->other_queues[visit->other_count++] = queue;
}

Status visit_begin(Visit *visit, const Backend *backend, int device, void *const queues[],
                   unsigned count)
{
    *visit = (Visit){.backend = backend, .device = device, .queue = queues[count - 1]};

    Status status = enter_device(visit);

    if (!is_ok(status))
        return status;
    status = borrow_proxy(backend, visit->device, visit->queue, &visit->proxy);
    if (!is_ok(status))
        return first_error(status, leave_device(visit));
    for (unsigned k = 0; k + 1 < count; k++)
        note_queue(visit, queues[k]);
    for (unsigned k = 0; k < visit->other_count && is_ok(status); k++)
        status = backend->guest->order(visit->proxy->stream, visit->other_queues[k], visit->queue);
    return is_ok(status) ? status : first_error(status, visit_end(visit));
}

Status visit_run(Visit *visit, const Kernel *kernel, const Arguments *arguments, const Tile tiles[])
{
    if (kernel->runs_on && !kernel->runs_on(visit->backend->routines))
        return run_on_copies(visit, kernel, arguments, tiles);

    Proxy *proxy = visit->proxy;
    const Executor executor = {visit->backend->routines, proxy->stream,
                               &proxy->pivots[visit->unread_pivots]};

    *executor.pivot = FLA_SUCCESS;
    if (kernel->has_pivots)
        proxy->first_rows[visit->unread_pivots++] = arguments->first_row;

    const Status status = kernel->run(&executor, arguments, tiles);

    return is_ok(status) && visit->unread_pivots == PROXY_PIVOTS ? visit_read_pivots(visit)
                                                                 : status;
}

Status visit_read_pivots(Visit *visit)
{
    const Proxy *proxy = visit->proxy;
    Status status = visit->unread_pivots > 0 ? visit->backend->finish(proxy->stream) : all_well;

    for (unsigned k = 0; k < visit->unread_pivots; k++)
        status =
            with_pivot(status, proxy->pivots[k], &(Arguments){.first_row = proxy->first_rows[k]});
    visit->unread_pivots = 0;
    return status;
}

Status visit_end(Visit *visit)
{
    Status status = all_well;

    for (unsigned k = 0; k < visit->other_count; k++)
        status =
            first_error(status, visit->backend->guest->order(visit->proxy->stream, visit->queue,
                                                             visit->other_queues[k]));
    status = first_error(status, visit_read_pivots(visit));
    status = first_error(status, return_proxy(visit->proxy));
    return first_error(status, leave_device(visit));
}
