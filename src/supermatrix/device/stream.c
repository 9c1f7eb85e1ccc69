#include "supermatrix/device/stream.h"

Status stream_open(TrackedStream *stream, const Backend *backend, Context *context,
                   Stopwatch *stopwatch, StreamUse use)
{
    *stream = (TrackedStream){.backend = backend, .stopwatch = stopwatch};

    Status status = backend->create_stream(context, use, &stream->native);

    for (size_t k = 0; k < STREAM_SLOTS && is_ok(status); k++)
        status = backend->create_event(context, false, &stream->slots[k].event);
    return status;
}

Status stream_close(TrackedStream *stream)
{
    Status status = status_ok;

    for (size_t k = 0; k < STREAM_SLOTS && stream->slots[k].event; k++) {
        status = first_error(status, stream->backend->destroy_event(stream->slots[k].event));
        status = first_error(status, lap_close(stream->stopwatch, &stream->slots[k].lap));
    }
    return stream->native ? first_error(status, stream->backend->destroy_stream(stream->native))
                          : status;
}

/* Without a working event, the only way to know that the memory is free is to empty the stream. */
static void finish_after_error(TrackedStream *stream, Slot *slot, Status error)
{
    slot->status = first_error(slot->status, error);

    const Status status = stream->backend->finish(stream->native);

    while (stream->finished < stream->issued) {
        slot = &stream->slots[++stream->finished % STREAM_SLOTS];
        slot->status = first_error(slot->status, status);
    }
}

void stream_time_next(TrackedStream *stream)
{
    lap_start(stream->stopwatch, &stream->slots[(stream->issued + 1) % STREAM_SLOTS].lap,
              stream->native);
}

Ticket stream_issue(TrackedStream *stream, void *work, Status status)
{
    Slot *slot = &stream->slots[++stream->issued % STREAM_SLOTS];

    lap_stop(stream->stopwatch, &slot->lap, stream->native);

    const Status recorded = stream->backend->record(stream->native, slot->event);

    slot->work = work;
    slot->status = status;
    if (!is_ok(recorded))
        finish_after_error(stream, slot, recorded);
    return stream->issued;
}

Status stream_wait(TrackedStream *stream, const TrackedStream *other, Ticket ticket)
{
    if (other == stream || ticket <= other->finished)
        return status_ok;
    return stream->backend->wait(stream->native, other->slots[ticket % STREAM_SLOTS].event);
}

static void finish_slot(TrackedStream *stream, Slot *slot)
{
    stream->finished++;
    lap_read(stream->stopwatch, &slot->lap, stream->last_end);
    if (slot->lap.state == LAP_READ)
        stream->last_end = slot->lap.time.end;
}

bool stream_poll(TrackedStream *stream)
{
    bool reached = true;

    while (reached && stream->finished < stream->issued) {
        Slot *slot = &stream->slots[(stream->finished + 1) % STREAM_SLOTS];
        const Status status = stream->backend->poll(slot->event, &reached);

        if (!is_ok(status))
            finish_after_error(stream, slot, status);
        else if (reached)
            finish_slot(stream, slot);
    }
    return stream->collected < stream->finished;
}

const Slot *stream_collect(TrackedStream *stream)
{
    return stream->collected < stream->finished ? &stream->slots[++stream->collected % STREAM_SLOTS]
                                                : NULL;
}
