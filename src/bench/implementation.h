/* The implementations that are timed: Triflame and its peers. */
#ifndef TRIFLAME_BENCH_IMPLEMENTATION_H
#define TRIFLAME_BENCH_IMPLEMENTATION_H

#include "bench/blas_library.h"
#include "bench/workload.h"

/* An implementation has one workload at a time. Only `run` is timed. */
typedef struct Implementation {
    const char *name;  /* as --peers and the CSV file spell it */
    const char *title; /* in the table */
    Status (*prepare)(const Workload *workload);
    Status (*run)(const Workload *workload, void *x); /* on a device it may only queue the work */
    Status (*finish)(const Workload *workload); /* follows even a failed prepare; may be NULL */

    /* Prepares a burst of so many calls, once their results have been reset. May be NULL. */
    Status (*start_burst)(const Workload *workload, dim_t calls);

    /* Whether it has the routines of the workload's method. NULL if it has no methods. */
    bool (*offers_method)(const Workload *workload);

    /* Unless this is 0, it runs only so many members on a device, and its time is scaled up. */
    dim_t most_device_members;

    bool loads_code_lazily; /* so a first call may take seconds, however small it is */
    bool has_native_forms;  /* of its auxiliary results: Triflame's, and not LAPACK's */
    unsigned library;       /* which of blas_libraries it calls, if any */
} Implementation;

enum {
    MAX_IMPLEMENTATIONS = 3 + MAX_LIBRARIES
};

/* Triflame is first. */
typedef struct Implementations {
    const Implementation *at[MAX_IMPLEMENTATIONS];
    unsigned count;
    const char *methods; /* the list of --methods, or NULL */
} Implementations;

extern const Implementation triflame_implementation, openblas_implementation;
extern const Implementation loop_implementation; /* a single call of Triflame for each member */

/* OpenBLAS's implementation calls the first. A copy with another `library` calls that one. */
extern BlasLibrary blas_libraries[MAX_LIBRARIES];

/* The status of a call of the library. */
static inline Status status_of(FLA_Error code)
{
    return code == FLA_SUCCESS ? status_ok : (Status){code, FLA_Error_string_for_code(code)};
}

/* LAPACK's info counts rows from 1. */
static inline Status status_of_info(int info)
{
    if (info < 0)
        return (Status){FLA_FAILURE, "the routine refused an argument"};
    return info == 0 ? status_ok : (Status){info - 1, "a pivot failed"};
}

/* The module bench_cuda exports one of these. */
#define CUDA_PEER_SYMBOL      triflame_bench_cuda_7
#define CUDA_PEER_SYMBOL_NAME "triflame_bench_cuda_7"

typedef struct CudaPeer {
    /* Call this first. It describes the card and the libraries. */
    Status (*open)(int card, char *description, size_t size);
    Implementation with_copies; /* for workloads in host memory */
    Implementation on_device;   /* for those in the GPU's memory, while that is started */
    const Memory *pinned_memory;
    Gpu gpu;
} CudaPeer;

#endif
