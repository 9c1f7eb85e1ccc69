/*
 * Tasks, and the blocks that they use. One lock, the scheduler's, guards all of this and the caches
 * of the devices. In this layer a function needs that lock held unless its comment says otherwise.
 */
#ifndef TRIFLAME_SUPERMATRIX_GRAPH_TASK_H
#define TRIFLAME_SUPERMATRIX_GRAPH_TASK_H

#include <stdint.h>

#include "base/list.h"
#include "supermatrix/graph/kernel_call.h"

enum {
    /* About what a device computes in the time that one byte takes to or from the host. */
    DEVICE_FLOPS_PER_BYTE = 800
};

typedef struct Copy Copy;
typedef struct Device Device;
typedef struct Graph Graph;
typedef struct Task Task;

/* Where a block lies, counted in blocks. A graph numbers its matrices as it meets them. */
typedef struct BlockName {
    unsigned matrix, row, column;
} BlockName;

/* The most tasks on any of some paths through a graph, and the most flops on any. */
typedef struct Path {
    dim_t tasks;
    double flops;
} Path;

/* What the recorded edges need to know about the tasks that have used a block, finished or not. */
typedef struct Usage {
    Path to_writer, to_any_user;
    uint64_t writer;  /* the last, or 0 */
    size_t last_read; /* since then: 1 + its index among the recorded reads, or 0 */
} Usage;

/* A leaf, as one graph knows it. Threads that share a leaf have a Block each. */
typedef struct Block {
    Tile host; /* transposed if need be, so that it runs down its columns */
    BlockName name;
    Graph *graph;
    struct Block *next_in_bucket;

    List accesses; /* of the tasks not yet issued, in the order of submission */
    unsigned pending_writers;
    unsigned access_index; /* scratch for task_create */

    bool is_written;         /* by any task so far, finished or not */
    bool is_poisoned;        /* by a failure, so that tasks that read it are cancelled */
    uint64_t overwritten_by; /* the last task that replaced all of it */

    Copy *copies;
    Copy *modified;      /* the one that is newer than the host's, if any */
    Band written;        /* where it is newer */
    bool is_downloading; /* that copy is being written back */

    struct Block *above, *below; /* its neighbours in the host's array, if both are for devices */

    bool is_for_devices;             /* a task that may run on a device has used it */
    bool has_home_of_view;           /* it shares its home with the rest of its column, or row */
    const Device *home;              /* the device that should write it, if one has been chosen */
    struct ResidentCopies *resident; /* where its copies are kept between graphs, or NULL */

    /* Only a graph that has a policy, or is observed, keeps the rest. */
    bool was_written_on_cpu;
    unsigned turn;           /* from 1, as blocks are first written or place a task */
    unsigned writing_thread; /* the last, if it was written on the CPU */
    Usage usage;
} Block;

/* One task's use of one block, however many operands that block stands for. */
typedef struct Access {
    Link link;
    Task *task;
    Block *block;
    Copy *copy; /* pinned, while the task is on a device */
    bool reads, writes;
    bool is_granted;               /* no earlier access conflicts with it */
    bool has_missed;               /* it has had the block uploaded */
    float writer_rank, group_rank; /* scratch for rank_tasks */
} Access;

/* A leaf is one block. A view is a rectangle of them, and has an access to each. */
typedef struct Operand {
    unsigned first, last; /* the accesses to its top left and bottom right blocks */
    unsigned char flags;  /* how the kernel sees a leaf: VIEW_TRANSPOSED, VIEW_CONJUGATED */
    bool writes;
} Operand;

/* One block of one operand of a call. */
typedef struct BlockUse {
    Block *block;
    unsigned operand, flags;
} BlockUse;

struct Task {
    Link link; /* among its graph's pending or spare tasks */
    Graph *graph;
    uint64_t sequence;
    const char *function; /* the public call that made it */
    uint64_t call;        /* the number of that call in its graph */

    const Kernel *kernel;
    Band written;
    dim_t first_row;

    /* These are in the task's own allocation, behind the accesses. */
    void *arguments;
    Operand *operands;
    Tile *tiles;    /* room for task_tiles, or NULL if MAX_OPERANDS tiles are enough */
    FLA_Obj *views; /* for flatten_views, or NULL if every operand is a leaf */

    unsigned access_count;
    unsigned output; /* see output_of */
    unsigned ungranted;

    double flops;
    int priority;   /* the program's; it comes before the rank */
    float rank;     /* the flops on the longest path from here */
    double urgency; /* its rank, unless the program's policy says otherwise */
    Task *heap_child, *heap_sibling;

    const Kernel *late_devices_need; /* see Placement */

    bool is_pooled; /* it has the common size, so it can be reused */
    bool may_use_devices;
    bool is_admitted;  /* its operands have memory on its device */
    bool is_gathering; /* it waits for a transfer */
    Device *device;    /* NULL for the CPU */
    Status status;

    Access accesses[];
};

#define FOR_EACH_ACCESS(access, task)                                                              \
    for (Access *access = (task)->accesses; (access) < (task)->accesses + (task)->access_count;    \
         (access)++)

/* A program's own kernel may write any number of blocks. */
#define FOR_EACH_OUTPUT(access, task)                                                              \
    FOR_EACH_ACCESS (access, task)                                                                 \
        if ((access)->writes)

/* What places the task: the first block of its last output, or with no output its first block. */
static inline Access *output_of(Task *task)
{
    return &task->accesses[task->output];
}

/* The datatype that chooses among the devices. Integers, such as pivots, go with the numbers. */
FLA_Datatype task_type(Task *task);

/* Whether it may run in a device's streams of high priority. */
static inline bool task_is_urgent(const Task *task)
{
    return task->priority > 0;
}

/*
 * Takes a spare if the task fits one. The uses are in the order of the operands. NULL without
 * memory.
 */
Task *task_create(List *spares, const KernelCall *call, const BlockUse uses[], size_t count);

/*
 * Returns the kernel's operands in the memory where it runs, in `room` if they fit. A view's
 * tile is left to flatten_views. Needs no lock.
 */
Tile *task_tiles(const Task *task, Tile room[MAX_OPERANDS]);

/* The elements of an output block that the task writes. */
Band task_written_band(const Task *task);

/* The bytes of all its blocks together, and of the largest one. */
size_t task_bytes(Task *task);
size_t task_largest_block(Task *task);

/* Whether it must not run: it has failed already, or it reads what a failure has poisoned. */
bool task_is_cancelled(Task *task);

/* Each calls schedule on every task whose last access it grants. */
void enqueue_accesses(Task *task);
void release_accesses(Task *task);

/* Gives each task the length of the longest path from it through those submitted so far. */
void rank_tasks(const List *pending);

#endif
