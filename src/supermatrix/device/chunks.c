/* Which waiting copies of a transfer queue go next, and in what pieces. */
#include "base/elements.h"
#include "supermatrix/cache/block_stack.h"
#include "supermatrix/device/device.h"
#include "supermatrix/graph/graph.h"

bool transfer_can_copy_whole(const TransferQueue *queue, Tile host)
{
    const Device *device = queue->device;

    if (!device->backend->is_pinned || !is_column_major(host) ||
        (size_t)blas_ld(host) * type_size(host.type) > INT_MAX)
        return false;
    unlock_scheduler();
    const bool is_pinned =
        device->backend->is_pinned(device->context, tile_address(host), tile_span(host));
    lock_scheduler();
    return is_pinned;
}

static Band band_to_move(const TransferQueue *queue, const Block *block)
{
    return queue->is_upward ? everything : block->written;
}

/* A triangle is downloaded through the ring, so that the rest of its block is never written. */
static bool moves_all_of(const TransferQueue *queue, const Block *block)
{
    const Band band = band_to_move(queue, block);

    return band.lowest <= 1 - (long)block->host.n && band.highest >= (long)block->host.m - 1;
}

/* Skips the rows outside the band. A chunk that is wholly outside it keeps one row. */
static void trim_to_band(Chunk *chunk)
{
    const long last_row = (long)chunk->host.m - 1;
    const long lowest = chunk->band.lowest;
    const long highest = chunk->band.highest + (long)chunk->host.n - 1;
    const dim_t top = lowest > 0 ? min_dim((dim_t)lowest, (dim_t)last_row) : 0;
    const dim_t bottom = highest > (long)top ? min_dim((dim_t)highest, (dim_t)last_row) : top;

    chunk->host = tile_part(chunk->host, top, 0, bottom - top + 1, chunk->host.n);
    chunk->device = tile_part(chunk->device, top, 0, chunk->host.m, chunk->host.n);
    chunk->band = band_from(chunk->band, top, 0);
}

static size_t *traffic_of(const Chunk *chunk)
{
    DeviceInfo *info = &chunk->queue->device->info;

    if (chunk->is_from_peer)
        return &info->bytes_from_peers;
    return chunk->queue->is_upward ? &info->bytes_uploaded : &info->bytes_downloaded;
}

/* The next chunk of a waiting copy: all of it, whole columns, or a part of a long column. */
static Chunk *cut_chunk(TransferQueue *queue, Copy *copy, bool is_staged)
{
    Chunk *chunk = pop_chunk(&queue->free);
    Transfer *transfer = &copy->transfer;
    const Tile host = copy->block->host;
    const Band band = band_to_move(queue, copy->block);
    const dim_t i = transfer->row;
    const dim_t j = transfer->column;

    chunk->is_from_peer = transfer->source != NULL;
    chunk->is_staged = is_staged;
    chunk->follower = NULL;
    chunk->is_follower = false;

    const dim_t room = chunk->is_staged
                           ? queue->device->info.facts.staging_bytes / type_size(host.type)
                           : host.m * host.n;
    const dim_t m = min_dim(room, host.m - i);
    const dim_t n = min_dim(max_dim(room / host.m, 1), host.n - j);

    chunk->copy = copy;
    chunk->observer = &copy->block->graph->observer;
    chunk->host = tile_part(host, i, j, m, n);
    chunk->device = tile_part(copy->tile, i, j, m, n);
    chunk->band = band_from(band, i, j);
    trim_to_band(chunk);
    if (chunk->is_staged)
        chunk->far_end = tile_packed(host.type, chunk->host.m, n, chunk->buffer);
    else
        chunk->far_end = chunk->is_from_peer ? transfer->source->tile : host;
    *traffic_of(chunk) += tile_bytes(chunk->host);

    transfer->waiting_in = NULL;
    transfer->chunks++;
    transfer->row = (i + m) % host.m;
    transfer->column = transfer->row == 0 ? j + n : j;
    if (transfer->column == host.n)
        list_remove(&queue->waiting, &transfer->link);
    if (queue->is_upward && is_staged)
        offer_job(&chunk->job);
    else
        list_append(&queue->sendable, &chunk->job.link);
    return chunk;
}

/* Whether all of the copy waits in the queue, to come from the host or to go there. */
static bool waits_whole(const TransferQueue *queue, const Copy *copy)
{
    return copy->transfer.waiting_in == queue && !copy->transfer.source &&
           moves_all_of(queue, copy->block);
}

/* The blocks of one allocation lie on the device as they do on the host. */
static bool can_go_with(const Block *neighbour, const void *context)
{
    const Copy *first = context;
    const Copy *copy = cache_find(neighbour, first->device);

    return copy && copy->allocation == first->allocation &&
           waits_whole(first->transfer.waiting_in, copy);
}

/* Takes the copy together with those of its neighbours that wait in the queue. */
static void cut_coalesced(TransferQueue *queue, Copy *copy)
{
    size_t free_chunks = 0;

    FOR_EACH_LINK (link, queue->free)
        free_chunks++;

    BlockStack stack = stack_around(queue->device, copy->block, free_chunks, can_go_with, copy);

    /* A resident matrix may have been pinned anew since its copies were stacked. */
    if (stack.count > 1 && !transfer_can_copy_whole(queue, stack.host))
        stack = stack_of(copy->block);

    Chunk *chunk = cut_chunk(queue, cache_find(stack.top, queue->device), false);

    for (size_t k = 1; k < stack.count; k++) {
        Copy *below = cache_find(chunk->copy->block->below, queue->device);

        chunk->follower = cut_chunk(queue, below, false);
        chunk = chunk->follower;
        chunk->is_follower = true;
    }
}

static bool has_unfinished_neighbours(const Copy *copy)
{
    const Allocation *allocation = copy->allocation;

    for (size_t k = 0; k < allocation->made; k++) {
        const Copy *other = &allocation->copies[k];

        if (other->block && (other->writers > 0 || other->block->pending_writers > 0))
            return true;
    }
    return false;
}

/* While the link is busy, a result that nothing needs yet waits for its neighbours to finish. */
static bool is_held_back(const TransferQueue *queue, const Copy *copy)
{
    return !queue->is_upward && queue->whole + queue->device->uploads.whole > 0 &&
           waits_whole(queue, copy) && !cache_write_back_is_awaited(copy) &&
           has_unfinished_neighbours(copy);
}

/* NULL if no copy should start now. */
static Copy *next_to_cut(const TransferQueue *queue)
{
    if (!queue->free.first || queue->whole >= WHOLE_CHUNKS)
        return NULL;
    FOR_EACH_LINK (link, queue->waiting) {
        Copy *copy = OWNER(link, Copy, transfer.link);

        if (!is_held_back(queue, copy))
            return copy;
    }
    return NULL;
}

static void cut_next(TransferQueue *queue, Copy *copy)
{
    const bool is_from_peer = copy->transfer.source != NULL;
    const bool is_direct =
        waits_whole(queue, copy) && transfer_can_copy_whole(queue, copy->block->host);

    queue->whole += is_direct || is_from_peer;
    if (is_direct)
        cut_coalesced(queue, copy);
    else
        cut_chunk(queue, copy, !is_from_peer);
}

void cut_chunks(TransferQueue *queue)
{
    for (Copy *copy = NULL; (copy = next_to_cut(queue));)
        cut_next(queue, copy);
}
