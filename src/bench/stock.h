/* The operands of workloads on a device, kept from row to row: they cost more than most calls. */
#ifndef TRIFLAME_BENCH_STOCK_H
#define TRIFLAME_BENCH_STOCK_H

#include "bench/contender.h"

typedef struct Input Input;

typedef struct Stock {
    const Card *card;
    FLA_Obj given; /* no object, for random matrices */
    void *stream;
    size_t budget; /* for the inputs, though those of the current workload always stay */
    Input *inputs; /* the most recently used first */

    void *results, *download; /* on the device, and on the host */
    size_t results_bytes, download_bytes;
    bool download_is_pinned;

    /* The current workload in both memories. The host's has room for one result. */
    Workload on_device, on_host;
} Stock;

/* Close it on failure too. */
Status stock_open(Stock *stock, const Card *card, FLA_Obj given);
Status stock_close(Stock *stock);

/* Makes the workload of this outline the current one. */
Status stock_supply(Stock *stock, const Workload *outline);

#endif
