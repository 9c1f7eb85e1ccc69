/* The rates of a sweep, as a plot. */
#ifndef TRIFLAME_BENCH_CHART_H
#define TRIFLAME_BENCH_CHART_H

#include "bench/sweep.h"
#include "io/output.h"

/* Only right results are drawn. With none, it fails the output's check. */
void write_chart(Output *output, const Sweep *sweep);

#endif
