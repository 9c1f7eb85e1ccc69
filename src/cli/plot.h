/* A line plot, as SVG. */
#ifndef TRIFLAME_CLI_PLOT_H
#define TRIFLAME_CLI_PLOT_H

#include "base/output.h"
#include "cli/axis.h"

/* Points in order of x. Those that an axis cannot show, such as NaN, are left out. */
typedef struct Series {
    const char *name;
    size_t count;
    const double *x, *y;
} Series;

typedef struct PlotAxis {
    const char *label;
    Scale scale;
    const char *const *names; /* for SCALE_NAMED: one for each value from 0 to the largest */
} PlotAxis;

/* All text is UTF-8, and may be NULL. */
typedef struct Plot {
    const char *title;
    PlotAxis x, y;
    size_t count;
    const Series *series;
} Plot;

/* An option's parser. The name must end in .svg, or have no extension, like a pipe or a device. */
bool parse_plot_path(const char *path, void *target);

/* Writes the plot to an open output. An error fails the output's check. */
void plot_write(Output *output, const Plot *plot);

#endif
