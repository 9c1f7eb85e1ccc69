/* The rates of a sweep, as a plot. */
#ifndef TRIFLAME_BENCH_CHART_H
#define TRIFLAME_BENCH_CHART_H

#include "base/output.h"
#include "bench/sweep.h"

/* Only right results are drawn. If there are none, this fails the output's check. */
void write_chart(Output *output, const Sweep *sweep);

#endif
