/*
 * A graph's observer feeds the counters, the recorded edges and the timeline. The rest of the
 * runtime reports only to the observer. An observer that is off costs one test for each event.
 */
#ifndef TRIFLAME_SUPERMATRIX_TRACE_OBSERVER_H
#define TRIFLAME_SUPERMATRIX_TRACE_OBSERVER_H

#include "supermatrix/device/stream.h"
#include "supermatrix/trace/recorded_edges.h"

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

/* The first three do not change while the graph lives, so they can be read without the lock. */
typedef struct Observer {
    bool is_on, counts, times;
    FLASH_Verbose verbose;
    bool writes_dag;
    RecordedEdges recorded;
    Timeline timeline;
    bool has_lost_spans;
} Observer;

/* For the graph's own thread, without the lock, between runtime_enter and runtime_leave. */
void observer_start(Observer *observer);
void observe_barrier(Observer *observer, WaitCause cause); /* before it waits; if it is on */
void observer_finish(Observer *observer);

/* Gives the warnings that this thread's graphs have left, once it is safe to call the handler. */
void report_unwritten_records(void);

/* The rest is for an observer that is on. The first may drop the lock, to write spans out. */
void observe_pause(Observer *observer);

/* Work that this thread has just done: a task, or packing a part of a block. */
void observe_cpu_task(Task *task, Interval time);
void observe_staging(const Block *block, bool is_upward, size_t bytes, Interval time);

/* A task enters a stream. Then it, or a part of a block, is collected from its slot. */
void observe_launch(Task *task, bool is_cancelled);
void observe_device_task(Task *task, const TrackedStream *stream, const Slot *slot);
void observe_transfer(const Copy *copy, size_t bytes, const TrackedStream *stream,
                      const Slot *slot);

/* A copy has made way for the task. */
void observe_eviction(const Task *task);

#endif
