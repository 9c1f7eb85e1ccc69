/* The benchmark's command line. */
#ifndef TRIFLAME_CLI_BENCH_OPTIONS_H
#define TRIFLAME_CLI_BENCH_OPTIONS_H

#include "cli/bench/workload.h"

enum {
    MAX_SIZES = 64
};

typedef struct Options {
    OperationIndex operations[OPERATIONS];
    unsigned operation_count;
    dim_t sizes[MAX_SIZES];
    unsigned size_count;
    Case asked; /* with no order; the type and uplo are 0 if they were not given */
    dim_t repeats;
    bool wants_help, wants_pinned, wants_cuda, wants_openblas;
    const char *matrix_path, *csv_path;
} Options;

extern const char bench_help[];

/* Returns an exit status, having said what is wrong. */
int read_options(int argc, char **argv, Options *options);

#endif
