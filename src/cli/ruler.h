/* Where values fall along an axis of a plot, and which of them get a tick. */
#ifndef TRIFLAME_CLI_RULER_H
#define TRIFLAME_CLI_RULER_H

#include <stdbool.h>
#include <stddef.h>

typedef enum Scale {
    SCALE_LINEAR,
    SCALE_FROM_ZERO, /* linear, with 0 in view */
    SCALE_LOG10,
    SCALE_LOG2,
    SCALE_NAMED /* 0, 1, 2 and so on stand for things with no order */
} Scale;

enum {
    MAX_TICKS = 64
};

typedef struct Tick {
    double value;
    char text[24];
} Tick;

/* Start from {.scale = ...}, include every value, and finish it. */
typedef struct Ruler {
    Scale scale;
    bool has_values, has_fractions;
    double least, greatest;
    double start, end; /* logarithms, if the scale is */
    size_t tick_count;
    Tick ticks[MAX_TICKS];
} Ruler;

bool ruler_can_place(const Ruler *ruler, double value);
void ruler_include(Ruler *ruler, double value);
void ruler_finish(Ruler *ruler);

/* From 0 at the start of the axis to 1 at its end. */
double ruler_fraction(const Ruler *ruler, double value);

#endif
