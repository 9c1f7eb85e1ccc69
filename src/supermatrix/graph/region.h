/* The runtime as algorithms see it. Everything here is per thread, and takes its own locks. */
#ifndef TRIFLAME_SUPERMATRIX_GRAPH_REGION_H
#define TRIFLAME_SUPERMATRIX_GRAPH_REGION_H

#include "supermatrix/exec/stream_call.h"

/* How an operation's kernel calls are run. */
typedef enum Route {
    ROUTE_PLAIN,     /* at once, each as one OpenBLAS call */
    ROUTE_INLINE,    /* at once, with the block kernels */
    ROUTE_STREAM,    /* in the program's queue on the device whose memory the operands are in */
    ROUTE_REHEARSAL, /* not at all: only what they would pack is measured */
    ROUTE_CPU,       /* as tasks */
    ROUTE_DEVICES    /* as tasks, on the devices where those can run them */
} Route;

/* One public call, while it submits. It lives on the caller's stack. */
typedef struct Operation {
    const char *function;
    Route route;
    bool joins_region;      /* it may leave its tasks, and its failure, to FLASH_Queue_end */
    bool writes_all;        /* of its operands, not only the last */
    Status status;          /* once this is an error, nothing more is submitted */
    const Backend *backend; /* for ROUTE_STREAM, as are the next two */
    int device;
    StreamCall stream_call;
    double cpu_share;   /* of the blocks that ROUTE_DEVICES writes, those left to the cores */
    size_t most_packed; /* in bytes, by any one kernel call of a rehearsal */
    const FLASH_Access *access; /* to each operand, where a program's own kernel says */
    struct Operation *outer;
} Operation;

/* Orders the operation after whatever else uses its operands. The last operand is the output. */
void operation_begin(Operation *operation, const FLA_Obj operands[], unsigned count);

/* One kernel call of the current operation, on leaves. */
void submit(const Kernel *kernel, Arguments arguments, const FLA_Obj operands[]);

/* A kernel call on this thread, outside any graph. If it is large, OpenBLAS's threads share it. */
Status run_directly(const Routines *routines, const Kernel *kernel, const Arguments *arguments,
                    const Tile tiles[]);

/* On a device's memory, waits for the pivots so far, so that a failure stops the operation here. */
void await_pivots(void);

/* Waits for the tasks, unless they are left to a region, and returns the status of the call. */
FLA_Error operation_end(Operation *operation);

/* Whether this thread has pending tasks, of which some were allowed on devices. */
bool region_uses_devices(void);

/* What this thread's pending tasks use, until they have all finished. NULL if there are none. */
const struct Claims *region_claims(void);

bool inside_region(void);
bool inside_operation(void); /* or waiting for one */

/* The first failure that the open region has met in the tasks that it has finished. */
FLA_Error region_failure(void);

/* Finishes the thread's pending tasks. An open region stays open, and keeps their failure. */
void drain_region(void);

/* The same, but any open region is closed. */
void abandon_region(void);

#endif
