/*
 * One direction of traffic between the host and a device. A block in pinned memory is copied whole,
 * together with its neighbours if they share an allocation. Any other goes in chunks through a ring
 * of pinned buffers, which idle cores pack or unpack. A block from a peer is copied whole, in the
 * queue of uploads.
 */
#ifndef TRIFLAME_SUPERMATRIX_DEVICE_TRANSFER_H
#define TRIFLAME_SUPERMATRIX_DEVICE_TRANSFER_H

#include "supermatrix/device/stream.h"
#include "supermatrix/sched/scheduler.h"
#include "supermatrix/trace/observer.h"

enum {
    /* Enough to keep a dozen cores packing, which is what it takes to fill a PCIe 5 link. */
    CHUNKS = 24,
    /* Enough whole blocks to keep the link busy; more would only fix their order early. */
    WHOLE_CHUNKS = 3
};

typedef struct Chunk {
    Job job; /* its link is also used in the queue's lists */
    struct TransferQueue *queue;
    void *buffer;
    Copy *copy;
    Tile host, device;
    Tile far_end; /* the other end of the device's copy: pinned memory, or a peer's */
    Band band;    /* what to unpack */
    bool is_staged, is_from_peer;

    /* Of coalesced blocks, the top one's chunk moves them all, and the others only follow it. */
    struct Chunk *follower;
    bool is_follower;

    const Observer *observer; /* of its block's graph */
    Interval staging;         /* if that is on */
} Chunk;

typedef struct TransferQueue {
    Device *device;
    bool is_upward;
    TrackedStream stream;
    void *ring;
    List waiting; /* copies with chunks still to cut */
    List free, sendable;
    unsigned whole; /* chunks under way that are neither staged nor followers */
    Chunk chunks[CHUNKS];
} TransferQueue;

static inline Chunk *pop_chunk(List *list)
{
    return OWNER(list_pop(list), Chunk, job.link);
}

/* On the device's thread, without the lock. One that failed to open can be closed too. */
Status transfer_queue_open(TransferQueue *queue, Device *device, bool is_upward);
Status transfer_queue_close(TransferQueue *queue);

/* Queues a pinned copy. `source` is a peer's copy or NULL. The cache is told when it ends. */
void transfer_start(TransferQueue *queue, Copy *copy, Copy *source);

/* Whether the device can copy the tile straight from or to where it lies. Drops the lock. */
bool transfer_can_copy_whole(const TransferQueue *queue, Tile host);

/* Whether one more copy would start at once. */
bool transfer_queue_has_room(const TransferQueue *queue);

/* Cuts waiting copies into as many chunks as should start now. Drops the lock meanwhile. */
void cut_chunks(TransferQueue *queue);

/* On the device's thread: moves every chunk as far as it can go. Drops the lock meanwhile. */
void transfer_advance(TransferQueue *queue);

#endif
