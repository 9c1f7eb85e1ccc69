/* The benchmark's command line. */
#ifndef TRIFLAME_BENCH_OPTIONS_H
#define TRIFLAME_BENCH_OPTIONS_H

#include "bench/parameters.h"
#include "bench/workload.h"

/* What a sweep varies apart from the parameters. The first changes slowest. */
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
    const Operation *operations[MAX_OPERATIONS];
    unsigned operation_count;
    Values values[CASE_AXES];                /* empty where none were given */
    const char *parameter_lists[PARAMETERS]; /* as they were typed, or NULL */
    dim_t rhs, bandwidth, repeats;
    bool wants_all_cases, wants_pinned, wants_device, wants_cuda, wants_openblas;
    FLA_Bool wants_counters;
    const char *matrix_path, *csv_path, *plot_path;
    FLA_Obj file; /* the matrix of --matrix, or no object */
} Options;

/* Returns a status, as parse_options does. The caller frees options->file in any case. */
int read_options(int argc, char **argv, Options *options);

#endif
