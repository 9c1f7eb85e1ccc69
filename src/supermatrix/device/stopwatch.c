/*
 * When a device did a piece of work, on the host's clock. Events that keep time cost more than the
 * others, so they are made only once something is timed. Only the device's thread uses this, and
 * none of it needs the lock. A failure loses the time, and nothing else.
 */
#include "supermatrix/device/stream.h"

/* The two clocks drift, and CUDA gives the time between events in single precision. */
static const double seconds_between_calibrations = 1;

static bool has_timed_event(const Stopwatch *watch, Event **event)
{
    if (*event || is_ok(watch->backend->create_event(watch->context, true, event)))
        return true;
    if (*event)
        (void)watch->backend->destroy_event(*event);
    *event = NULL;
    return false;
}

static bool has_stream(Stopwatch *watch)
{
    if (watch->stream ||
        is_ok(watch->backend->create_stream(watch->context, FOR_COPIES, &watch->stream)))
        return true;
    if (watch->stream)
        (void)watch->backend->destroy_stream(watch->stream);
    watch->stream = NULL;
    return false;
}

/* Ties the device's clock to the host's, by an event whose time the host knows. */
static bool is_calibrated(Stopwatch *watch)
{
    const Backend *backend = watch->backend;

    if (watch->origin_time > 0 && FLA_Clock() < watch->origin_time + seconds_between_calibrations)
        return true;

    const bool is_reached = has_stream(watch) && has_timed_event(watch, &watch->origin) &&
                            is_ok(backend->record(watch->stream, watch->origin)) &&
                            is_ok(backend->finish(watch->stream));

    watch->origin_time = is_reached ? FLA_Clock() : 0;
    return is_reached;
}

void lap_start(Stopwatch *watch, Lap *lap, Stream *stream)
{
    if (!is_calibrated(watch) || !has_timed_event(watch, &lap->before) ||
        !has_timed_event(watch, &lap->after))
        return;
    if (is_ok(watch->backend->record(stream, lap->before)))
        lap->state = LAP_STARTED;
}

void lap_stop(const Stopwatch *watch, Lap *lap, Stream *stream)
{
    const bool stops =
        lap->state == LAP_STARTED && is_ok(watch->backend->record(stream, lap->after));

    lap->state = stops ? LAP_STOPPED : LAP_UNTIMED;
}

void lap_read(const Stopwatch *watch, Lap *lap, double not_before)
{
    Interval since_origin;

    if (lap->state != LAP_STOPPED || watch->origin_time == 0 ||
        !is_ok(watch->backend->elapsed(watch->origin, lap->before, &since_origin.start)) ||
        !is_ok(watch->backend->elapsed(watch->origin, lap->after, &since_origin.end)))
        return;
    lap->time.start = fmax(since_origin.start + watch->origin_time, not_before);
    lap->time.end = fmax(since_origin.end + watch->origin_time, lap->time.start);
    lap->state = LAP_READ;
}

static Status close_event(const Stopwatch *watch, Event *event)
{
    return event ? watch->backend->destroy_event(event) : status_ok;
}

Status lap_close(const Stopwatch *watch, const Lap *lap)
{
    const Status status = close_event(watch, lap->before);

    return first_error(status, close_event(watch, lap->after));
}

Status stopwatch_close(const Stopwatch *watch)
{
    const Status status = close_event(watch, watch->origin);

    return watch->stream ? first_error(status, watch->backend->destroy_stream(watch->stream))
                         : status;
}
