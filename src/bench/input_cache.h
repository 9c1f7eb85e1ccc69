/*
 * The memory of the workloads. On a device it is kept from row to row, since making the inputs
 * takes longer than most calls. On the host each workload gets new memory.
 */
#ifndef TRIFLAME_BENCH_INPUT_CACHE_H
#define TRIFLAME_BENCH_INPUT_CACHE_H

#include "bench/workload.h"

typedef struct Input Input;

/* The caller sets the first three members, and leaves the rest zero. */
typedef struct InputCache {
    const Memory *memory; /* of the operands */
    const Gpu *gpu;       /* that this memory belongs to, or NULL */
    FLA_Obj file;         /* the matrix of --matrix, or no object */

    void *stream;
    size_t budget; /* for the inputs, though those of the current workload always stay */
    Input *inputs; /* the most recently used first */
    Buffer results, download;
    bool download_is_pinned;
    Workload host_copy;
} InputCache;

/* Close the cache even if opening it fails. */
Status input_cache_open(InputCache *cache);
Status input_cache_close(InputCache *cache);

/* Makes a workload for a complete case. It is valid until the next one is made. */
Status input_cache_workload(InputCache *cache, const Operation *operation, Case args,
                            Workload *workload);

#endif
