/* One call's work on device memory that belongs to the program, in the program's own queues. */
#ifndef TRIFLAME_KERNELS_VISIT_H
#define TRIFLAME_KERNELS_VISIT_H

#include "kernels/kernel.h"
#include "kernels/proxies.h"

enum {
    CURRENT_DEVICE = -1 /* of the calling thread */
};

typedef struct Visit {
    const Backend *backend;
    int device;
    ThreadState saved; /* the caller's */
    void *queue;
    void *other_queues[MAX_OPERANDS]; /* those of the inputs, where they differ */
    unsigned other_count;
    Proxy *proxy;
    unsigned unread_pivots;
} Visit;

/*
 * Starts work in the last of the queues, behind what is in the others. A visit that fails to begin
 * needs no end.
 */
Status visit_begin(Visit *visit, const Backend *backend, int device, void *const queues[],
                   unsigned count);

/* Queues the kernel, and a pivot that fails is seen later. One that the device lacks runs now. */
Status visit_run(Visit *visit, const Kernel *kernel, const Arguments *arguments,
                 const Tile tiles[]);

/* The first failed pivot, as run_on_cpu gives it. Waits for the queue if there are any to read. */
Status visit_read_pivots(Visit *visit);

/* Puts the other queues behind the work, and reads the pivots. */
Status visit_end(Visit *visit);

#endif
