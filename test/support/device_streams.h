/* The inside of the test device: its cards, buffers, streams and events. */
#ifndef TRIFLAME_TEST_DEVICE_STREAMS_H
#define TRIFLAME_TEST_DEVICE_STREAMS_H

#include <pthread.h>
#include <stdatomic.h>

#include "base/list.h"
#include "support/device_steps.h"

typedef struct Buffer {
    Link link; /* among its card's, unless it is workspace */
    Link link_among_all;
    Context *card;
    size_t size;
    _Alignas(16) char bytes[]; /* here, so that a handle plus an offset is in no other buffer */
} Buffer;

struct Event {
    Context *card;
    unsigned long recorded, reached;
    bool is_timed;
    double time;
    uint64_t stream_id;  /* where it was last recorded, */
    size_t bytes_copied; /* and that stream's count then */
};

typedef struct Entry {
    Link link;
    Step step;
    unsigned host_tiles; /* a bit for each tile that is on the host already */
    Event *event;        /* to reach, or to wait for */
    unsigned long mark;
    bool waits, owns_event;
    Stream *handle; /* that queued the step */
    unsigned long turn;
    Buffer *garbage;
} Entry;

struct Stream {
    Link link;
    Context *card;
    List entries;
    uint64_t id;
    StreamUse use;
    bool is_held;
    atomic_bool is_capturing;
    size_t bytes_copied;

    Stream *target; /* where a stream handle's entries go; NULL in any other stream */
    unsigned long steps_queued, steps_done;
};

struct Context {
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    int index;
    List streams, buffers;
    Stream default_stream;
    uint64_t seed;
    size_t held;
    unsigned kernels_queued;
    atomic_long resources;
    bool is_closing;
};

/* The last to be opened of each index, which is where the program's memory and streams are. */
extern Context *_Atomic open_cards[TEST_CARDS];

extern const Interop test_interop;
extern const Status injected_fault;

bool strikes(Fault fault);

/* cmocka's failures cannot cross threads, and a broken contract must stop the test somehow. */
void require(bool condition, const char *what);

/* The buffer whose handle plus some offset is this address, or NULL. */
Buffer *buffer_at(const void *address);

Status queue_entry(Stream *stream, Entry contents);

/* The most workspace that was reserved at once, since the last call. */
size_t take_reserved_peak(void);

#endif
