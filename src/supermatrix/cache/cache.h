/* The copies of blocks on a device, and what keeps them coherent with the host and each other. */
#ifndef TRIFLAME_SUPERMATRIX_CACHE_CACHE_H
#define TRIFLAME_SUPERMATRIX_CACHE_CACHE_H

#include "supermatrix/device/stream.h"
#include "supermatrix/graph/task.h"

enum {
    /* Kernels on diagonal blocks leave most of a GPU idle, so several streams share it. */
    KERNEL_STREAMS = 8 /* at most */
};

typedef enum CopyState {
    INVALID,  /* allocated, with no contents yet */
    ARRIVING, /* from the host or a peer */
    SHARED,   /* the same as the modified one or, with none, as the host's */
    MODIFIED, /* newer than the host's */
    BROKEN    /* its upload failed */
} CopyState;

/* The progress of a copy's transfer: to or from the host in chunks, or from a peer. */
typedef struct Transfer {
    Link link;
    const struct TransferQueue *waiting_in; /* until its first chunk is cut */
    bool is_early;                          /* no task has asked for it yet */
    Copy *source;                           /* on the peer, and pinned meanwhile */
    dim_t row, column;                      /* where the next chunk starts */
    unsigned chunks;                        /* under way */
    Status status;
} Transfer;

struct Copy {
    Link link;    /* in one of the cache's lists, unless it is pinned */
    Block *block; /* NULL once it is out of date and only waits for its readers */
    Copy *next_of_block;
    Device *device;
    struct Allocation *allocation;
    Tile tile;
    CopyState state;
    unsigned pins;       /* tasks and transfers that use it */
    unsigned writers;    /* of those tasks */
    bool is_wanted;      /* whether a task was waiting for the block when it was last unpinned */
    bool is_evicted;     /* it goes once it is written back */
    uint64_t written_by; /* the task to blame if the write-back fails, */
    const char *written_for; /* and its public call */
    Transfer transfer;
    Ticket last_write[KERNEL_STREAMS], last_use[KERNEL_STREAMS];
};

/* Memory on a device, for one block or a stack of them. It lasts as long as any of its copies. */
typedef struct Allocation {
    Link link; /* once it is discarded */
    Tile tile;
    size_t made, living; /* of its copies */
    Copy copies[];
} Allocation;

typedef struct Cache {
    size_t capacity;     /* the cap, or less after an allocation has failed */
    size_t allowed;      /* the capacity, within any cap on blocks and within the room */
    size_t room;         /* on the card, for the cache and workspace together */
    double room_seen_at; /* when the room was measured, by FLA_Clock */
    size_t used, largest_block;
    size_t largest_extra, extra_taken; /* of workspace: for any task, and by the launched ones */
    size_t leaving;                    /* the used bytes that eviction is writing back */
    unsigned lent;                     /* copies that peers are reading */
    List unused, wanted;               /* copies that are not pinned, the least recent first */
    List discarded; /* allocations, released at the next one, so an idle device makes no calls */
    bool has_read_ahead; /* since the tasks that wait for admission were last looked at */
} Cache;

/* Whether a tile in a cache is one block of a stack, and so has others between its columns. */
static inline bool tile_has_gaps(Tile tile)
{
    return !tile_is_empty(tile) && tile_span(tile) > tile_bytes(tile);
}

Copy *cache_find(const Block *block, const Device *device);

/* The size of the task's blocks that its device has no copy of. */
size_t cache_missing_bytes(Task *task);

/* The size of the task's blocks there, counting the whole allocation of any that is in a stack. */
size_t cache_footprint(Task *task);

/* Keeps the copies that exist on the task's device from eviction, or lets them go. */
bool cache_pin_operand(Access *access); /* returns whether it has a copy */
void cache_pin_operands(Task *task);
void cache_unpin_operands(Task *task);

/* Evicts until the task's missing blocks fit. False if that must wait for tasks or write-backs. */
bool cache_make_room(Task *task);

/* A copy on the task's device that is not pinned, or NULL if the task should wait for others. */
Copy *choose_victim(const Task *task);

/* Adds a pinned copy with nothing in it yet, from that row of the allocation on. */
Copy *cache_insert(Device *device, Block *block, Allocation *allocation, dim_t top);

/* Uploads such a copy before any task asks for it, and then unpins it. */
void cache_upload_early(Copy *copy);

/*
 * Starts the transfers that the task needs, and tells whether none is left to wait for. If one has
 * failed, so has the task.
 */
bool cache_fetch_operands(Task *task);

/* Discards every copy of the task's outputs but those in the memory where it runs. */
void cache_begin_writes(Task *task);

/* Starts to write a modified block back to the host. */
void cache_write_back(Block *block);

/* Whether an eviction or a task is waiting for that. */
bool cache_write_back_is_awaited(const Copy *copy);

/* The transfer queues call these when a transfer ends. */
void cache_uploaded(Copy *copy);
void cache_downloaded(Copy *copy);

/* Forgets a block's copies, but for one or NULL. */
void cache_discard_copies(const Block *block, const Copy *kept);

/* Moves idle copies between a graph's block and a resident one. The receiver must have none. */
void cache_pass_copies(Block *from, Block *to);

#endif
