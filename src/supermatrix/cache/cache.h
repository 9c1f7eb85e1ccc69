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
    INVALID,  /* only memory */
    ARRIVING, /* from the host or a peer */
    SHARED,   /* the same as the modified one or, with none, as the host's */
    MODIFIED, /* newer than the host's */
    BROKEN    /* its upload failed */
} CopyState;

/* A copy's way to or from the host, in parcels, or from a peer. */
typedef struct Transfer {
    Link link;
    Copy *source;      /* on the peer, and pinned meanwhile */
    dim_t row, column; /* where the next parcel starts */
    unsigned chunks;   /* under way */
    Status status;
} Transfer;

struct Copy {
    Link link;    /* in one of the cache's lists, unless it is pinned */
    Block *block; /* NULL once it is out of date and only waits for its readers */
    Copy *next_of_block;
    Device *device;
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

typedef struct Cache {
    size_t capacity;     /* the cap, or less after an allocation has failed */
    size_t allowed;      /* that, or less for a cap on the number of blocks, or for lack of room */
    size_t room;         /* on the card, for the cache and workspace together, */
    double room_seen_at; /* by FLA_Clock */
    size_t used, largest_block;
    size_t leaving;      /* of that, what eviction is writing back */
    unsigned lent;       /* copies that peers are reading */
    List unused, wanted; /* copies that are not pinned, the least recent first */
    List discarded;      /* released at the next allocation, so an idle device makes no calls */
} Cache;

Copy *cache_find(const Block *block, const Device *device);

/* The size of the task's blocks that its device has no copy of. */
size_t cache_missing_bytes(Task *task);

/* Keeps the copies that exist on the task's device from eviction, or lets them go. */
void cache_pin_operands(Task *task);
void cache_unpin_operands(Task *task);

/* Evicts until the task's missing blocks fit. False if that must wait for tasks or write-backs. */
bool cache_make_room(Task *task);

/* Adds a copy with nothing in it yet, pinned for this access. */
void cache_insert(Access *access, Copy *copy, void *memory);

/*
 * Starts the transfers that the task needs, and tells whether none is left to wait for. If one has
 * failed, so has the task.
 */
bool cache_fetch_operands(Task *task);

/* Makes the task's memory the only one that holds its output. */
void cache_claim_output(Task *task);

/* Sends a modified block home as soon as no task is left to write it. */
void cache_write_back_if_final(Block *block);

/* A channel reports the end of a transfer. */
void cache_uploaded(Copy *copy);
void cache_downloaded(Copy *copy);

/* Forgets a block's copies, of which none is modified. */
void cache_drop_copies(Block *block);

/* Hands idle copies from a graph's block to a shelf's, or back. The receiver has none. */
void cache_pass_copies(Block *from, Block *to);

#endif
