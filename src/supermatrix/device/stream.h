/*
 * A stream, with an event after each piece of work, so that the runtime can tell how far it has
 * got, and when. Only the device's thread uses it, and none of this needs the lock.
 */
#ifndef TRIFLAME_SUPERMATRIX_DEVICE_STREAM_H
#define TRIFLAME_SUPERMATRIX_DEVICE_STREAM_H

#include <stdint.h>

#include "backends/backend.h"

/* In seconds, on FLA_Clock. */
typedef struct Interval {
    double start, end;
} Interval;

/* One for each device. It begins with a back end and a context, and zeros elsewhere. */
typedef struct Stopwatch {
    const Backend *backend;
    Context *context;
    Stream *stream; /* always empty, so that it reaches an event at once */
    Event *origin;
    double origin_time; /* 0 until it is known */
} Stopwatch;

typedef enum LapState {
    LAP_UNTIMED,
    LAP_STARTED,
    LAP_STOPPED,
    LAP_READ
} LapState;

/* Events before and after one piece of work. It begins as zeros, and can be used again. */
typedef struct Lap {
    Event *before, *after;
    LapState state;
    Interval time; /* once it is read */
} Lap;

void lap_start(Stopwatch *watch, Lap *lap, Stream *stream);

/* These do nothing to a lap that was not started. Reading needs the stream to have passed it. */
void lap_stop(const Stopwatch *watch, Lap *lap, Stream *stream);
void lap_read(const Stopwatch *watch, Lap *lap, double not_before);

Status lap_close(const Stopwatch *watch, const Lap *lap);
Status stopwatch_close(const Stopwatch *watch);

enum {
    STREAM_SLOTS = 32
};

/* Pieces of work are numbered from 1, in the order of issue. */
typedef uint64_t Ticket;

typedef struct Slot {
    Event *event;
    void *work;
    Status status;
    Lap lap;
} Slot;

typedef struct TrackedStream {
    const Backend *backend;
    Stream *native; /* the back end's */
    Stopwatch *stopwatch;
    double last_end; /* of the work that was timed */
    Ticket issued, finished, collected;
    Slot slots[STREAM_SLOTS];
} TrackedStream;

/* A stream of zeros, or one that failed to open, can be closed too. */
Status stream_open(TrackedStream *stream, const Backend *backend, Context *context,
                   Stopwatch *stopwatch, StreamUse use);
Status stream_close(TrackedStream *stream);

static inline size_t stream_load(const TrackedStream *stream)
{
    return stream->issued - stream->collected;
}

/* Call this just before work is put in the stream, and its slot will say when it ran. */
void stream_time_next(TrackedStream *stream);

/* Records work that has just been put in the stream, with its status. A slot must be free. */
Ticket stream_issue(TrackedStream *stream, void *work, Status status);

/* Makes later work in this stream wait for a ticket of another stream. */
Status stream_wait(TrackedStream *stream, const TrackedStream *other, Ticket ticket);

/* Whether there is finished work to collect. */
bool stream_poll(TrackedStream *stream);

/* The oldest finished work, or NULL. Its ticket is then stream->collected. */
const Slot *stream_collect(TrackedStream *stream);

#endif
