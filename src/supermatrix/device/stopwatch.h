/*
 * When a device did a piece of work, on the host's clock. Events that keep time cost more than the
 * others, so they are made only once something is timed. Only the device's thread uses this, and
 * none of it needs the lock. A failure loses the time, and nothing else.
 */
#ifndef TRIFLAME_SUPERMATRIX_DEVICE_STOPWATCH_H
#define TRIFLAME_SUPERMATRIX_DEVICE_STOPWATCH_H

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

#endif
