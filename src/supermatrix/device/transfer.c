#include "supermatrix/device/transfer.h"

#include "base/elements.h"
#include "supermatrix/device/device.h"
#include "supermatrix/graph/graph.h"

_Static_assert((int)CHUNKS <= (int)STREAM_SLOTS, "every chunk needs a slot in the stream");

static void finish_chunk(Chunk *chunk)
{
    TransferQueue *queue = chunk->queue;
    Copy *copy = chunk->copy;

    list_append(&queue->free, &chunk->job.link);
    queue->whole -= !chunk->is_staged;
    if (--copy->transfer.chunks > 0 || copy->transfer.column < copy->tile.n)
        return;
    if (queue->is_upward)
        cache_uploaded(copy);
    else
        cache_downloaded(copy);
}

static void stage(Job *job)
{
    Chunk *chunk = OWNER(job, Chunk, job);

    chunk->staging.start = chunk->observer->is_on ? FLA_Clock() : 0;
    if (chunk->queue->is_upward)
        tile_copy(everything, chunk->host, chunk->far_end);
    else
        tile_copy(chunk->band, chunk->far_end, chunk->host);
    chunk->staging.end = chunk->observer->is_on ? FLA_Clock() : 0;
}

static void after_staging(Job *job)
{
    Chunk *chunk = OWNER(job, Chunk, job);

    if (chunk->observer->is_on)
        observe_staging(chunk->copy->block, chunk->queue->is_upward, tile_bytes(chunk->host),
                        chunk->staging);
    if (chunk->queue->is_upward)
        list_append(&chunk->queue->sendable, &job->link);
    else
        finish_chunk(chunk);
    device_wake(chunk->queue->device);
}

Status transfer_queue_open(TransferQueue *queue, Device *device, bool is_upward)
{
    const size_t bytes = device->info.facts.staging_bytes;

    *queue = (TransferQueue){.device = device, .is_upward = is_upward};

    Status status = stream_open(&queue->stream, device->backend, device->context,
                                &device->stopwatch, FOR_COPIES);

    if (is_ok(status))
        status = device->backend->allocate_pinned(device->context, CHUNKS * bytes, &queue->ring);
    for (size_t k = 0; k < CHUNKS && is_ok(status); k++) {
        queue->chunks[k] = (Chunk){.job = {.work = stage, .done = after_staging},
                                   .queue = queue,
                                   .buffer = (char *)queue->ring + k * bytes};
        list_append(&queue->free, &queue->chunks[k].job.link);
    }
    return status;
}

Status transfer_queue_close(TransferQueue *queue)
{
    const Status status = stream_close(&queue->stream);
    const Device *device = queue->device;

    if (!queue->ring)
        return status;
    return first_error(status, device->backend->release_pinned(device->context, queue->ring));
}

void transfer_start(TransferQueue *queue, Copy *copy, Copy *source)
{
    copy->transfer = (Transfer){.source = source, .status = status_ok};
    list_append(&queue->waiting, &copy->transfer.link);
    device_wake(queue->device);
}

bool transfer_queue_has_room(const TransferQueue *queue)
{
    return queue->free.first && !queue->waiting.first && queue->whole < WHOLE_CHUNKS;
}

/* A triangle is downloaded through the ring, so that the rest of its block is never written. */
static bool can_copy_whole(const TransferQueue *queue, Tile host, Band band)
{
    const Device *device = queue->device;
    const bool is_all = band.lowest <= 1 - (long)host.n && band.highest >= (long)host.m - 1;

    if (!is_all || !device->backend->is_pinned || !is_column_major(host) ||
        (size_t)blas_ld(host) * type_size(host.type) > INT_MAX)
        return false;
    unlock_scheduler();
    const bool is_pinned =
        device->backend->is_pinned(device->context, tile_address(host), tile_span(host));
    lock_scheduler();
    return is_pinned;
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

/* The next chunk of the first waiting copy: whole columns, or a piece of one that is too long. */
static void cut_chunk(TransferQueue *queue, Chunk *chunk)
{
    Transfer *transfer = OWNER(queue->waiting.first, Transfer, link);
    Copy *copy = OWNER(transfer, Copy, transfer);
    const Tile host = copy->block->host;
    const Band band = queue->is_upward ? everything : copy->block->written;
    const dim_t i = transfer->row;
    const dim_t j = transfer->column;

    chunk->is_from_peer = transfer->source != NULL;
    chunk->is_staged =
        !chunk->is_from_peer && (i > 0 || j > 0 || !can_copy_whole(queue, host, band));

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

    queue->whole += !chunk->is_staged;
    transfer->chunks++;
    transfer->row = (i + m) % host.m;
    transfer->column = transfer->row == 0 ? j + n : j;
    if (transfer->column == host.n)
        list_pop(&queue->waiting);
}

static Status start_copy(const TransferQueue *queue, const Chunk *chunk)
{
    const Backend *backend = queue->device->backend;
    Stream *stream = queue->stream.native;

    if (chunk->is_from_peer)
        return backend->copy_from_peer(stream, chunk->far_end, chunk->device);
    return queue->is_upward ? backend->upload(stream, chunk->far_end, chunk->device)
                            : backend->download(stream, chunk->device, chunk->far_end);
}

static void issue(TransferQueue *queue, Chunk *chunk)
{
    unlock_scheduler();
    if (chunk->observer->times)
        stream_time_next(&queue->stream);
    stream_issue(&queue->stream, chunk, start_copy(queue, chunk));
    lock_scheduler();
}

static Chunk *pop_chunk(List *list)
{
    return OWNER(list_pop(list), Chunk, job.link);
}

void transfer_advance(TransferQueue *queue)
{
    for (const Slot *slot = NULL; (slot = stream_collect(&queue->stream));) {
        Chunk *chunk = slot->work;
        Transfer *transfer = &chunk->copy->transfer;

        transfer->status = first_error(transfer->status, slot->status);
        if (chunk->observer->is_on)
            observe_transfer(chunk->copy, tile_bytes(chunk->host), &queue->stream, slot);
        if (!queue->is_upward && chunk->is_staged && is_ok(slot->status))
            offer_job(&chunk->job);
        else
            finish_chunk(chunk);
    }
    while (queue->waiting.first && queue->free.first) {
        Chunk *chunk = pop_chunk(&queue->free);

        cut_chunk(queue, chunk);
        if (queue->is_upward && chunk->is_staged)
            offer_job(&chunk->job);
        else
            list_append(&queue->sendable, &chunk->job.link);
    }
    while (queue->sendable.first)
        issue(queue, pop_chunk(&queue->sendable));
}
