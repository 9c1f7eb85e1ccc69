/*
 * Devices that take an H100's times, or a multiple of them, on a clock of their own, for
 * simulate_devices.c. Each runs one kernel at a time, and has a link in and a link out. The clock
 * moves only when the runtime has nothing left to do, so the speed and load of the real machine
 * hardly show.
 *
 * A card keeps SAMPLES by SAMPLES evenly spaced numbers of each block, and its kernels work on
 * those. So the runtime sees the true sizes, and still has a result to get right. The pattern that
 * tests a link is kept whole, and its copies take their time on a second clock in each stream.
 */
#ifndef TRIFLAME_TEST_MODEL_CARDS_H
#define TRIFLAME_TEST_MODEL_CARDS_H

#include "backends/cpu/cpu.h"
#include "supermatrix/device/device.h"
#include "supermatrix/device/devices.h"

enum {
    MODEL_CARDS = 8,
    SAMPLES = 2,
    STAGING_BYTES = 2 << 20,
    MOST_EVENTS = MODEL_CARDS * (2 + KERNEL_STREAMS) * STREAM_SLOTS
};

static const double link_bytes_per_second = 54e9;
static const double host_latency = 10e-6; /* the clock's shortest step */

/* Of the gemm rate. These two are assumed, not measured. */
static const double trsm_share = 0.5; /* and trmm's */
static const double trinv_share = 0.1;

struct Context {
    double kernels_end, in_end, out_end; /* when each is free again */
    double work;                         /* seconds of kernels */
    double speed;                        /* as a share of the gemm rate */
};

struct Stream {
    Context *card;
    double end, pattern_clock;
};

struct Event {
    double time;
    bool is_timed; /* by the second clock */
};

typedef struct Samples {
    Context *card;
    double numbers[SAMPLES * SAMPLES];
    char pattern[];
} Samples;

typedef struct Model {
    dim_t block;
    double gemm_rate;
    bool has_peers, is_running;
    bool hides_speeds; /* every card claims the full rate */
    int card_count;
    double now;
    Context cards[MODEL_CARDS];
    double pending[MOST_EVENTS]; /* the times of the events that are yet to be reached */
    size_t pending_count;
    uint64_t reached;
} Model;

static Model model;
static pthread_mutex_t model_lock = PTHREAD_MUTEX_INITIALIZER;

/* Queues for two parts of the cards, or for one given twice, and ends when both have served it. */
static void occupy(Stream *stream, double *first, double *second, double seconds)
{
    pthread_mutex_lock(&model_lock);

    const double start = fmax(model.now, stream->end);

    *first = fmax(*first, start) + seconds;
    if (second != first)
        *second = fmax(*second, start) + seconds;
    stream->end = fmax(*first, *second);
    pthread_mutex_unlock(&model_lock);
}

static void compute(Stream *stream, double cubes, double share)
{
    Context *card = stream->card;
    const double seconds =
        cubes * pow((double)model.block, 3) / (share * card->speed * model.gemm_rate);

    card->work += seconds;
    occupy(stream, &card->kernels_end, &card->kernels_end, seconds);
}

static Tile samples_of(Tile device)
{
    const Tile stored =
        tile_packed(FLA_DOUBLE, SAMPLES, SAMPLES, ((Samples *)device.memory)->numbers);

    return is_column_major(device) ? stored : tile_transposed(stored);
}

static Status model_gemm(Stream *stream, Scalar alpha, Tile A, Tile B, Scalar beta, Tile C)
{
    compute(stream, 2, 1);
    return plain_routines.gemm(NULL, alpha, samples_of(A), samples_of(B), beta, samples_of(C));
}

static Status model_trsm(Stream *stream, FLA_Side side, Scalar alpha, Triangle A, Tile B)
{
    compute(stream, 1, trsm_share);
    A.tile = samples_of(A.tile);
    return plain_routines.trsm(NULL, side, alpha, A, samples_of(B));
}

static Status model_trsv(Stream *stream, Triangle A, Tile x)
{
    return model_trsm(stream, FLA_LEFT, one, A, x);
}

static Status model_trmm(Stream *stream, FLA_Side side, Scalar alpha, Triangle A, Tile B)
{
    compute(stream, 1, trsm_share);
    A.tile = samples_of(A.tile);
    return plain_routines.trmm(NULL, side, alpha, A, samples_of(B));
}

static Status model_trmv(Stream *stream, Triangle A, Tile x)
{
    return model_trmm(stream, FLA_LEFT, one, A, x);
}

static Status model_trinv(Stream *stream, Triangle A, int *pivot)
{
    compute(stream, 1.0 / 3, trinv_share);
    A.tile = samples_of(A.tile);
    return plain_routines.trinv(NULL, A, pivot);
}

/* The device's tile may be any part of its block. */
static void exchange_samples(Tile host, Tile device, bool is_upward)
{
    const dim_t top = device.offset / sizeof(double) % model.block;
    const dim_t left = device.offset / sizeof(double) / model.block;

    for (dim_t k = 0; k < (dim_t)SAMPLES * SAMPLES; k++) {
        const dim_t i = k % SAMPLES * model.block / SAMPLES;
        const dim_t j = k / SAMPLES * model.block / SAMPLES;
        double *kept = &((Samples *)device.memory)->numbers[k];

        if (i < top || i >= top + host.m || j < left || j >= left + host.n)
            continue;

        double *home = tile_address(tile_part(host, i - top, j - left, 1, 1));

        *(is_upward ? kept : home) = is_upward ? *home : *kept;
    }
}

static Status travel(Stream *stream, double *from, double *to, Tile tile)
{
    occupy(stream, from, to, (double)tile_bytes(tile) / link_bytes_per_second);
    return status_ok;
}

static bool is_pattern(Tile tile)
{
    return tile.type == FLA_INT;
}

static void *pattern_in(Tile device)
{
    return ((Samples *)device.memory)->pattern;
}

static Status copy_pattern(Stream *stream, const void *from, void *to, size_t bytes)
{
    memcpy(to, from, bytes);
    stream->pattern_clock += (double)bytes / link_bytes_per_second;
    return status_ok;
}

static Status model_upload(Stream *stream, Tile host, Tile device)
{
    if (is_pattern(host))
        return copy_pattern(stream, host.memory, pattern_in(device), tile_bytes(host));
    exchange_samples(host, device, true);
    return travel(stream, &stream->card->in_end, &stream->card->in_end, host);
}

static Status model_download(Stream *stream, Tile device, Tile host)
{
    if (is_pattern(host))
        return copy_pattern(stream, pattern_in(device), host.memory, tile_bytes(host));
    exchange_samples(host, device, false);
    return travel(stream, &stream->card->out_end, &stream->card->out_end, host);
}

static Status model_copy_from_peer(Stream *stream, Tile theirs, Tile ours)
{
    const Samples *source = theirs.memory;

    if (is_pattern(ours))
        return copy_pattern(stream, pattern_in(theirs), pattern_in(ours), tile_bytes(ours));
    memcpy(((Samples *)ours.memory)->numbers, source->numbers, sizeof source->numbers);
    return travel(stream, &source->card->out_end, &stream->card->in_end, ours);
}

static bool model_pair(Context *card, Context *other)
{
    return model.has_peers && card != other;
}

static void reach_events(void)
{
    for (size_t k = model.pending_count; k-- > 0;) {
        if (model.pending[k] <= model.now) {
            model.pending[k] = model.pending[--model.pending_count];
            model.reached++;
        }
    }
}

static Status model_record(Stream *stream, Event *event)
{
    if (event->is_timed) {
        event->time = stream->pattern_clock;
        return status_ok;
    }
    pthread_mutex_lock(&model_lock);
    event->time = model.pending[model.pending_count++] = stream->end;
    reach_events();
    pthread_mutex_unlock(&model_lock);
    return status_ok;
}

static Status model_wait(Stream *stream, Event *event)
{
    stream->end = fmax(stream->end, event->time);
    return status_ok;
}

/* Only a pattern is waited for, and that is copied at once. */
static Status model_finish(Stream *stream)
{
    (void)stream;
    return status_ok;
}

static Status model_elapsed(Event *from, Event *to, double *seconds)
{
    *seconds = to->time - from->time;
    return status_ok;
}

static bool is_unpacking(const TransferQueue *queue)
{
    size_t chunks = stream_load(&queue->stream);

    FOR_EACH_LINK (link, queue->free)
        chunks++;
    return chunks < CHUNKS;
}

/* Whether every device's thread has seen all that has happened, and has done what followed. */
static bool runtime_is_at_rest(void)
{
    uint64_t collected = 0;

    for (unsigned number = 0; started_device(number); number++) {
        const Device *device = started_device(number);

        if (!device->is_waiting || device->is_signalled || is_unpacking(&device->downloads))
            return false;
        collected += device->uploads.stream.collected + device->downloads.stream.collected;
        for (size_t k = 0; k < KERNEL_STREAMS; k++)
            collected += device->streams[k].collected;
    }
    return collected == model.reached;
}

static void advance_clock(void)
{
    lock_scheduler();
    pthread_mutex_lock(&model_lock);
    if (model.is_running && model.pending_count > 0 && runtime_is_at_rest()) {
        double next = INFINITY;

        for (size_t k = 0; k < model.pending_count; k++)
            next = fmin(next, model.pending[k]);
        model.now = fmax(next, model.now + host_latency);
        reach_events();
    }
    pthread_mutex_unlock(&model_lock);
    unlock_scheduler();
}

static Status model_poll(Event *event, bool *reached)
{
    advance_clock();
    pthread_mutex_lock(&model_lock);
    *reached = event->time <= model.now;
    pthread_mutex_unlock(&model_lock);
    return status_ok;
}

static Status allocated(const void *memory)
{
    return memory ? status_ok : (Status){FLA_OUT_OF_MEMORY, "no memory for the model"};
}

static Status model_count(int *cards)
{
    *cards = model.card_count;
    return status_ok;
}

static Status model_open(int index, Context **card, DeviceFacts *facts)
{
    const double rate = model.gemm_rate * (model.hides_speeds ? 1 : model.cards[index].speed);

    *card = &model.cards[index];
    *facts = (DeviceFacts){"model", "none", .memory = (size_t)80e9, .staging_bytes = STAGING_BYTES,
                           .rates = {rate, rate}};
    return status_ok;
}

static Status model_close(Context *card)
{
    (void)card;
    return status_ok;
}

static Status model_allocate(Context *card, size_t bytes, void **memory)
{
    Samples *samples = *memory = malloc(sizeof *samples + (bytes <= STAGING_BYTES ? bytes : 0));

    if (samples)
        *samples = (Samples){card, {NAN}};
    return allocated(samples);
}

static Status model_allocate_pinned(Context *card, size_t bytes, void **memory)
{
    (void)card;
    return allocated(*memory = calloc(1, bytes));
}

static Status model_release(Context *card, void *memory)
{
    (void)card;
    free(memory);
    return status_ok;
}

static bool model_is_pinned(Context *card, const void *memory, size_t bytes)
{
    return card && memory && bytes > 0;
}

static Status model_create_stream(Context *card, StreamUse use, Stream **stream)
{
    (void)use;
    *stream = malloc(sizeof **stream);
    if (*stream)
        **stream = (Stream){.card = card};
    return allocated(*stream);
}

static Status model_destroy_stream(Stream *stream)
{
    return model_release(NULL, stream);
}

static Status model_create_event(Context *card, bool is_timed, Event **event)
{
    (void)card;
    *event = malloc(sizeof **event);
    if (*event)
        **event = (Event){.is_timed = is_timed};
    return allocated(*event);
}

static Status model_destroy_event(Event *event)
{
    return model_release(NULL, event);
}

/* Only what an inverse of whole, column-major blocks calls when it is not traced. */
static const Backend model_backend = {
    .count = model_count,
    .open = model_open,
    .close = model_close,
    .allocate = model_allocate,
    .release = model_release,
    .allocate_pinned = model_allocate_pinned,
    .release_pinned = model_release,
    .is_pinned = model_is_pinned,
    .create_stream = model_create_stream,
    .destroy_stream = model_destroy_stream,
    .finish = model_finish,
    .create_event = model_create_event,
    .destroy_event = model_destroy_event,
    .record = model_record,
    .wait = model_wait,
    .poll = model_poll,
    .elapsed = model_elapsed,
    .upload = model_upload,
    .download = model_download,
    .pair = model_pair,
    .copy_from_peer = model_copy_from_peer,
    .routines = &(const Routines){.gemm = model_gemm,
                                  .gemv = model_gemm,
                                  .trsm = model_trsm,
                                  .trsv = model_trsv,
                                  .trmm = model_trmm,
                                  .trmv = model_trmv,
                                  .trinv = model_trinv},
};

#endif
