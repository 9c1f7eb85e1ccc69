#include "support/device.h"

#include <pthread.h>
#include <stdatomic.h>

#include "base/elements.h"
#include "supermatrix/list.h"
#include "support/device_steps.h"
#include "support/testing.h"

typedef struct Buffer {
    char *bytes;
    size_t size;
} Buffer;

struct Event {
    Context *card;
    unsigned long recorded, reached;
};

typedef struct Entry {
    Link link;
    Step step;
    unsigned host_tiles; /* a bit for each tile that is on the host already */
    Event *event;        /* to reach, or to wait for */
    unsigned long mark;
    bool waits;
    Buffer *garbage;
} Entry;

struct Stream {
    Link link;
    Context *card;
    List entries;
};

struct Context {
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    List streams;
    uint64_t seed;
    size_t held;
    unsigned kernels_queued;
    atomic_long resources;
    bool is_closing;
};

static struct {
    atomic_long countdown[FAULT_KINDS];
    atomic_size_t limit, held, peak;
    atomic_uint delay;
    atomic_ulong leaks, overlaps, waits, unstaged, injected;
    _Atomic uintptr_t pinned_start, pinned_end;
} rig;

static const Status injected = {FLA_DEVICE_FAILURE, "injected fault"};
static const Status full = {FLA_OUT_OF_MEMORY, "the test card is full"};

void test_device_reset(void)
{
    for (int k = 0; k < FAULT_KINDS; k++)
        rig.countdown[k] = 0;
    rig.limit = SIZE_MAX;
    rig.peak = 0;
    rig.delay = 0;
    rig.leaks = 0;
    rig.overlaps = 0;
    rig.waits = 0;
    rig.unstaged = 0;
    rig.injected = 0;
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

void test_device_delay(unsigned microseconds)
{
    rig.delay = microseconds;
}

void test_device_pin(const void *memory, size_t bytes)
{
    rig.pinned_start = (uintptr_t)memory;
    rig.pinned_end = (uintptr_t)memory + bytes;
}

TestDeviceCounts test_device_counts(void)
{
    return (TestDeviceCounts){rig.held,  rig.peak,     rig.leaks,   rig.overlaps,
                              rig.waits, rig.unstaged, rig.injected};
}

static bool strikes(Fault fault)
{
    const bool now = atomic_fetch_sub(&rig.countdown[fault], 1) == 1;

    rig.injected += now;
    return now;
}

/* cmocka's failures cannot cross threads, and a broken contract must stop the test somehow. */
static void require(bool condition, const char *what)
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
    return all_well;
}

static Buffer *new_buffer(Context *card, size_t size)
{
    Buffer *buffer = acquire(card, sizeof *buffer);

    *buffer = (Buffer){memset(acquire(card, size), 0xff, size), size};
    return buffer;
}

static void free_buffer(Context *card, Buffer *buffer)
{
    give_up(card, memset(buffer->bytes, 0xff, buffer->size));
    give_up(card, buffer);
}

static void perform(Context *card, Entry *entry)
{
    const unsigned delay = rig.delay;

    if (delay > 0)
        usleep((useconds_t)random_below(&card->seed, delay));
    for (unsigned k = 0; k < MAX_OPERANDS; k++) {
        Tile *tile = &entry->step.tiles[k];
        const Buffer *buffer = tile->memory;

        if (buffer && !(entry->host_tiles >> k & 1)) {
            require(tile->offset + tile_span(*tile) <= buffer->size, "a tile overruns its buffer");
            tile->memory = buffer->bytes;
        }
    }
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

        if (next && !(next->waits && next->event->reached < next->mark) &&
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
        if (entry->event && !entry->waits)
            entry->event->reached = entry->mark;
        if (entry->garbage)
            free_buffer(card, entry->garbage);
        give_up(card, OWNER(list_pop(&stream->entries), Entry, link));
        pthread_cond_broadcast(&card->changed);
    }
    pthread_mutex_unlock(&card->lock);
    return NULL;
}

static Status queue(Stream *stream, Entry contents)
{
    Context *card = stream->card;
    Entry *entry = acquire(card, sizeof *entry);

    *entry = contents;
    pthread_mutex_lock(&card->lock);
    if (entry->event)
        entry->mark = entry->waits ? entry->event->recorded : ++entry->event->recorded;
    if (entry->host_tiles)
        rig.overlaps += card->kernels_queued > 0;
    else if (entry->step.perform)
        card->kernels_queued++;
    list_append(&stream->entries, &entry->link);
    pthread_mutex_unlock(&card->lock);
    pthread_cond_broadcast(&card->changed);
    return all_well;
}

Status queue_kernel(Stream *stream, Step step)
{
    return strikes(FAULT_KERNEL) ? injected : queue(stream, (Entry){.step = step});
}

Status reserve_workspace(Stream *stream, size_t bytes, void **workspace)
{
    if (strikes(FAULT_WORKSPACE))
        return full;
    *workspace = new_buffer(stream->card, bytes);
    return all_well;
}

Status release_workspace(Stream *stream, void *workspace)
{
    return queue(stream, (Entry){.garbage = workspace});
}

static Status count(int *devices)
{
    *devices = TEST_CARDS;
    return all_well;
}

static Status open_card(int index, Context **context, DeviceFacts *facts)
{
    if (strikes(FAULT_OPEN))
        return injected;

    Context *card = *context = zeroed(sizeof *card);

    card->seed = (uint64_t)index;
    pthread_mutex_init(&card->lock, NULL);
    pthread_cond_init(&card->changed, NULL);
    is_rig_at_work = true;
    require(pthread_create(&card->thread, NULL, run_card, card) == 0, "no thread");
    is_rig_at_work = false;

    /* Parcels so small that ordinary test blocks need several. */
    *facts = (DeviceFacts){"test card", "none", (size_t)1 << 30, 400};
    return all_well;
}

static Status close_card(Context *card)
{
    pthread_mutex_lock(&card->lock);
    card->is_closing = true;
    pthread_cond_broadcast(&card->changed);
    pthread_mutex_unlock(&card->lock);
    pthread_join(card->thread, NULL);
    rig.leaks += (unsigned long)card->resources;
    free(card);
    return all_well;
}

static Status allocate(Context *card, size_t bytes, void **memory)
{
    if (strikes(FAULT_ALLOCATE) || card->held + bytes > rig.limit)
        return full;
    *memory = new_buffer(card, bytes);
    card->held += bytes;
    rig.held += bytes;
    for (size_t peak = rig.peak; peak < card->held;)
        atomic_compare_exchange_weak(&rig.peak, &peak, card->held);
    return all_well;
}

static Status release(Context *card, void *memory)
{
    card->held -= ((Buffer *)memory)->size;
    rig.held -= ((Buffer *)memory)->size;
    free_buffer(card, memory);
    return all_well;
}

static Status allocate_pinned(Context *card, size_t bytes, void **memory)
{
    if (strikes(FAULT_OPEN))
        return full;
    *memory = memset(acquire(card, bytes), 0xff, bytes);
    return all_well;
}

static bool is_pinned(Context *card, const void *memory, size_t bytes)
{
    (void)card;
    return (uintptr_t)memory >= rig.pinned_start && (uintptr_t)memory + bytes <= rig.pinned_end;
}

static Status create_stream(Context *card, bool for_routines, Stream **stream)
{
    (void)for_routines;
    if (strikes(FAULT_OPEN))
        return injected;
    *stream = acquire(card, sizeof **stream);
    (*stream)->card = card;
    pthread_mutex_lock(&card->lock);
    list_append(&card->streams, &(*stream)->link);
    pthread_mutex_unlock(&card->lock);
    return all_well;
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
    pthread_mutex_lock(&stream->card->lock);
    while (stream->entries.first)
        pthread_cond_wait(&stream->card->changed, &stream->card->lock);
    pthread_mutex_unlock(&stream->card->lock);
    return all_well;
}

static Status create_event(Context *card, Event **event)
{
    *event = acquire(card, sizeof **event);
    (*event)->card = card;
    return all_well;
}

static Status destroy_event(Event *event)
{
    return give_up(event->card, event);
}

static Status record(Stream *stream, Event *event)
{
    return strikes(FAULT_EVENT) ? injected : queue(stream, (Entry){.event = event});
}

static Status wait_for_event(Stream *stream, Event *event)
{
    rig.waits++;
    return queue(stream, (Entry){.event = event, .waits = true});
}

static Status poll_event(Event *event, bool *reached)
{
    pthread_mutex_lock(&event->card->lock);
    *reached = event->reached == event->recorded;
    pthread_mutex_unlock(&event->card->lock);
    return *reached && strikes(FAULT_EVENT) ? injected : all_well;
}

static void move_bytes(const Step *step)
{
    tile_copy(everything, step->tiles[0], step->tiles[1]);
}

static Status transfer(Stream *stream, Fault fault, Tile from, Tile to)
{
    const Tile host = fault == FAULT_UPLOAD ? from : to;

    require(is_column_major(from) && is_column_major(to), "a copy is not column-major");
    if (strikes(fault))
        return injected;
    rig.unstaged += is_pinned(NULL, tile_address(host), tile_span(host));
    return queue(stream, (Entry){.step = {move_bytes, .tiles = {from, to}},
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

const Backend test_backend = {
    .count = count,
    .open = open_card,
    .close = close_card,
    .allocate = allocate,
    .release = release,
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
    .upload = upload,
    .download = download,
    .routines = &test_routines,
};
