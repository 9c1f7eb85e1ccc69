/* An executor runs the kernel calls of one public call. Every kernel runs through one. */
#ifndef TRIFLAME_SUPERMATRIX_EXEC_EXECUTOR_H
#define TRIFLAME_SUPERMATRIX_EXEC_EXECUTOR_H

#include "supermatrix/exec/stream_call.h"

typedef struct Call Call;

typedef struct Executor {
    /* Orders the call after whatever else uses the operands. It may be repeated for more. */
    Status (*begin)(Call *call, Operands operands);
    Status (*submit)(Call *call, const KernelCall *kernel_call);

    /* Waits until the pivots so far are known, and returns the first that failed. May be NULL. */
    Status (*sync)(Call *call);

    /* Returns a failure of the tasks, which it has reported. May be NULL. */
    FLA_Error (*end)(Call *call);
} Executor;

extern const Executor inline_executor;  /* at once, on the calling thread */
extern const Executor stream_executor;  /* in the program's stream, on its device memory */
extern const Executor graph_executor;   /* as tasks, on the cores and the devices */
extern const Executor dry_run_executor; /* not at all: it measures what the kernels would pack */

/* The state of one public call. It lives on the caller's stack, and algorithms hand it on. */
struct Call {
    const char *function;
    const Executor *executor;
    Status status; /* after a failure nothing more is submitted; with no cause, it was reported */
    bool joins_region; /* it may leave its tasks, and its failure, to FLASH_Queue_end */
    Operands operands;
    struct Variants *variants; /* for the algorithms */
    bool is_urgent;            /* what they submit now is on the critical path */

    /* The executor cuts up products, solves with one block, and elementwise kernels by itself. */
    bool takes_views;

    /* If A is one block: so many tasks of a solve or product take several panels of B each. */
    unsigned wide_tasks;

    bool is_external; /* inline: each kernel is one call of OpenBLAS */

    /* Graph: whether tasks may run on devices, and the share of output blocks left to the cores. */
    bool uses_devices;
    double cpu_share;
    const Kernel *late_devices_need; /* for a call on the cores; see Placement */

    /* Stream: the plan gives the back end and the device, and says whether a pivot can fail. */
    StreamCall stream;
    Waiting waiting;
    unsigned unread_pivots;

    size_t most_packed; /* dry run: in bytes, by any one kernel call */
};

void begin_call(Call *call, Operands operands);
void submit_kernel(Call *call, const KernelCall *kernel_call);

/* Lets a failed pivot stop the call here, before more is submitted. */
void sync_call(Call *call);

/*
 * Waits for the tasks, unless they are left to a region. Reports an error, and returns the status.
 */
FLA_Error end_call(Call *call);

/* The inline executor for a small problem, which needs no Call. The smallest run as plain loops. */
Status run_small(const Kernel *kernel, const Arguments *arguments, const Tile tiles[]);

/* For executors. */
void await_operands(Operands operands);

/* The tile of a view of many blocks is left to flatten_views. */
static inline void tiles_of(const KernelCall *call, Tile tiles[])
{
    for (unsigned k = 0; k < call->kernel->operands; k++)
        tiles[k] = tile_of(call->operands[k]);
}

#endif
