/* The tasks that one thread has submitted since it last waited for them all. */
#ifndef TRIFLAME_SUPERMATRIX_GRAPH_GRAPH_H
#define TRIFLAME_SUPERMATRIX_GRAPH_GRAPH_H

#include "supermatrix/graph/aliasing.h"
#include "supermatrix/graph/blocks.h"
#include "supermatrix/graph/failed_ranges.h"
#include "supermatrix/sched/ready.h"
#include "supermatrix/trace/observer.h"

enum {
    /* The unfinished tasks that a graph may hold. Beyond it the submitter runs tasks instead. */
    WINDOW = 8192
};

typedef struct Failure {
    Status status;
    uint64_t sequence;
    const char *function; /* the public call */
    const char *step;     /* the kernel, or the copy */
    uint64_t call;        /* the number of that call in its graph, for a failed pivot */
} Failure;

struct Graph {
    Link link; /* in the scheduler */
    BlockTable blocks;
    RangeTree used_memory; /* by its tasks, finished or not */
    Matrices matrices;
    Array uses;                    /* the BlockUses of the call that is being submitted */
    const FailedRanges *inherited; /* from the earlier graphs of its region, or NULL */

    List pending;      /* tasks not yet issued, in the order of submission */
    List spare;        /* retired, for reuse */
    Ready ready;       /* for the CPU */
    size_t unfinished; /* tasks, write-backs and early uploads */
    size_t unranked;
    uint64_t submitted, calls; /* its tasks so far, and the public calls that made them */
    unsigned turns;            /* dealt to its blocks so far */
    bool used_devices;
    bool expects_devices;             /* it has tasks that late devices may take */
    size_t device_bytes, cache_bytes; /* of its blocks for devices, and of the devices' caches */
    Failure failure;                  /* the first in the order of submission */
    Observer observer;

    struct Sleeper *owner; /* while its thread sleeps */
    size_t wake_owner_at;  /* this many unfinished */
};

/* Tests lower this, while stopped, so that tasks on tiny blocks run beside each other. */
extern double fewest_flops_to_defer;

/* These are for the graph's own thread, without the lock. The first two can run out of memory. */
Graph *graph_create(const FailedRanges *inherited);
bool graph_submit(Graph *graph, const char *function, const KernelCall *call, Placement placement,
                  int priority);

/* Waits for every task, writes every block back, and frees the graph. `ranges` may be NULL. */
Failure graph_finish(Graph *graph, FailedRanges *ranges);

void graph_note_failure(Graph *graph, Failure failure);

#endif
