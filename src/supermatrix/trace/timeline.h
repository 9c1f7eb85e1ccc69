/* What ran where and when, as Chrome trace events. None of this needs the lock. */
#ifndef TRIFLAME_SUPERMATRIX_TRACE_TIMELINE_H
#define TRIFLAME_SUPERMATRIX_TRACE_TIMELINE_H

#include "supermatrix/device/stream.h"
#include "supermatrix/trace/label.h"

/* A task, or a piece of a copy. */
typedef struct Span {
    Label label;
    Interval time;
    unsigned track;
    const Device *device; /* that the track belongs to, if any */
    uint64_t task;        /* its number, or 0 for a copy */
    double amount;        /* flops, or bytes */
} Span;

/* The lines of the picture, by number. */
unsigned track_of_this_thread(void);
unsigned track_of_stream(const Device *device, const TrackedStream *stream);

/* What comes before and after any number of events. */
extern const char timeline_opening[], timeline_closing[];

/* The spans of one graph, and the names of their tracks. Times count from `origin`. */
void print_spans(FILE *file, const Span spans[], size_t count, unsigned long graph, double origin);

#endif
