#include "supermatrix/device/stream.h"

Status stream_open(TrackedStream *tracked, const Backend *backend, Context *context,
                   Stopwatch *stopwatch, bool for_routines)
{
    *tracked = (TrackedStream){.backend = backend, .stopwatch = stopwatch};

    Status status = backend->create_stream(context, for_routines, &tracked->stream);

    for (size_t k = 0; k < STREAM_SLOTS && is_ok(status); k++)
        status = backend->create_event(context, false, &tracked->slots[k].event);
    return status;
}

Status stream_close(TrackedStream *tracked)
{
    Status status = status_ok;

    for (size_t k = 0; k < STREAM_SLOTS && tracked->slots[k].event; k++) {
        status = first_error(status, tracked->backend->destroy_event(tracked->slots[k].event));
        status = first_error(status, lap_close(tracked->stopwatch, &tracked->slots[k].lap));
    }
    return tracked->stream ? first_error(status, tracked->backend->destroy_stream(tracked->stream))
                           : status;
}

/* Without a working event, the only way to know that the memory is free is to empty the stream. */
static void finish_after_error(TrackedStream *tracked, Slot *slot, Status error)
{
    slot->status = first_error(slot->status, error);

    const Status status = tracked->backend->finish(tracked->stream);

    while (tracked->finished < tracked->issued) {
        slot = &tracked->slots[++tracked->finished % STREAM_SLOTS];
        slot->status = first_error(slot->status, status);
    }
}

void stream_time_next(TrackedStream *tracked)
{
    lap_start(tracked->stopwatch, &tracked->slots[(tracked->issued + 1) % STREAM_SLOTS].lap,
              tracked->stream);
}

Ticket stream_issue(TrackedStream *tracked, void *work, Status status)
{
    Slot *slot = &tracked->slots[++tracked->issued % STREAM_SLOTS];

    lap_stop(tracked->stopwatch, &slot->lap, tracked->stream);

    const Status recorded = tracked->backend->record(tracked->stream, slot->event);

    slot->work = work;
    slot->status = status;
    if (!is_ok(recorded))
        finish_after_error(tracked, slot, recorded);
    return tracked->issued;
}

Status stream_wait(TrackedStream *tracked, const TrackedStream *other, Ticket ticket)
{
    if (other == tracked || ticket <= other->finished)
        return status_ok;
    return tracked->backend->wait(tracked->stream, other->slots[ticket % STREAM_SLOTS].event);
}

static void finish_slot(TrackedStream *tracked, Slot *slot)
{
    tracked->finished++;
    lap_read(tracked->stopwatch, &slot->lap, tracked->last_end);
    if (slot->lap.state == LAP_READ)
        tracked->last_end = slot->lap.time.end;
}

bool stream_poll(TrackedStream *tracked)
{
    bool reached = true;

    while (reached && tracked->finished < tracked->issued) {
        Slot *slot = &tracked->slots[(tracked->finished + 1) % STREAM_SLOTS];
        const Status status = tracked->backend->poll(slot->event, &reached);

        if (!is_ok(status))
            finish_after_error(tracked, slot, status);
        else if (reached)
            finish_slot(tracked, slot);
    }
    return tracked->collected < tracked->finished;
}

const Slot *stream_collect(TrackedStream *tracked)
{
    return tracked->collected < tracked->finished
               ? &tracked->slots[++tracked->collected % STREAM_SLOTS]
               : NULL;
}
