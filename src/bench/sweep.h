/* Every combination that the options ask for, and what came of each. */
#ifndef TRIFLAME_BENCH_SWEEP_H
#define TRIFLAME_BENCH_SWEEP_H

#include "bench/options.h"
#include "bench/race.h"

/* A row of a table. */
typedef struct Run {
    Case is;
    dim_t positions[KNOBS];
    OperationIndex operation;
    bool starts_table;    /* it has another operation or case than the run before */
    bool starts_workload; /* or another size */

    bool is_counted; /* the library's counters hold its counts, until the next run */
    double flops;
    Outcome outcome; /* with no score right, until it has run */
} Run;

typedef struct Sweep {
    const Options *options;
    Lineup lineup;
    const Memory *memory;
    Run *runs;
    size_t count;
} Sweep;

/* Makes the runs from the options, for the caller to free. Returns an exit status, like them. */
int plan_sweep(Sweep *sweep);

static inline double gigaflops(const Run *run, unsigned contender)
{
    return 1e-9 * run->flops / run->outcome.scores[contender].seconds;
}

#endif
