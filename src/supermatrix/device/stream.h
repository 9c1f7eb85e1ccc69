/*
 * A stream, with an event after each piece of work, so that the runtime can tell how far it has
 * got. Only the device's thread uses it, and none of this needs the lock.
 */
#ifndef TRIFLAME_SUPERMATRIX_DEVICE_STREAM_H
#define TRIFLAME_SUPERMATRIX_DEVICE_STREAM_H

#include <stdint.h>

#include "supermatrix/device/stopwatch.h"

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
    Stream *stream;
    Stopwatch *stopwatch;
    double last_end; /* of the work that was timed */
    Ticket issued, finished, collected;
    Slot slots[STREAM_SLOTS];
} TrackedStream;

/* A lane of zeros, or one that failed to open, can be closed too. */
Status stream_open(TrackedStream *tracked, const Backend *backend, Context *context,
                   Stopwatch *stopwatch, bool for_routines);
Status stream_close(TrackedStream *tracked);

static inline size_t stream_load(const TrackedStream *tracked)
{
    return tracked->issued - tracked->collected;
}

/* Just before work is put in the stream: its slot will tell when it ran. */
void stream_time_next(TrackedStream *tracked);

/* Notes work that has just been put in the stream, and how that went. There must be a free slot. */
Ticket stream_issue(TrackedStream *tracked, void *work, Status status);

/* Holds up later work in this lane until a ticket of another is finished. */
Status stream_wait(TrackedStream *tracked, const TrackedStream *other, Ticket ticket);

/* Whether there is finished work to collect. */
bool stream_poll(TrackedStream *tracked);

/* The oldest finished work, or NULL. Its ticket is then lane->collected. */
const Slot *stream_collect(TrackedStream *tracked);

#endif
