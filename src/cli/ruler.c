#include "cli/ruler.h"

#include <math.h>
#include <stdio.h>

enum {
    WANTED_TICKS = 9 /* at most, or thereabouts */
};

/* Beyond these, the arithmetic on a linear axis would overflow or lose its digits. */
static const double largest = 1e300, narrowest = 1e-9;

static bool is_logarithmic(const Ruler *ruler)
{
    return ruler->scale == SCALE_LOG10 || ruler->scale == SCALE_LOG2;
}

static double coordinate(const Ruler *ruler, double value)
{
    if (!is_logarithmic(ruler))
        return value;
    return ruler->scale == SCALE_LOG2 ? log2(value) : log10(value);
}

static double value_at(const Ruler *ruler, double position)
{
    return is_logarithmic(ruler) ? pow(ruler->scale == SCALE_LOG2 ? 2 : 10, position) : position;
}

bool ruler_can_place(const Ruler *ruler, double value)
{
    return fabs(value) <= largest && (value > 0 || !is_logarithmic(ruler));
}

void ruler_include(Ruler *ruler, double value)
{
    ruler->least = ruler->has_values ? fmin(ruler->least, value) : value;
    ruler->greatest = ruler->has_values ? fmax(ruler->greatest, value) : value;
    ruler->has_values = true;
    ruler->has_fractions |= value != floor(value);
}

double ruler_fraction(const Ruler *ruler, double value)
{
    return (coordinate(ruler, value) - ruler->start) / (ruler->end - ruler->start);
}

/* Only if it is in view. */
static void add_tick(Ruler *ruler, double value)
{
    const double fraction = ruler_fraction(ruler, value);

    if (!(fraction >= 0 && fraction <= 1) || ruler->tick_count == MAX_TICKS)
        return;

    Tick *tick = &ruler->ticks[ruler->tick_count++];
    const bool needs_exponents = ruler->start < -3.5 || ruler->end > 5.5;

    tick->value = value;
    if (ruler->scale == SCALE_LOG10 && needs_exponents && ruler->end - ruler->start >= 1) {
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

static void add_multiples(Ruler *ruler, double step)
{
    const double first = floor(value_at(ruler, ruler->start) / step);

    for (int k = 0; k <= MAX_TICKS; k++)
        add_tick(ruler, (first + k) * step);
}

static void add_powers(Ruler *ruler)
{
    const double span = ruler->end - ruler->start;
    const bool is_decimal = ruler->scale == SCALE_LOG10;
    const int step = (int)ceil(is_decimal ? round_step(span) : span / (WANTED_TICKS + 3));

    for (int exponent = step * (int)floor(ruler->start / step); exponent <= ruler->end;
         exponent += step) {
        const double power = value_at(ruler, exponent);

        add_tick(ruler, power);
        if (is_decimal && span < 3) {
            add_tick(ruler, 2 * power);
            add_tick(ruler, 5 * power);
        }
    }
}

static void choose_ends(Ruler *ruler)
{
    const double low = coordinate(ruler, ruler->least);
    const double high = coordinate(ruler, ruler->greatest);
    const double size = is_logarithmic(ruler) ? 1 : fmax(fabs(low), fabs(high));
    double margin = (high - low) / 30;

    if (ruler->scale == SCALE_NAMED)
        margin = 0.5;
    else if (size < 1 / largest || high - low < narrowest * size)
        margin = is_logarithmic(ruler) || size < 1 / largest ? 1 : size / 2;
    ruler->start = ruler->scale == SCALE_FROM_ZERO && low == 0 ? 0 : low - margin;
    ruler->end = high + margin;
}

void ruler_finish(Ruler *ruler)
{
    const bool is_empty = !ruler->has_values;

    if (is_empty || ruler->scale == SCALE_FROM_ZERO)
        ruler_include(ruler, value_at(ruler, 0));
    choose_ends(ruler);
    if (is_empty)
        return;

    const double low = value_at(ruler, ruler->start);
    const double high = value_at(ruler, ruler->end);

    if (ruler->scale == SCALE_NAMED)
        add_multiples(ruler, ceil((high - low) / MAX_TICKS));
    else if (is_logarithmic(ruler) && ruler->end - ruler->start >= 1)
        add_powers(ruler);
    else
        add_multiples(ruler, fmax(round_step(high - low), ruler->has_fractions ? 0 : 1));
}
