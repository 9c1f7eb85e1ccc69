/* What ran where and when, as Chrome trace events. None of this needs the lock. */
#include <inttypes.h>
#include <stdatomic.h>

#include "supermatrix/device/device.h"

/* Viewers sort tracks by number: the callers, the workers, and then each device's. */
enum {
    CALLER_TRACKS = 8192, /* more threads than this share them */
    FIRST_WORKER_TRACK = 1 + CALLER_TRACKS,
    FIRST_DEVICE_TRACK = FIRST_WORKER_TRACK + MAX_THREADS,
    UPLOAD_TRACK = 0,
    DOWNLOAD_TRACK = 1 + KERNEL_STREAMS,
    TRACKS_OF_DEVICE,
    TRACKS = FIRST_DEVICE_TRACK + MAX_DEVICES * TRACKS_OF_DEVICE
};

const char timeline_opening[] =
    "{\"traceEvents\":[\n"
    "{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":1,\"args\":{\"name\":\"Triflame\"}}";
const char timeline_closing[] = "\n]}\n";

unsigned track_of_this_thread(void)
{
    static atomic_uint callers;
    static _Thread_local unsigned caller;

    if (this_thread() > 0)
        return FIRST_WORKER_TRACK + this_thread() - 1;
    if (caller == 0)
        caller = 1 + callers++ % CALLER_TRACKS;
    return caller;
}

unsigned track_of_stream(const Device *device, const TrackedStream *stream)
{
    const unsigned first = FIRST_DEVICE_TRACK + device->number * TRACKS_OF_DEVICE;

    if (stream == &device->uploads.stream)
        return first + UPLOAD_TRACK;
    if (stream == &device->downloads.stream)
        return first + DOWNLOAD_TRACK;
    return first + 1 + (unsigned)(stream - device->streams);
}

static void print_device_track(FILE *file, const Device *device, unsigned track)
{
    fprintf(file, "device %u (", device->number);
    print_escaped(file, JSON_STRING, device->info.label);
    if (track == UPLOAD_TRACK || track == DOWNLOAD_TRACK)
        fputs(track == UPLOAD_TRACK ? ") upload" : ") download", file);
    else
        fprintf(file, ") stream %u", track);
}

static void print_track_name(FILE *file, const Span *span)
{
    fprintf(file, ",\n{\"ph\":\"M\",\"name\":\"thread_name\",\"pid\":1,\"tid\":%u,", span->track);
    fputs("\"args\":{\"name\":\"", file);
    if (span->device)
        print_device_track(file, span->device,
                           (span->track - FIRST_DEVICE_TRACK) % TRACKS_OF_DEVICE);
    else if (span->track >= FIRST_WORKER_TRACK)
        fprintf(file, "worker %u", span->track - FIRST_WORKER_TRACK + 1);
    else
        fprintf(file, "caller %u", span->track);
    fputs("\"}}", file);
}

/* In microseconds. %f would take its decimal point from the locale. */
static void print_time(FILE *file, const char *key, long long nanoseconds)
{
    fprintf(file, "\"%s\":%lld.%03lld,", key, nanoseconds / 1000, nanoseconds % 1000);
}

static long long nanoseconds_since(double origin, double time)
{
    return llround(1e9 * fmax(time - origin, 0));
}

/* An instant event, which viewers draw across all the tracks. */
static void print_barrier(FILE *file, const Timeline *timeline, const Span *span)
{
    fprintf(file, ",\n{\"ph\":\"i\",\"s\":\"p\",\"name\":\"barrier in %s\",\"pid\":1,\"tid\":%u,",
            span->barrier.function, span->track);
    print_time(file, "ts", nanoseconds_since(timeline->origin, span->time.start));
    fprintf(file, "\"args\":{\"graph\":%lu,\"reason\":\"%s\"}}", timeline->graph,
            span->barrier.reason);
}

static void print_span(FILE *file, const Timeline *timeline, const Span *span)
{
    const long long start = nanoseconds_since(timeline->origin, span->time.start);
    const long long end = nanoseconds_since(timeline->origin, span->time.end);

    fputs(",\n{\"ph\":\"X\",\"name\":\"", file);
    print_title(file, JSON_STRING, &span->label, &timeline->operands);
    fputs("\",\"cat\":\"", file);
    print_escaped(file, JSON_STRING, span->label.name);
    fprintf(file, "\",\"pid\":1,\"tid\":%u,", span->track);
    print_time(file, "ts", start);
    print_time(file, "dur", end - start);
    fprintf(file, "\"args\":{\"graph\":%lu,", timeline->graph);
    if (span->task) {
        fprintf(file, "\"task\":%" PRIu64 ",\"reads\":\"", span->task);
        print_inputs(file, "", &span->label, &timeline->operands);
        fputs("\",", file);
    }
    fprintf(file, "\"%s\":%lld}}", span->task ? "flops" : "bytes", llround(span->amount));
}

void print_timeline(FILE *file, const void *subject)
{
    const Timeline *timeline = subject;
    const Span *spans = timeline->spans.items;
    bool is_named[TRACKS] = {false};

    for (const Span *span = spans; span < spans + timeline->spans.count; span++) {
        if (!is_named[span->track])
            print_track_name(file, span);
        is_named[span->track] = true;
        if (span->barrier.function)
            print_barrier(file, timeline, span);
        else
            print_span(file, timeline, span);
    }
}
