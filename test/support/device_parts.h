/* What the files behind the test device's Backend share. */
#ifndef TRIFLAME_TEST_DEVICE_PARTS_H
#define TRIFLAME_TEST_DEVICE_PARTS_H

#include "support/device_streams.h"

/* The settings and the counts of all the cards. */
typedef struct Rig {
    atomic_long countdown[FAULT_KINDS];
    atomic_size_t limit, held, peak, carried, unstaged_bytes;
    atomic_uint delay;
    atomic_ulong leaks, overlaps, waits, unstaged, injected;
    _Atomic uintptr_t pinned_start, pinned_end;
    atomic_size_t reserved, reserved_peak, workspace_limit, free;
    atomic_ulong stream_ids, finishes;
    atomic_bool is_hollow, is_start_held;
} Rig;

extern Rig rig;

/* device_memory.c. A resource that a card still has when it closes counts as a leak. */
void *zeroed_for_rig(size_t bytes);
void *acquire_resource(Context *card, size_t bytes);
Status release_resource(Context *card, void *memory);
void free_buffer(Context *card, Buffer *buffer);
Status card_allocate(Context *card, size_t bytes, void **memory);
Status card_release(Context *card, void *memory);
Status card_free_memory(Context *card, size_t *bytes);
Status card_allocate_pinned(Context *card, size_t bytes, void **memory);
bool card_is_pinned(Context *card, const void *memory, size_t bytes);

/* device_streams.c. Each card has a thread, whose life is run_card. */
void *run_card(void *argument);
void move_bytes(const Step *step);
Status card_create_stream(Context *card, StreamUse use, Stream **stream);
Status card_destroy_stream(Stream *stream);
Status card_finish(Stream *stream);
Status card_create_event(Context *card, bool is_timed, Event **event);
Status card_destroy_event(Event *event);
Status card_record(Stream *stream, Event *event);
Status card_wait(Stream *stream, Event *event);
Status card_poll(Event *event, bool *reached);
Status card_elapsed(Event *from, Event *to, double *seconds);

#endif
