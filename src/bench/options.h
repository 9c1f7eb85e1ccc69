/* The benchmark's command line. */
#ifndef TRIFLAME_BENCH_OPTIONS_H
#define TRIFLAME_BENCH_OPTIONS_H

#include "bench/blas_library.h"
#include "bench/parameters.h"

typedef enum MemoryKind {
    PAGEABLE,
    PINNED,
    ON_DEVICE
} MemoryKind;

enum {
    MAX_LOADS = 32
};

typedef struct Options {
    const Operation *operations[MAX_OPERATIONS];
    unsigned operation_count;
    Values values[FIELD_PARAMETER];          /* empty where none were given */
    const char *parameter_lists[PARAMETERS]; /* as they were typed, or NULL */
    dim_t rows, rhs, bandwidth, repeats;
    int memory; /* a MemoryKind */
    bool names_peers, wants_cuda, wants_openblas, wants_loop;
    Text libraries[MAX_NAMED_LIBRARIES]; /* the peers that are named by their files */
    unsigned library_count;
    FLA_Bool wants_all_cases, wants_counters;
    const char *matrix_path, *csv_path, *plot_path;
    const char *methods; /* as they were typed, or NULL */
    const char *load_paths[MAX_LOADS];
    unsigned load_count;
    FLA_Obj file; /* the matrix of --matrix, or no object */
} Options;

static inline bool times_batches(const Options *options)
{
    return options->values[FIELD_BATCH].count > 0;
}

/* Returns a status, as parse_options does. The caller frees options->file in any case. */
int read_options(int argc, char **argv, Options *options);

#endif
