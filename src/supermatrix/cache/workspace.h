/*
 * The room that kernels need on a card, beside the cache. A kernel that finds none may have half
 * written its output, so the room is left for it beforehand.
 *
 * Every ordinary stream has a few blocks. A task that packs views, or may run in an urgent stream,
 * needs extra workspace. The cache always leaves enough for one such task, and others run beside
 * that one while the card has room.
 */
#ifndef TRIFLAME_SUPERMATRIX_CACHE_WORKSPACE_H
#define TRIFLAME_SUPERMATRIX_CACHE_WORKSPACE_H

#include "supermatrix/device/device.h"
#include "supermatrix/graph/views.h"

enum {
    BLOCKS_FOR_KERNEL = 4 /* it may pack its operands, and copy its output */
};

static inline size_t workspace_blocks(const Device *device)
{
    return BLOCKS_FOR_KERNEL * kernel_streams(device);
}

/* A program's function gets a packed copy of each block that lies in a stack. */
static inline size_t bytes_with_gaps(Task *task)
{
    size_t bytes = 0;

    FOR_EACH_ACCESS (access, task) {
        const Copy *copy = access->copy ? access->copy : cache_find(access->block, task->device);

        bytes += copy && tile_has_gaps(copy->tile) ? tile_bytes(copy->tile) : 0;
    }
    return bytes;
}

/* A view counts twice, since its kernel may copy it again. */
static inline size_t extra_workspace(Task *task)
{
    return (task->views ? 2 * packed_bytes_of(task->views, task->kernel->operands) : 0) +
           (task->kernel->needs_cuda ? bytes_with_gaps(task) : 0) +
           (task_is_urgent(task) ? BLOCKS_FOR_KERNEL * task_largest_block(task) : 0);
}

/* Whether the card has room for so much extra workspace, beside what the cache holds now. */
static inline bool has_room_for_extra(const Device *device, size_t bytes)
{
    const Cache *cache = &device->cache;

    return cache->used + workspace_blocks(device) * cache->largest_block + bytes <= cache->room;
}

/* Whether the cache has already left the room that the task needs. */
static inline bool has_left_room_for(const Device *device, Task *task)
{
    const size_t bytes = extra_workspace(task);

    return bytes == 0 ||
           (bytes <= device->cache.largest_extra && has_room_for_extra(device, bytes));
}

/* For an admitted task: whether it need not wait for others to give their workspace back. */
static inline bool can_take_workspace(const Device *device, Task *task)
{
    const size_t taken = device->cache.extra_taken;
    const size_t bytes = taken > 0 ? extra_workspace(task) : 0;

    return bytes == 0 || has_room_for_extra(device, taken + bytes);
}

#endif
