#include "supermatrix/device/transfer.h"

#include "base/elements.h"
#include "supermatrix/device/device.h"

_Static_assert((int)CHUNKS <= (int)STREAM_SLOTS, "every chunk needs a slot in the stream");

static void finish_chunk(Chunk *chunk)
{
    TransferQueue *queue = chunk->queue;
    Copy *copy = chunk->copy;

    list_append(&queue->free, &chunk->job.link);
    queue->whole -= !chunk->is_staged && !chunk->is_follower;
    if (queue->whole == 0 && queue->device->downloads.waiting.first)
        device_wake(queue->device); /* they may have been held back */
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
    copy->transfer = (Transfer){.waiting_in = queue, .source = source, .status = status_ok};
    list_append(&queue->waiting, &copy->transfer.link);
    device_wake(queue->device);
}

bool transfer_queue_has_room(const TransferQueue *queue)
{
    return queue->free.first && !queue->waiting.first && queue->whole < WHOLE_CHUNKS;
}

static Status start_copy(const TransferQueue *queue, const Chunk *chunk)
{
    const Backend *backend = queue->device->backend;
    Stream *stream = queue->stream.native;
    Tile far_end = chunk->far_end;
    Tile device = chunk->device;

    if (chunk->is_follower)
        return status_ok;
    for (const Chunk *below = chunk->follower; below; below = below->follower)
        far_end.m = device.m += below->device.m;
    if (chunk->is_from_peer)
        return backend->copy_from_peer(stream, far_end, device);
    return queue->is_upward ? backend->upload(stream, far_end, device)
                            : backend->download(stream, device, far_end);
}

static void issue(TransferQueue *queue, Chunk *chunk)
{
    unlock_scheduler();
    if (chunk->observer->times)
        stream_time_next(&queue->stream);
    stream_issue(&queue->stream, chunk, start_copy(queue, chunk));
    lock_scheduler();
}

void transfer_advance(TransferQueue *queue)
{
    for (const Slot *slot = NULL; (slot = stream_collect(&queue->stream));) {
        Chunk *chunk = slot->work;
        Transfer *transfer = &chunk->copy->transfer;

        transfer->status = first_error(transfer->status, slot->status);
        if (chunk->follower)
            chunk->follower->copy->transfer.status = transfer->status;
        if (chunk->observer->is_on)
            observe_transfer(chunk->copy, tile_bytes(chunk->host), &queue->stream, slot);
        if (!queue->is_upward && chunk->is_staged && is_ok(slot->status))
            offer_job(&chunk->job);
        else
            finish_chunk(chunk);
    }
    cut_chunks(queue);
    while (queue->sendable.first)
        issue(queue, pop_chunk(&queue->sendable));
}
