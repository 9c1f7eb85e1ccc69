/* What ran where and when, as Chrome trace events. None of this needs the lock. */
#ifndef TRIFLAME_SUPERMATRIX_TRACE_TIMELINE_H
#define TRIFLAME_SUPERMATRIX_TRACE_TIMELINE_H

#include "base/wait_cause.h"
#include "supermatrix/device/stream.h"
#include "supermatrix/trace/label.h"

/* A task, a piece of a copy, or the moment when a barrier began. */
typedef struct Span {
    Label label;
    Interval time;
    unsigned track;
    const Device *device; /* that the track belongs to, if any */
    uint64_t task;        /* its number, or 0 for a copy */
    double amount;        /* flops, or bytes */
    WaitCause barrier;    /* its function is NULL in any other span */
} Span;

/* Some spans of one graph. */
typedef struct Timeline {
    unsigned long graph; /* its number */
    double origin;       /* from which times count */
    Array spans;
    Array operands; /* of their labels */
} Timeline;

/* The number of a thread's or a stream's line in the picture. */
unsigned track_of_this_thread(void);
unsigned track_of_stream(const Device *device, const TrackedStream *stream);

/* What comes before and after any number of events. */
extern const char timeline_opening[], timeline_closing[];

/* Prints the spans of a Timeline, and the names of their tracks. */
void print_timeline(FILE *file, const void *subject);

#endif
