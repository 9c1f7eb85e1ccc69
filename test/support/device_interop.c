/* The test device in the program's own memory and streams. A queue is one of its Streams. */
#include "support/device_streams.h"

typedef struct TestHandle {
    Stream stream; /* first, so that the stream leads back here */
    Event event;
    int pivots[];
} TestHandle;

static _Thread_local int current;
static atomic_ulong handles, moves;

unsigned long test_device_handles(void)
{
    return handles;
}

unsigned long test_device_moves(void)
{
    return moves;
}

static Stream *stream_of(void *queue)
{
    Context *card = open_cards[current];
    Stream *stream = queue || !card ? queue : &card->default_stream;

    require(stream && stream->card == card, "a queue is not on the current device");
    return stream;
}

static Status locate(Tile array, void *queue, int *device)
{
    *device = queue ? ((Stream *)queue)->card->index : current;
    if (tile_is_empty(array))
        return status_ok;

    const Buffer *buffer = buffer_at(array.memory);

    if (!buffer)
        return (Status){FLA_WRONG_MEMORY, "buffer is host memory"};
    if ((uintptr_t)tile_address(array) - (uintptr_t)buffer + tile_span(array) > buffer->size)
        return (Status){FLA_WRONG_MEMORY, "buffer ends before the last element of the matrix"};
    *device = buffer->card->index;
    return status_ok;
}

static Status current_device(int *device)
{
    *device = current;
    return status_ok;
}

static Status enter_device(int device, ThreadState *saved)
{
    *saved = (ThreadState){.context = (void *)&open_cards[current]};
    current = device;
    return status_ok;
}

static Status leave_device(ThreadState saved)
{
    current = (int)((Context * _Atomic *)saved.context - open_cards);
    return status_ok;
}

static Status is_capturing(void *queue, bool *answer)
{
    *answer = stream_of(queue)->is_capturing;
    return status_ok;
}

static Status identify(void *queue, uint64_t *id)
{
    require(!stream_of(queue)->is_capturing, "a stream is identified while it is being captured");
    *id = stream_of(queue)->id;
    return status_ok;
}

static Status create_handle(int device, void *queue, size_t pivot_count, Stream **stream,
                            int **pivots, Event **event)
{
    if (strikes(FAULT_OPEN))
        return injected_fault;

    TestHandle *handle = calloc(1, sizeof *handle + pivot_count * sizeof(int));

    if (!handle)
        return (Status){FLA_OUT_OF_MEMORY, "out of host memory"};
    require(device == current, "a stream handle is made for a device that is not current");
    handle->stream.target = stream_of(queue);
    handle->stream.card = handle->event.card = handle->stream.target->card;
    *stream = &handle->stream;
    *pivots = handle->pivots;
    *event = &handle->event;
    handles++;
    return status_ok;
}

static bool is_busy(const Context *card)
{
    FOR_EACH_LINK (link, card->streams) {
        if (OWNER(link, Stream, link)->entries.first)
            return true;
    }
    return false;
}

static Status destroy_handle(Stream *handle)
{
    Context *card = handle->card;

    pthread_mutex_lock(&card->lock);
    while (is_busy(card))
        pthread_cond_wait(&card->changed, &card->lock);
    pthread_mutex_unlock(&card->lock);
    free(handle);
    handles--;
    return status_ok;
}

static Status bind_to(Stream *handle, void *queue)
{
    handle->target = stream_of(queue);
    moves++;
    return status_ok;
}

static Status order(Stream *handle, void *earlier, void *later)
{
    require(stream_of(earlier)->is_capturing == stream_of(later)->is_capturing,
            "an event crosses the border of a capture");

    Event *event = NULL;
    Status status = test_backend.create_event(handle->card, false, &event);

    if (is_ok(status))
        status = test_backend.record(stream_of(earlier), event);
    if (!is_ok(status))
        return first_error(status, test_backend.destroy_event(event));
    return queue_entry(stream_of(later),
                       (Entry){.event = event, .waits = true, .owns_event = true});
}

static void *queue_of(Stream *stream)
{
    return stream->target ? stream->target : stream;
}

static Status take_workspace_peak(Stream *handle, size_t *bytes)
{
    (void)handle;
    *bytes = take_reserved_peak();
    return status_ok;
}

const Interop test_interop = {
    .locate = locate,
    .current_device = current_device,
    .enter_device = enter_device,
    .leave_device = leave_device,
    .is_capturing = is_capturing,
    .identify = identify,
    .create_handle = create_handle,
    .destroy_handle = destroy_handle,
    .bind = bind_to,
    .order = order,
    .clear_statuses = clear_test_statuses,
    .queue_of = queue_of,
    .take_workspace_peak = take_workspace_peak,
};
