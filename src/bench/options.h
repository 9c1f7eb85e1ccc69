/* The benchmark's command line. */
#ifndef TRIFLAME_BENCH_OPTIONS_H
#define TRIFLAME_BENCH_OPTIONS_H

#include "bench/knobs.h"
#include "bench/workload.h"

/* What a sweep crosses beside the knobs, from the one that changes slowest. */
typedef enum CaseAxis {
    TYPES,
    SIDES,
    UPLOS,
    TRANSES,
    DIAGS,
    ORDERS,
    CASE_AXES
} CaseAxis;

typedef struct Options {
    OperationIndex operations[OPERATIONS];
    unsigned operation_count;
    Values values[CASE_AXES];      /* empty where none were given */
    const char *knob_lists[KNOBS]; /* as they were typed, or NULL */
    dim_t rhs, bandwidth, repeats;
    bool wants_help, wants_all_cases, wants_pinned, wants_device, wants_cuda, wants_openblas;
    bool wants_counters;
    const char *matrix_path, *csv_path, *plot_path;
} Options;

extern const char bench_help[];

/* Returns an exit status, having said what is wrong. */
int read_options(int argc, char **argv, Options *options);

#endif
