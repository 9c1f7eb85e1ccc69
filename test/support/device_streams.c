/* The test device's streams and events, and the thread that runs them in random order. */
#include "base/elements.h"
#include "support/device_parts.h"
#include "support/testing.h"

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

void *run_card(void *argument)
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
            release_resource(card, entry->event);
        if (entry->garbage)
            free_buffer(card, entry->garbage);
        release_resource(card, OWNER(list_pop(&stream->entries), Entry, link));
        pthread_cond_broadcast(&card->changed);
    }
    pthread_mutex_unlock(&card->lock);
    return NULL;
}

void move_bytes(const Step *step)
{
    tile_copy(everything, step->tiles[0], step->tiles[1]);
}

Status queue_entry(Stream *stream, Entry contents)
{
    Context *card = stream->card;
    Entry *entry = acquire_resource(card, sizeof *entry);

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

Status card_create_stream(Context *card, StreamUse use, Stream **stream)
{
    if (strikes(FAULT_OPEN))
        return injected_fault;
    *stream = acquire_resource(card, sizeof **stream);
    (*stream)->card = card;
    (*stream)->use = use;
    (*stream)->id = ++rig.stream_ids;
    pthread_mutex_lock(&card->lock);
    list_append(&card->streams, &(*stream)->link);
    pthread_mutex_unlock(&card->lock);
    return status_ok;
}

Status card_destroy_stream(Stream *stream)
{
    pthread_mutex_lock(&stream->card->lock);
    require(!stream->entries.first, "a stream was destroyed with work in it");
    list_remove(&stream->card->streams, &stream->link);
    pthread_mutex_unlock(&stream->card->lock);
    return release_resource(stream->card, stream);
}

Status card_finish(Stream *stream)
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

Status card_create_event(Context *card, bool is_timed, Event **event)
{
    *event = acquire_resource(card, sizeof **event);
    (*event)->card = card;
    (*event)->is_timed = is_timed;
    return status_ok;
}

Status card_destroy_event(Event *event)
{
    return release_resource(event->card, event);
}

Status card_record(Stream *stream, Event *event)
{
    return strikes(FAULT_EVENT) ? injected_fault : queue_entry(stream, (Entry){.event = event});
}

Status card_wait(Stream *stream, Event *event)
{
    rig.waits++;
    return queue_entry(stream, (Entry){.event = event, .waits = true});
}

Status card_poll(Event *event, bool *reached)
{
    pthread_mutex_lock(&event->card->lock);
    *reached = event->reached == event->recorded;
    pthread_mutex_unlock(&event->card->lock);
    return *reached && strikes(FAULT_EVENT) ? injected_fault : status_ok;
}

Status card_elapsed(Event *from, Event *to, double *seconds)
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
