/* A task is admitted to its device when its operands, and its workspace, have room there. */
#include "supermatrix/cache/workspace.h"
#include "supermatrix/sched/schedule.h"

/*
 * How long a measurement of free memory is reused. Asking the driver each time slows small calls.
 */
static const double room_valid_seconds = 0.05;

/* Tasks whose blocks have been read ahead must not wait behind those that need an upload. */
static void queue_again(Device *device)
{
    Heap waiting = device->unadmitted;

    device->unadmitted = (Heap){0};
    device->cache.has_read_ahead = false;
    while (waiting.top)
        queue_for_admission(heap_pop(&waiting));
}

static void put_back(Task *task)
{
    cache_unpin_operands(task);
    heap_push(&task->device->unadmitted, task);
}

/* A cap in blocks is taken at the size of the largest block so far, and always fits one task. */
static void apply_block_cap(Cache *cache, Task *task)
{
    const dim_t cap = FLASH_Queue_get_gpu_num_blocks();
    const dim_t blocks = max_dim(cap, max_dim(task->access_count, USUAL_OPERANDS));

    cache->allowed = cache->capacity;
    if (cap > 0 && blocks <= cache->capacity / max_dim(cache->largest_block, 1))
        cache->allowed = max_dim(blocks * cache->largest_block, cache_footprint(task));
}

/* Other programs may have taken memory since the device started. */
static void measure_room(Device *device)
{
    Cache *cache = &device->cache;
    const double now = FLA_Clock();
    size_t bytes = 0;

    if (!device->backend->free_memory) {
        cache->room = device->info.facts.memory;
        return;
    }
    if (now - cache->room_seen_at < room_valid_seconds)
        return;
    release_discarded_memory(device);
    unlock_scheduler();
    if (!is_ok(device->backend->free_memory(device->context, &bytes)))
        bytes = 0;
    lock_scheduler();
    cache->room = cache->used + bytes;
    cache->room_seen_at = now;
}

/* Sets what the cache may hold beside the workspace, if the task fits. */
static bool fits(Device *device, Task *task)
{
    Cache *cache = &device->cache;
    const size_t largest = max_dim(cache->largest_block, task_largest_block(task));
    const size_t extra = max_dim(cache->largest_extra, extra_workspace(task));
    const size_t workspace = workspace_blocks(device) * largest + extra;
    const size_t footprint = cache_footprint(task);

    if (footprint > cache->capacity || footprint + workspace > cache->room)
        return false;
    cache->largest_block = largest;
    cache->largest_extra = extra;
    apply_block_cap(cache, task);

    /* Launched tasks may hold more than one task's extra, until they end. */
    const size_t held = workspace + max_dim(cache->extra_taken, extra) - extra;

    cache->allowed = min_dim(cache->allowed, cache->room - min_dim(held, cache->room));
    return true;
}

/* Tasks are admitted only as fast as uploads can start, so that the most urgent ones go first. */
bool admit_task(Device *device)
{
    if (!device->unadmitted.top || !transfer_queue_has_room(&device->uploads))
        return false;

    Task *task = heap_pop(&device->unadmitted);

    if (device->cache.largest_block == 0)
        measure_room(device);
    if (!fits(device, task)) {
        schedule_on_cpu(task);
        return true;
    }
    cache_pin_operands(task);
    if (!cache_make_room(task)) {
        put_back(task);
        return false;
    }
    if (allocate_missing_copies(task)) {
        mark_admitted(task);
    } else {
        /* Another user of the card has the memory, so the cache shrinks to what it holds. */
        device->cache.capacity = min_dim(device->cache.used, device->cache.capacity - 1);
        put_back(task);
    }
    if (device->cache.has_read_ahead)
        queue_again(device);
    return true;
}
