#include "cli/axis.h"

#include <math.h>
#include <stdio.h>

enum {
    WANTED_TICKS = 9 /* roughly the most */
};

/* Beyond these, the arithmetic on a linear axis would overflow or lose its digits. */
static const double largest = 1e300, narrowest = 1e-9;

static bool is_logarithmic(const AxisLayout *axis)
{
    return axis->scale == SCALE_LOG10 || axis->scale == SCALE_LOG2;
}

static double coordinate(const AxisLayout *axis, double value)
{
    if (!is_logarithmic(axis))
        return value;
    return axis->scale == SCALE_LOG2 ? log2(value) : log10(value);
}

static double value_at(const AxisLayout *axis, double position)
{
    return is_logarithmic(axis) ? pow(axis->scale == SCALE_LOG2 ? 2 : 10, position) : position;
}

bool axis_can_place(const AxisLayout *axis, double value)
{
    return fabs(value) <= largest && (value > 0 || !is_logarithmic(axis));
}

void axis_include(AxisLayout *axis, double value)
{
    axis->least = axis->has_values ? fmin(axis->least, value) : value;
    axis->greatest = axis->has_values ? fmax(axis->greatest, value) : value;
    axis->has_values = true;
    axis->has_fractions |= value != floor(value);
}

double axis_fraction(const AxisLayout *axis, double value)
{
    return (coordinate(axis, value) - axis->start) / (axis->end - axis->start);
}

/* Ignores a value that is out of view. */
static void add_tick(AxisLayout *axis, double value)
{
    const double fraction = axis_fraction(axis, value);

    if (!(fraction >= 0 && fraction <= 1) || axis->tick_count == MAX_TICKS)
        return;

    Tick *tick = &axis->ticks[axis->tick_count++];
    const bool needs_exponents = axis->start < -3.5 || axis->end > 5.5;

    tick->value = value;
    if (axis->scale == SCALE_LOG10 && needs_exponents && axis->end - axis->start >= 1) {
        const int exponent = (int)floor(log10(value) + 0.01);

        snprintf(tick->text, sizeof tick->text, "%.0fe%d", value / pow(10, exponent), exponent);
    } else {
        snprintf(tick->text, sizeof tick->text, "%.11g", value);
    }
}

/* The least of 1, 2 and 5 times a power of ten that cuts `span` into few enough parts. */
static double round_step(double span)
{
    const double least = span / WANTED_TICKS;
    const double power = pow(10, floor(log10(least)));

    if (least <= 2 * power)
        return least <= power ? power : 2 * power;
    return least <= 5 * power ? 5 * power : 10 * power;
}

static void add_multiples(AxisLayout *axis, double step)
{
    const double first = floor(value_at(axis, axis->start) / step);

    for (int k = 0; k <= MAX_TICKS; k++)
        add_tick(axis, (first + k) * step);
}

static void add_powers(AxisLayout *axis)
{
    const double span = axis->end - axis->start;
    const bool is_decimal = axis->scale == SCALE_LOG10;
    const int step = (int)ceil(is_decimal ? round_step(span) : span / (WANTED_TICKS + 3));

    for (int exponent = step * (int)floor(axis->start / step); exponent <= axis->end;
         exponent += step) {
        const double power = value_at(axis, exponent);

        add_tick(axis, power);
        if (is_decimal && span < 3) {
            add_tick(axis, 2 * power);
            add_tick(axis, 5 * power);
        }
    }
}

static void choose_ends(AxisLayout *axis)
{
    const double low = coordinate(axis, axis->least);
    const double high = coordinate(axis, axis->greatest);
    const double size = is_logarithmic(axis) ? 1 : fmax(fabs(low), fabs(high));
    double margin = (high - low) / 30;

    if (axis->scale == SCALE_NAMED)
        margin = 0.5;
    else if (size < 1 / largest || high - low < narrowest * size)
        margin = is_logarithmic(axis) || size < 1 / largest ? 1 : size / 2;
    axis->start = axis->scale == SCALE_FROM_ZERO && low == 0 ? 0 : low - margin;
    axis->end = high + margin;
}

void axis_finish(AxisLayout *axis)
{
    const bool is_empty = !axis->has_values;

    if (is_empty || axis->scale == SCALE_FROM_ZERO)
        axis_include(axis, value_at(axis, 0));
    choose_ends(axis);
    if (is_empty)
        return;

    const double low = value_at(axis, axis->start);
    const double high = value_at(axis, axis->end);

    if (axis->scale == SCALE_NAMED)
        add_multiples(axis, ceil((high - low) / MAX_TICKS));
    else if (is_logarithmic(axis) && axis->end - axis->start >= 1)
        add_powers(axis);
    else
        add_multiples(axis, fmax(round_step(high - low), axis->has_fractions ? 0 : 1));
}
