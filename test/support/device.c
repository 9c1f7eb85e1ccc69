#include "support/device.h"

#include "base/elements.h"
#include "support/device_streams.h"
#include "support/testing.h"

static struct {
    atomic_long countdown[FAULT_KINDS];
    atomic_size_t limit, held, peak, carried;
    atomic_uint delay;
    atomic_ulong leaks, overlaps, waits, unstaged, injected;
    _Atomic uintptr_t pinned_start, pinned_end;
    atomic_size_t reserved, reserved_peak, workspace_limit, free;
    atomic_ulong stream_ids, finishes;
    atomic_bool is_hollow;
} rig;

Context *_Atomic open_cards[TEST_CARDS];

static List all_buffers;
static pthread_mutex_t buffers_lock = PTHREAD_MUTEX_INITIALIZER;

const Status injected_fault = {FLA_DEVICE_FAILURE, "injected fault"};
static const Status full = {FLA_OUT_OF_MEMORY, "the test card is full"};

void test_device_reset(void)
{
    for (int k = 0; k < FAULT_KINDS; k++)
        rig.countdown[k] = 0;
    rig.limit = SIZE_MAX;
    rig.workspace_limit = SIZE_MAX;
    rig.free = SIZE_MAX / 2;
    rig.peak = 0;
    rig.delay = 0;
    rig.leaks = 0;
    rig.overlaps = 0;
    rig.waits = 0;
    rig.unstaged = 0;
    rig.injected = 0;
    rig.finishes = 0;
    rig.carried = 0;
    rig.is_hollow = false;
    test_device_pin(NULL, 0);
}

void test_device_inject(Fault fault, long nth)
{
    rig.countdown[fault] = nth;
}

void test_device_limit(size_t bytes)
{
    rig.limit = bytes;
}

void test_device_limit_workspace(size_t bytes)
{
    rig.workspace_limit = bytes;
}

void test_device_crowd(size_t bytes)
{
    rig.free = bytes;
}

void test_device_delay(unsigned microseconds)
{
    rig.delay = microseconds;
}

void test_device_hollow(void)
{
    rig.is_hollow = true;
}

void test_device_hold(Stream *stream, bool is_held)
{
    pthread_mutex_lock(&stream->card->lock);
    stream->is_held = is_held;
    pthread_cond_broadcast(&stream->card->changed);
    pthread_mutex_unlock(&stream->card->lock);
}

void test_device_capture(Stream *stream, bool is_capturing)
{
    stream->is_capturing = is_capturing;
    test_device_hold(stream, is_capturing);
}

void test_device_pin(const void *memory, size_t bytes)
{
    rig.pinned_start = (uintptr_t)memory;
    rig.pinned_end = (uintptr_t)memory + bytes;
}

TestDeviceCounts test_device_counts(void)
{
    return (TestDeviceCounts){rig.held,     rig.peak,     rig.leaks,    rig.overlaps, rig.waits,
                              rig.unstaged, rig.injected, rig.finishes, rig.carried};
}

bool strikes(Fault fault)
{
    const bool now = atomic_fetch_sub(&rig.countdown[fault], 1) == 1;

    rig.injected += now;
    return now;
}

void require(bool condition, const char *what)
{
    if (!condition) {
        fprintf(stderr, "test device: %s\n", what);
        abort();
    }
}

static void *zeroed(size_t bytes)
{
    is_rig_at_work = true;
    void *memory = calloc(1, bytes);
    is_rig_at_work = false;

    require(memory, "out of memory");
    return memory;
}

static void *acquire(Context *card, size_t bytes)
{
    card->resources++;
    return zeroed(bytes);
}

static Status give_up(Context *card, void *memory)
{
    card->resources--;
    free(memory);
    return status_ok;
}

static Buffer *new_buffer(Context *card, size_t size)
{
    const size_t backed = rig.is_hollow ? 0 : size;
    Buffer *buffer = acquire(card, sizeof *buffer + backed);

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

static void free_buffer(Context *card, Buffer *buffer)
{
    pthread_mutex_lock(&buffers_lock);
    list_remove(&all_buffers, &buffer->link_among_all);
    pthread_mutex_unlock(&buffers_lock);
    memset(buffer->bytes, 0xff, rig.is_hollow ? 0 : buffer->size);
    give_up(card, buffer);
}

static void perform(Context *card, Entry *entry)
{
    const unsigned delay = rig.delay;

    if (delay > 0)
        usleep((useconds_t)random_below(&card->seed, delay));
    for (unsigned k = 0; k < USUAL_OPERANDS; k++) {
        Tile *tile = &entry->step.tiles[k];
        Buffer *buffer = tile->memory;

        if (buffer && !(entry->host_tiles >> k & 1)) {
            require(tile->offset + tile_span(*tile) <= buffer->size, "a tile overruns its buffer");
            tile->memory = buffer->bytes;
        }
    }
    if (entry->handle)
        require(++entry->handle->steps_done == entry->turn,
                "two queues used one stream handle at once");
    if (!rig.is_hollow)
        entry->step.perform(&entry->step);
}

static Stream *pick_stream(Context *card)
{
    Stream *picked = NULL;
    dim_t candidates = 0;

    FOR_EACH_LINK (link, card->streams) {
        Stream *stream = OWNER(link, Stream, link);
        const Entry *next =
            stream->entries.first ? OWNER(stream->entries.first, Entry, link) : NULL;

        if (next && !stream->is_held && !(next->waits && next->event->reached < next->mark) &&
            random_below(&card->seed, ++candidates) == 0)
            picked = stream;
    }
    return picked;
}

static void *run_card(void *argument)
{
    Context *card = argument;

    pthread_mutex_lock(&card->lock);
    while (!card->is_closing) {
        Stream *stream = pick_stream(card);

        if (!stream) {
            pthread_cond_wait(&card->changed, &card->lock);
            continue;
        }

        Entry *entry = OWNER(stream->entries.first, Entry, link);

        if (entry->step.perform) {
            pthread_mutex_unlock(&card->lock);
            perform(card, entry);
            pthread_mutex_lock(&card->lock);
            card->kernels_queued -= entry->host_tiles == 0;
        }
        if (entry->event && !entry->waits) {
            entry->event->reached = entry->mark;
            entry->event->time = FLA_Clock();
        }
        if (entry->owns_event)
            give_up(card, entry->event);
        if (entry->garbage)
            free_buffer(card, entry->garbage);
        give_up(card, OWNER(list_pop(&stream->entries), Entry, link));
        pthread_cond_broadcast(&card->changed);
    }
    pthread_mutex_unlock(&card->lock);
    return NULL;
}

static void move_bytes(const Step *step)
{
    tile_copy(everything, step->tiles[0], step->tiles[1]);
}

Status queue_entry(Stream *stream, Entry contents)
{
    Context *card = stream->card;
    Entry *entry = acquire(card, sizeof *entry);

    *entry = contents;
    if (stream->target && entry->step.perform) {
        int device = 0;

        require(is_ok(test_interop.current_device(&device)) && device == card->index,
                "a kernel was queued on a device that is not current");
        entry->handle = stream->target->is_capturing ? NULL : stream;
        entry->turn = entry->handle ? ++stream->steps_queued : 0;
    }
    require(!entry->event || !stream->target || !stream->target->is_capturing,
            "a stream handle's event is used in a capture");
    stream = stream->target ? stream->target : stream;
    pthread_mutex_lock(&card->lock);
    if (entry->event)
        entry->mark = entry->waits ? entry->event->recorded : ++entry->event->recorded;
    if (entry->event && !entry->waits) {
        entry->event->stream_id = stream->id;
        entry->event->bytes_copied = stream->bytes_copied;
    }
    if (entry->step.perform == move_bytes)
        stream->bytes_copied += tile_bytes(entry->step.tiles[1]);
    if (entry->host_tiles)
        rig.overlaps += card->kernels_queued > 0;
    else if (entry->step.perform)
        card->kernels_queued++;
    list_append(&stream->entries, &entry->link);
    pthread_mutex_unlock(&card->lock);
    pthread_cond_broadcast(&card->changed);
    return status_ok;
}

Status queue_kernel(Stream *stream, Step step)
{
    return strikes(FAULT_KERNEL) ? injected_fault : queue_entry(stream, (Entry){.step = step});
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

static Status count(int *devices)
{
    *devices = TEST_CARDS;
    return status_ok;
}

Status count_no_cards(int *devices)
{
    *devices = 0;
    return status_ok;
}

static Status open_card(int index, Context **context, DeviceFacts *facts)
{
    if (strikes(FAULT_OPEN))
        return injected_fault;

    Context *card = *context = zeroed(sizeof *card);

    card->seed = (uint64_t)index;
    card->index = index;
    card->default_stream = (Stream){.card = card, .id = ++rig.stream_ids};
    list_append(&card->streams, &card->default_stream.link);
    pthread_mutex_init(&card->lock, NULL);
    pthread_cond_init(&card->changed, NULL);
    is_rig_at_work = true;
    require(pthread_create(&card->thread, NULL, run_card, card) == 0, "no thread");
    is_rig_at_work = false;
    open_cards[index] = card;

    /* Chunks so small that ordinary test blocks need several. */
    *facts = (DeviceFacts){"test card",
                           "none",
                           .memory = (size_t)1 << 30,
                           .staging_bytes = 400,
                           .rates = {1e15, 1e15},
                           .waits_are_slow = index == 2};
    return status_ok;
}

static Status close_card(Context *card)
{
    atomic_compare_exchange_strong(&open_cards[card->index], &(Context *){card}, NULL);
    pthread_mutex_lock(&card->lock);
    card->is_closing = true;
    pthread_cond_broadcast(&card->changed);
    pthread_mutex_unlock(&card->lock);
    pthread_join(card->thread, NULL);
    rig.leaks += (unsigned long)card->resources;
    free(card);
    return status_ok;
}

static Status allocate(Context *card, size_t bytes, void **memory)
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

static Status release(Context *card, void *memory)
{
    card->held -= ((Buffer *)memory)->size;
    rig.held -= ((Buffer *)memory)->size;
    list_remove(&card->buffers, &((Buffer *)memory)->link);
    free_buffer(card, memory);
    return status_ok;
}

static Status free_memory(Context *card, size_t *bytes)
{
    (void)card;
    *bytes = bytes_free();
    return status_ok;
}

static Status allocate_pinned(Context *card, size_t bytes, void **memory)
{
    if (strikes(FAULT_OPEN))
        return full;
    *memory = memset(acquire(card, bytes), 0xff, bytes);
    return status_ok;
}

static bool is_pinned(Context *card, const void *memory, size_t bytes)
{
    (void)card;
    return (uintptr_t)memory >= rig.pinned_start && (uintptr_t)memory + bytes <= rig.pinned_end;
}

static Status create_stream(Context *card, StreamUse use, Stream **stream)
{
    if (strikes(FAULT_OPEN))
        return injected_fault;
    *stream = acquire(card, sizeof **stream);
    (*stream)->card = card;
    (*stream)->use = use;
    (*stream)->id = ++rig.stream_ids;
    pthread_mutex_lock(&card->lock);
    list_append(&card->streams, &(*stream)->link);
    pthread_mutex_unlock(&card->lock);
    return status_ok;
}

static Status destroy_stream(Stream *stream)
{
    pthread_mutex_lock(&stream->card->lock);
    require(!stream->entries.first, "a stream was destroyed with work in it");
    list_remove(&stream->card->streams, &stream->link);
    pthread_mutex_unlock(&stream->card->lock);
    return give_up(stream->card, stream);
}

static Status finish(Stream *stream)
{
    rig.finishes++;
    stream = stream->target ? stream->target : stream;
    require(!stream->is_capturing, "the host waits for a stream that is being captured");
    pthread_mutex_lock(&stream->card->lock);
    while (stream->entries.first)
        pthread_cond_wait(&stream->card->changed, &stream->card->lock);
    pthread_mutex_unlock(&stream->card->lock);
    return status_ok;
}

static Status create_event(Context *card, bool is_timed, Event **event)
{
    *event = acquire(card, sizeof **event);
    (*event)->card = card;
    (*event)->is_timed = is_timed;
    return status_ok;
}

static Status destroy_event(Event *event)
{
    return give_up(event->card, event);
}

static Status record(Stream *stream, Event *event)
{
    return strikes(FAULT_EVENT) ? injected_fault : queue_entry(stream, (Entry){.event = event});
}

static Status wait_for_event(Stream *stream, Event *event)
{
    rig.waits++;
    return queue_entry(stream, (Entry){.event = event, .waits = true});
}

static Status poll_event(Event *event, bool *reached)
{
    pthread_mutex_lock(&event->card->lock);
    *reached = event->reached == event->recorded;
    pthread_mutex_unlock(&event->card->lock);
    return *reached && strikes(FAULT_EVENT) ? injected_fault : status_ok;
}

static Status elapsed(Event *from, Event *to, double *seconds)
{
    pthread_mutex_lock(&to->card->lock);
    require(from->is_timed && to->is_timed, "an event keeps no time");
    require(from->reached == from->recorded && to->reached == to->recorded, "an event is pending");
    *seconds = from->stream_id == to->stream_id
                   ? 1e-9 * (double)(to->bytes_copied - from->bytes_copied)
                   : to->time - from->time;
    pthread_mutex_unlock(&to->card->lock);
    return status_ok;
}

static Status transfer(Stream *stream, Fault fault, Tile from, Tile to)
{
    const Tile host = fault == FAULT_UPLOAD ? from : to;

    require(is_column_major(from) && is_column_major(to), "a copy is not column-major");
    if (strikes(fault))
        return injected_fault;
    rig.carried += tile_bytes(host);
    rig.unstaged += is_pinned(NULL, tile_address(host), tile_span(host));
    return queue_entry(stream, (Entry){.step = {move_bytes, .tiles = {from, to}},
                                       .host_tiles = fault == FAULT_UPLOAD ? 1 : 2});
}

static Status upload(Stream *stream, Tile host, Tile device)
{
    return transfer(stream, FAULT_UPLOAD, host, device);
}

static Status download(Stream *stream, Tile device, Tile host)
{
    return transfer(stream, FAULT_DOWNLOAD, device, host);
}

static bool pair(Context *card, Context *other)
{
    return card->index / 2 == other->index / 2;
}

static Status copy_from_peer(Stream *stream, Tile theirs, Tile ours)
{
    require(pair(stream->card, ((const Buffer *)theirs.memory)->card), "the cards are not peers");
    if (strikes(FAULT_UPLOAD))
        return injected_fault;
    return queue_entry(stream, (Entry){.step = {move_bytes, .tiles = {theirs, ours}}});
}

const Backend test_backend = {
    .count = count,
    .open = open_card,
    .close = close_card,
    .allocate = allocate,
    .release = release,
    .free_memory = free_memory,
    .allocate_pinned = allocate_pinned,
    .release_pinned = give_up,
    .is_pinned = is_pinned,
    .create_stream = create_stream,
    .destroy_stream = destroy_stream,
    .finish = finish,
    .create_event = create_event,
    .destroy_event = destroy_event,
    .record = record,
    .wait = wait_for_event,
    .poll = poll_event,
    .elapsed = elapsed,
    .upload = upload,
    .download = download,
    .pair = pair,
    .copy_from_peer = copy_from_peer,
    .interop = &test_interop,
    .routines = &test_routines,
};
