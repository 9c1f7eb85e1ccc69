/* The test device's buffers, workspace and pinned memory. */
#include "support/device_parts.h"
#include "support/testing.h"

static List all_buffers;
static pthread_mutex_t buffers_lock = PTHREAD_MUTEX_INITIALIZER;

static const Status full = {FLA_OUT_OF_MEMORY, "the test card is full"};

void *zeroed_for_rig(size_t bytes)
{
    is_rig_at_work = true;
    void *memory = calloc(1, bytes);
    is_rig_at_work = false;

    require(memory, "out of memory");
    return memory;
}

void *acquire_resource(Context *card, size_t bytes)
{
    card->resources++;
    return zeroed_for_rig(bytes);
}

Status release_resource(Context *card, void *memory)
{
    card->resources--;
    free(memory);
    return status_ok;
}

static Buffer *new_buffer(Context *card, size_t size)
{
    const size_t backed = rig.is_hollow ? 0 : size;
    Buffer *buffer = acquire_resource(card, sizeof *buffer + backed);

    buffer->card = card;
    buffer->size = size;
    memset(buffer->bytes, 0xff, backed);
    pthread_mutex_lock(&buffers_lock);
    list_append(&all_buffers, &buffer->link_among_all);
    pthread_mutex_unlock(&buffers_lock);
    return buffer;
}

Buffer *buffer_at(const void *address)
{
    Buffer *found = NULL;

    pthread_mutex_lock(&buffers_lock);
    FOR_EACH_LINK (link, all_buffers) {
        Buffer *buffer = OWNER(link, Buffer, link_among_all);

        if (buffer == address ||
            (!rig.is_hollow && (uintptr_t)address - (uintptr_t)buffer < buffer->size))
            found = buffer;
    }
    pthread_mutex_unlock(&buffers_lock);
    return found;
}

void free_buffer(Context *card, Buffer *buffer)
{
    pthread_mutex_lock(&buffers_lock);
    list_remove(&all_buffers, &buffer->link_among_all);
    pthread_mutex_unlock(&buffers_lock);
    memset(buffer->bytes, 0xff, rig.is_hollow ? 0 : buffer->size);
    release_resource(card, buffer);
}

static size_t bytes_free(void)
{
    return rig.free - min_dim(rig.held + rig.reserved, rig.free);
}

Status reserve_workspace(Stream *stream, size_t bytes, void **workspace)
{
    if (strikes(FAULT_WORKSPACE) || rig.reserved + bytes > rig.workspace_limit ||
        bytes > bytes_free())
        return full;
    *workspace = new_buffer(stream->card, bytes);

    const size_t reserved = atomic_fetch_add(&rig.reserved, bytes) + bytes;

    for (size_t peak = rig.reserved_peak; peak < reserved;)
        atomic_compare_exchange_weak(&rig.reserved_peak, &peak, reserved);
    return status_ok;
}

size_t take_reserved_peak(void)
{
    return atomic_exchange(&rig.reserved_peak, 0);
}

Status release_workspace(Stream *stream, void *workspace)
{
    rig.reserved -= ((Buffer *)workspace)->size;
    return queue_entry(stream, (Entry){.garbage = workspace});
}

Status card_allocate(Context *card, size_t bytes, void **memory)
{
    if (strikes(FAULT_ALLOCATE) || card->held + bytes > rig.limit || bytes > bytes_free())
        return full;
    *memory = new_buffer(card, bytes);
    list_append(&card->buffers, &((Buffer *)*memory)->link);
    card->held += bytes;
    rig.held += bytes;
    for (size_t peak = rig.peak; peak < card->held;)
        atomic_compare_exchange_weak(&rig.peak, &peak, card->held);
    return status_ok;
}

Status card_release(Context *card, void *memory)
{
    card->held -= ((Buffer *)memory)->size;
    rig.held -= ((Buffer *)memory)->size;
    list_remove(&card->buffers, &((Buffer *)memory)->link);
    free_buffer(card, memory);
    return status_ok;
}

Status card_free_memory(Context *card, size_t *bytes)
{
    (void)card;
    *bytes = bytes_free();
    return status_ok;
}

Status card_allocate_pinned(Context *card, size_t bytes, void **memory)
{
    if (strikes(FAULT_OPEN))
        return full;
    *memory = memset(acquire_resource(card, bytes), 0xff, bytes);
    return status_ok;
}

bool card_is_pinned(Context *card, const void *memory, size_t bytes)
{
    (void)card;
    return (uintptr_t)memory >= rig.pinned_start && (uintptr_t)memory + bytes <= rig.pinned_end;
}
