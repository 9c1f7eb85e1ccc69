/*
 * Memory on a device for the blocks of its tasks.
 *
 * A link is slow on the short columns of a block in a larger pinned array. So such a block shares
 * an allocation with its neighbours above and below, and those are uploaded with it, before their
 * tasks are ready. The transfer queue then coalesces them into one taller copy.
 */
#include "supermatrix/cache/block_stack.h"
#include "supermatrix/device/device.h"
#include "supermatrix/device/devices.h"
#include "supermatrix/graph/graph.h"

enum {
    /* An allocation lasts as long as any of its blocks, so it must be a small part of the cache. */
    ALLOCATIONS_IN_CACHE = 16,
    COLUMN_ALIGNMENT = 32 /* elements, so that a ragged block does not misalign the others */
};

/* A failure here loses no data. The first one is returned when the device stops. */
void release_discarded_memory(Device *device)
{
    while (device->cache.discarded.first) {
        Allocation *allocation = OWNER(list_pop(&device->cache.discarded), Allocation, link);

        unlock_scheduler();
        device->status = first_error(
            device->status, device->backend->release(device->context, allocation->tile.memory));
        free(allocation);
        lock_scheduler();
    }
}

static Access *first_access(const Block *block)
{
    return block->accesses.first ? OWNER(block->accesses.first, Access, link) : NULL;
}

/* A task that is not ready has not been placed. It will go where its output is at home. */
static bool is_bound_for(Task *task, const Device *device)
{
    const Selection *devices = selection_for(task_type(task));

    if (task->ungranted == 0)
        return task->device == device;
    if (!task->may_use_devices || !device_can_run(device, task->kernel))
        return false;
    return devices->count == 1 ? selected_device(devices, 0) == device
                               : output_of(task)->block->home == device;
}

/* Whether the host alone has the block, and its next task will read it on the device. */
static bool will_be_uploaded(const Block *block, const void *device)
{
    const Access *next = first_access(block);

    return !block->copies && !block->is_poisoned && next && next->reads &&
           is_bound_for(next->task, device);
}

static Tile device_tile_for(BlockStack stack)
{
    const dim_t alignment = stack.count > 1 ? COLUMN_ALIGNMENT : 1;

    return tile_packed(stack.host.type, divide_up(stack.host.m, alignment) * alignment,
                       stack.host.n, NULL);
}

/* The blocks to upload with the one that is needed. Reading ahead never leads to an eviction. */
static BlockStack stack_for(const Access *access)
{
    Task *task = access->task;
    Device *device = task->device;
    const Cache *cache = &device->cache;
    const BlockStack alone = stack_of(access->block);

    /* A program's function would need workspace to close the gaps, and none was left for that. */
    if (!access->reads || access->block->copies || task->kernel->needs_cuda ||
        task->graph->device_bytes > cache->allowed)
        return alone;

    const BlockStack stack =
        stack_around(device, access->block, MOST_COALESCED, will_be_uploaded, device);
    const size_t bytes = tile_bytes(device_tile_for(stack));
    const bool fits = bytes <= cache->allowed / ALLOCATIONS_IN_CACHE &&
                      cache->used + cache_missing_bytes(task) + bytes <= cache->allowed;

    return stack.count > 1 && fits && transfer_can_copy_whole(&device->uploads, stack.host) ? stack
                                                                                            : alone;
}

static Allocation *allocate(Device *device, BlockStack stack)
{
    Tile tile = device_tile_for(stack);

    release_discarded_memory(device);
    unlock_scheduler();
    Allocation *allocation = malloc(sizeof *allocation + stack.count * sizeof(Copy));
    const bool allocated =
        allocation &&
        is_ok(device->backend->allocate(device->context, tile_bytes(tile), &tile.memory));
    lock_scheduler();

    if (!allocated) {
        free(allocation);
        return NULL;
    }
    *allocation = (Allocation){.tile = tile};
    device->cache.used += tile_bytes(tile);
    return allocation;
}

/* Allocating drops the lock, so a neighbour may no longer be wanted afterwards. */
static bool allocate_stack(Access *access, BlockStack stack)
{
    Device *device = access->task->device;
    Allocation *allocation = allocate(device, stack);
    Block *block = stack.top;
    dim_t top = 0;

    for (size_t k = 0; allocation && k < stack.count; k++, block = block->below) {
        if (block == access->block) {
            access->copy = cache_insert(device, block, allocation, top);
        } else if (will_be_uploaded(block, device)) {
            first_access(block)->has_missed = true;
            cache_upload_early(cache_insert(device, block, allocation, top));
            device->cache.has_read_ahead = true;
        }
        top += block->host.m;
    }
    return allocation != NULL;
}

bool allocate_missing_copies(Task *task)
{
    FOR_EACH_ACCESS (access, task) {
        /* It may have come with an earlier operand. */
        if (access->copy || cache_pin_operand(access))
            continue;

        const BlockStack stack = stack_for(access);

        if (!allocate_stack(access, stack) &&
            (stack.count == 1 || !allocate_stack(access, stack_of(access->block))))
            return false;
    }
    return true;
}
