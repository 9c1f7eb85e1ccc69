#include "supermatrix/cache/cache.h"

#include "supermatrix/cache/resident_copies.h"
#include "supermatrix/device/device.h"
#include "supermatrix/graph/graph.h"
#include "supermatrix/sched/schedule.h"

Copy *cache_find(const Block *block, const Device *device)
{
    Copy *copy = block->copies;

    while (copy && copy->device != device)
        copy = copy->next_of_block;
    return copy;
}

static List *list_for(const Copy *copy)
{
    return copy->is_wanted ? &copy->device->cache.wanted : &copy->device->cache.unused;
}

static void pin(Copy *copy)
{
    if (copy->pins++ == 0)
        list_remove(list_for(copy), &copy->link);
}

/* Detaches a copy from its block. Kernels that are still reading it keep it until they end. */
static void detach(Copy *copy)
{
    Copy **entry = &copy->block->copies;

    while (*entry != copy)
        entry = &(*entry)->next_of_block;
    *entry = copy->next_of_block;
    copy->block = NULL;
}

static void unpin(Copy *copy)
{
    Cache *cache = &copy->device->cache;

    if (--copy->pins > 0)
        return;
    if (copy->block && copy->state == BROKEN)
        detach(copy);
    if (copy->block) {
        copy->is_wanted = copy->block->accesses.first != NULL;
        list_append(list_for(copy), &copy->link);
    } else if (--copy->allocation->living == 0) {
        cache->used -= tile_bytes(copy->allocation->tile);
        list_append(&cache->discarded, &copy->allocation->link);
        device_wake(copy->device);
    }
}

static void discard(Copy *copy)
{
    pin(copy);
    detach(copy);
    unpin(copy);
}

void cache_discard_copies(const Block *block, const Copy *kept)
{
    for (Copy *copy = block->copies, *next = NULL; copy; copy = next) {
        next = copy->next_of_block;
        if (copy != kept)
            discard(copy);
    }
}

size_t cache_missing_bytes(Task *task)
{
    size_t bytes = 0;

    FOR_EACH_ACCESS (access, task)
        bytes += cache_find(access->block, task->device) ? 0 : tile_bytes(access->block->host);
    return bytes;
}

/* The blocks of a view come column by column, so those of one allocation follow one another. */
size_t cache_footprint(Task *task)
{
    const Allocation *last = NULL;
    size_t bytes = 0;

    FOR_EACH_ACCESS (access, task) {
        const Copy *copy = cache_find(access->block, task->device);

        if (!copy || copy->allocation != last)
            bytes += tile_bytes(copy ? copy->allocation->tile : access->block->host);
        last = copy ? copy->allocation : last;
    }
    return bytes;
}

bool cache_pin_operand(Access *access)
{
    access->copy = cache_find(access->block, access->task->device);
    if (access->copy)
        pin(access->copy);
    return access->copy != NULL;
}

void cache_pin_operands(Task *task)
{
    FOR_EACH_ACCESS (access, task)
        cache_pin_operand(access);
}

void cache_unpin_operands(Task *task)
{
    FOR_EACH_ACCESS (access, task) {
        if (access->copy)
            unpin(access->copy);
        access->copy = NULL;
    }
}

Copy *cache_insert(Device *device, Block *block, Allocation *allocation, dim_t top)
{
    Copy *copy = &allocation->copies[allocation->made++];

    *copy = (Copy){.block = block,
                   .next_of_block = block->copies,
                   .device = device,
                   .allocation = allocation,
                   .tile = tile_part(allocation->tile, top, 0, block->host.m, block->host.n),
                   .state = INVALID,
                   .pins = 1};
    allocation->living++;
    block->copies = copy;
    return copy;
}

/* The graph waits for it, even if the tasks that would have read it are cancelled. */
void cache_upload_early(Copy *copy)
{
    copy->state = ARRIVING;
    copy->block->graph->unfinished++;
    transfer_start(&copy->device->uploads, copy, NULL);
    copy->transfer.is_early = true;
}

/* While a kernel is still writing the copy this does nothing; that task's retirement asks again. */
void cache_write_back(Block *block)
{
    Copy *copy = block->modified;

    if (block->is_downloading || copy->writers > 0)
        return;
    block->is_downloading = true;
    block->graph->unfinished++;
    pin(copy);
    transfer_start(&copy->device->downloads, copy, NULL);
}

bool cache_write_back_is_awaited(const Copy *copy)
{
    FOR_EACH_LINK (link, copy->block->accesses) {
        const Access *access = OWNER(link, Access, link);

        if (!access->is_granted)
            break;
        if (access->task->is_gathering && (access->writes || access->copy != copy))
            return true;
    }
    return copy->is_evicted;
}

bool cache_make_room(Task *task)
{
    const size_t bytes = cache_missing_bytes(task);
    Device *device = task->device;
    Cache *cache = &device->cache;

    while (cache->used - cache->leaving + bytes > cache->allowed) {
        Copy *victim = choose_victim(task);

        if (!victim)
            break;

        Block *block = victim->block;

        device->info.evictions++;
        if (task->graph->observer.is_on)
            observe_eviction(task);
        if (victim->state == MODIFIED) {
            victim->is_evicted = true;
            cache->leaving += tile_bytes(victim->tile);
            cache_write_back(block);
        } else {
            discard(victim);
            if (!block->graph && !block->copies)
                remove_block(&block->resident->blocks, block); /* a resident one, now empty */
        }
    }
    return cache->used + bytes <= cache->allowed;
}

/* A finished copy on the least busy of the device's peers, if they have one. */
static Copy *find_source(const Block *block, const Device *device)
{
    Copy *best = NULL;

    for (Copy *copy = block->copies; copy; copy = copy->next_of_block) {
        if ((copy->state == SHARED || copy->state == MODIFIED) && copy->writers == 0 &&
            are_peers(copy->device, device) &&
            (!best || copy->device->cache.lent < best->device->cache.lent))
            best = copy;
    }
    return best;
}

static bool is_reaching_peer(const Block *block, const Device *device)
{
    for (const Copy *copy = block->copies; copy; copy = copy->next_of_block) {
        if (copy->state == ARRIVING && copy->transfer.source && are_peers(copy->device, device))
            return true;
    }
    return false;
}

/* Returns whether the block can be read where the task runs. If not, starts the transfer. */
static bool fetch(Access *access)
{
    Block *block = access->block;
    Copy *copy = access->copy;

    if (copy && copy->state != INVALID)
        return copy->state != ARRIVING;

    /* Peers receive a block one at a time, so that the first holder does not serve them all. */
    if (copy && is_reaching_peer(block, copy->device))
        return false;

    Copy *source = copy ? find_source(block, copy->device) : NULL;

    if (source) {
        pin(source);
        source->device->cache.lent++;
    } else if (block->modified) {
        cache_write_back(block);
        return false;
    }
    if (copy) {
        access->has_missed = true;
        copy->state = ARRIVING;
        pin(copy);
        transfer_start(&copy->device->uploads, copy, source);
    }
    return !copy;
}

static bool is_in_transit(const Block *block)
{
    for (const Copy *copy = block->copies; copy; copy = copy->next_of_block) {
        if (copy->state == ARRIVING)
            return true;
    }
    return block->is_downloading;
}

bool cache_fetch_operands(Task *task)
{
    bool in_place = true;

    FOR_EACH_ACCESS (access, task) {
        if (access->reads && !fetch(access))
            in_place = false;
        if (access->writes && is_in_transit(access->block))
            in_place = false;
        if (access->copy && access->copy->state == BROKEN)
            task->status = access->copy->transfer.status;
    }
    return in_place;
}

static Band band_around(Band a, Band b)
{
    return (Band){a.lowest < b.lowest ? a.lowest : b.lowest,
                  a.highest > b.highest ? a.highest : b.highest};
}

static void begin_write(const Task *task, const Access *output)
{
    Block *block = output->block;

    if (!output->reads) {
        block->is_poisoned = false;
        block->overwritten_by = task->sequence;
    }
    cache_discard_copies(block, output->copy);
    if (output->copy) {
        const Band band = task_written_band(task);

        block->written = block->modified ? band_around(block->written, band) : band;
        output->copy->state = MODIFIED;
        output->copy->writers++;
        output->copy->written_by = task->sequence;
        output->copy->written_for = task->function;
    }
    block->modified = output->copy;
}

void cache_begin_writes(Task *task)
{
    FOR_EACH_OUTPUT (output, task)
        begin_write(task, output);
}

void cache_uploaded(Copy *copy)
{
    Copy *source = copy->transfer.source;

    if (source) {
        source->device->cache.lent--;
        unpin(source);
        if (source->device->unadmitted.top)
            device_wake(source->device); /* it may be waiting to evict this */
    }
    copy->state = is_ok(copy->transfer.status) ? SHARED : BROKEN;
    copy->block->graph->unfinished -= copy->transfer.is_early;
    gather_users(copy->block);
    unpin(copy);
}

void cache_downloaded(Copy *copy)
{
    Block *block = copy->block;

    if (!is_ok(copy->transfer.status)) {
        block->is_poisoned = true;
        graph_note_failure(block->graph,
                           (Failure){copy->transfer.status, copy->written_by, copy->written_for,
                                     .step = "a copy from the device"});
    }
    if (copy->is_evicted)
        copy->device->cache.leaving -= tile_bytes(copy->tile);
    if (copy->is_evicted && copy->pins == 1)
        detach(copy);
    copy->is_evicted = false;
    copy->state = SHARED;
    block->modified = NULL;
    block->is_downloading = false;
    block->graph->unfinished--;
    unpin(copy);
    gather_users(block);
}

void cache_pass_copies(Block *from, Block *to)
{
    to->copies = from->copies;
    from->copies = NULL;
    for (Copy *copy = to->copies; copy; copy = copy->next_of_block) {
        list_remove(list_for(copy), &copy->link);
        copy->block = to;
        copy->is_wanted = to->graph != NULL;
        list_append(list_for(copy), &copy->link);
    }
}
