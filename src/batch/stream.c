/* A batch in device memory, in the program's stream. */
#include "batch/call.h"

enum {
    /* The call's own statuses serve so many members at a time. */
    MOST_STATUSES = 1 << 21,

    /* Each search for a failure takes two of the handle's pivots. The first is the executor's. */
    MOST_SEARCHES = (HANDLE_PIVOTS - 1) / 2
};

static void submit_part(BatchCall *self, Call *call, dim_t first, Batch part)
{
    const StreamCall *stream = &call->stream;
    const bool runs = !is_empty(output_of_batch(self->problem));

    if (is_ok(call->status) && part.statuses &&
        !(runs && uses_batch_routines(stream->backend->routines, part, self->deciding_count)))
        call->status = stream->backend->interop->clear_statuses(stream->handle->stream,
                                                                part.statuses, part.count);
    if (runs)
        submit_in_place(self, call, first, part);
}

/* Queues the chunks from `first` on, as far as the pivots last. Waits if a member might fail. */
static dim_t run_round(BatchCall *self, Call *call, dim_t first, FLA_Error *statuses)
{
    const Backend *backend = call->stream.backend;
    const StreamHandle *handle = call->stream.handle;
    const dim_t end = min_dim(self->batch.count, first + (dim_t)MOST_SEARCHES * MOST_STATUSES);
    const bool can_fail = call->waiting == MUST_WAIT;
    int *const pairs = &handle->pivots[1];
    int *found = pairs;

    for (dim_t k = first; k < end && is_ok(call->status); k += MOST_STATUSES, found += 2) {
        Batch part = batch_part(self->batch, k, min_dim(MOST_STATUSES, end - k));

        part.statuses = statuses;
        found[0] = found[1] = FLA_SUCCESS;
        submit_part(self, call, k, part);
        if (is_ok(call->status) && can_fail)
            call->status =
                backend->routines->batch->find_failure(handle->stream, statuses, part.count, found);
    }
    if (can_fail)
        call->status = first_error(call->status, backend->finish(handle->stream));
    for (const int *pair = pairs; pair < found; pair += 2, first += MOST_STATUSES)
        note_failures(&self->failure, first + (dim_t)pair[0], &pair[1], 1);
    return end;
}

static void run_with_own_statuses(BatchCall *self, Call *call)
{
    const Routines *routines = call->stream.backend->routines;
    Stream *stream = call->stream.handle->stream;
    const size_t bytes = min_dim(self->batch.count, MOST_STATUSES) * sizeof(FLA_Error);
    void *statuses = NULL;

    call->status = routines->reserve(stream, bytes, &statuses);
    if (!is_ok(call->status))
        return;
    for (dim_t k = 0; k < self->batch.count && is_ok(call->status);)
        k = run_round(self, call, k, statuses);
    call->status = first_error(call->status, routines->release(stream, statuses));
}

void run_in_stream(BatchCall *self)
{
    Call call = begin_batch(self, &stream_executor);

    if (is_ok(call.status) && writes_a(self->batch.operation) && !self->batch.statuses)
        run_with_own_statuses(self, &call);
    else
        submit_part(self, &call, 0, self->batch);
    end_batch(self, &call);
}
