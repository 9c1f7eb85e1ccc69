/* Where values fall along an axis of a plot, and which of them get a tick. */
#ifndef TRIFLAME_CLI_AXIS_H
#define TRIFLAME_CLI_AXIS_H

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
typedef struct AxisLayout {
    Scale scale;
    bool has_values, has_fractions;
    double least, greatest;
    double start, end; /* logarithms, on a logarithmic scale */
    size_t tick_count;
    Tick ticks[MAX_TICKS];
} AxisLayout;

bool axis_can_place(const AxisLayout *axis, double value);
void axis_include(AxisLayout *axis, double value);
void axis_finish(AxisLayout *axis);

/* From 0 at the start of the axis to 1 at its end. */
double axis_fraction(const AxisLayout *axis, double value);

#endif
