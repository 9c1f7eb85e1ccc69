/* Those who are timed: Triflame and its peers. */
#ifndef TRIFLAME_BENCH_CONTENDER_H
#define TRIFLAME_BENCH_CONTENDER_H

#include "bench/workload.h"

/* A contender has one workload at a time. Only `solve` is timed. */
typedef struct Contender {
    const char *name;  /* as --peers and the CSV file spell it */
    const char *title; /* in the table */
    Status (*prepare)(const Workload *workload);
    Status (*solve)(const Workload *workload, void *x); /* on a device it may only queue the work */
    Status (*finish)(void); /* follows every prepare, even a failed one; may be NULL */
} Contender;

enum {
    MAX_CONTENDERS = 3
};

/* Triflame is first. */
typedef struct Lineup {
    const Contender *contenders[MAX_CONTENDERS];
    unsigned count;
} Lineup;

extern const Contender triflame_contender, openblas_contender;

/* Gives OpenBLAS as many threads as Triflame has, unless the user chose, and returns its count. */
int match_openblas_threads(void);

/* LAPACK's info counts rows from 1. */
static inline Status status_of_info(int info)
{
    if (info < 0)
        return (Status){FLA_FAILURE, "the routine refused an argument"};
    return info == 0 ? status_ok : (Status){info - 1, "a pivot failed"};
}

/* A device as a program uses it, with one stream. */
typedef struct Card {
    Status (*start)(void **stream, size_t *free_bytes); /* comes first */
    Status (*stop)(void);
    Memory memory;

    /* These two go in the stream. A copy is between any memories. */
    Status (*copy)(void *to, const void *from, size_t bytes);
    Status (*fill_with_nan)(void *memory, size_t bytes);
    Status (*wait)(void);

    Status (*pin)(void *memory, size_t bytes);
    Status (*unpin)(void *memory);
} Card;

/* The module bench_cuda exports one of these. */
#define CUDA_PEER_SYMBOL      triflame_bench_cuda_2
#define CUDA_PEER_SYMBOL_NAME "triflame_bench_cuda_2"

typedef struct CudaPeer {
    /* Comes first. It describes the card and the libraries. */
    Status (*open)(int card, char *description, size_t size);
    Contender contender;
    Memory pinned_memory;
    const Card *card;
    const Contender *on_card; /* for workloads in its memory */
} CudaPeer;

#endif
