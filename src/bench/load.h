/* How much of the machine other programs take while the benchmark runs. */
#ifndef TRIFLAME_BENCH_LOAD_H
#define TRIFLAME_BENCH_LOAD_H

#include <sched.h>
#include <stdbool.h>
#include <stdio.h>

typedef struct LoadSample {
    double time;
    double busy; /* seconds of work on the cores that the process may use, or NaN */
    double own;  /* the process's part of that */
} LoadSample;

/* The system counts in ticks, so a short row is measured together with those before it. */
typedef struct LoadMeter {
    cpu_set_t cores;
    LoadSample older, newer;
} LoadMeter;

typedef struct Load {
    double cores;  /* that other programs kept busy, on average; NaN if the system does not say */
    bool is_heavy; /* they took a part of those that the row's threads need */
} Load;

/* Sums those cores' lines of /proc/stat, with time that a hypervisor took. NaN if it has none. */
double busy_seconds(FILE *stat, const cpu_set_t *cores);

LoadMeter start_load_meter(void);
LoadSample sample_load(const LoadMeter *meter);

/* The load during a row of so many threads, which began after the sample before this one. */
Load load_until(LoadMeter *meter, LoadSample now, unsigned threads);

#endif
