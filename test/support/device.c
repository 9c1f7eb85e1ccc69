/* The test device's cards, the copies to and from them, and its Backend. */
#include "support/device.h"

#include "support/device_parts.h"
#include "support/testing.h"

Context *_Atomic open_cards[TEST_CARDS];

static Status count(int *devices)
{
    while (rig.is_start_held)
        usleep(100);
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

    Context *card = *context = zeroed_for_rig(sizeof *card);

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
                           .contiguous_bytes = 256,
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

static bool pair(Context *card, Context *other)
{
    return card->index / 2 == other->index / 2;
}

static Status transfer(Stream *stream, Fault fault, Tile from, Tile to)
{
    const Tile host = fault == FAULT_UPLOAD ? from : to;

    require(is_column_major(from) && is_column_major(to), "a copy is not column-major");
    if (strikes(fault))
        return injected_fault;
    rig.carried += tile_bytes(host);
    if (card_is_pinned(NULL, tile_address(host), tile_span(host))) {
        rig.unstaged++;
        rig.unstaged_bytes += tile_bytes(host);
    }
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
    .allocate = card_allocate,
    .release = card_release,
    .free_memory = card_free_memory,
    .allocate_pinned = card_allocate_pinned,
    .release_pinned = release_resource,
    .is_pinned = card_is_pinned,
    .create_stream = card_create_stream,
    .destroy_stream = card_destroy_stream,
    .finish = card_finish,
    .create_event = card_create_event,
    .destroy_event = card_destroy_event,
    .record = card_record,
    .wait = card_wait,
    .poll = card_poll,
    .elapsed = card_elapsed,
    .upload = upload,
    .download = download,
    .pair = pair,
    .copy_from_peer = copy_from_peer,
    .interop = &test_interop,
    .routines = &test_routines,
};
