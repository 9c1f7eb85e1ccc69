/* Every combination that the options ask for, and the result of each. */
#ifndef TRIFLAME_BENCH_SWEEP_H
#define TRIFLAME_BENCH_SWEEP_H

#include "bench/load.h"
#include "bench/options.h"
#include "bench/timing.h"

/* A row of a table. */
typedef struct Run {
    Case args;
    dim_t values[PARAMETERS];
    const Operation *operation;
    bool starts_table;    /* it has another operation or case than the run before */
    bool starts_workload; /* it has another operation, case, size or batch */
    bool has_auto_batch, has_given_rows;

    bool is_counted; /* the library's counters hold its counts, until the next run */
    double flops;
    Load load;
    Comparison comparison; /* no timing is right until it has run */
} Run;

typedef struct Sweep {
    const Options *options;
    Implementations implementations;
    const Memory *memory;
    Run *runs;
    size_t count;
} Sweep;

/* Makes the runs from the options, for the caller to free. Returns an exit status. */
int plan_sweep(Sweep *sweep);

/* The runs of one workload are adjacent. These give the first of them, and the end. */
const Run *first_of_workload(const Run *run);
const Run *end_of_workload(const Sweep *sweep, const Run *run);

static inline Text parameter_of(const Run *run, ParameterIndex k)
{
    return parameter_name(k, run->operation, run->values[k]);
}

static inline double gigaflops(const Run *run, unsigned implementation)
{
    return 1e-9 * run->flops / run->comparison.timings[implementation].seconds;
}

/* A set of fields has a bit for each. This is those from `first` to `last`. */
static inline unsigned fields_from(Field first, Field last)
{
    return (2U << last) - (1U << first);
}

/* All the fields, except for parameters whose option was not given. */
unsigned fields_in_use(const Options *options);

bool field_applies(const Run *run, Field field);

/* Describes those of the fields that apply, as in "trinv, double, lower, n = 512, variant 2". */
Text describe_run(const Run *run, unsigned fields);

#endif
