/*
 * What a kind of device provides: memory, streams, events, copies and routines. It has no scheduler
 * and no cache. Every call for one device comes from one thread, which belongs to the runtime,
 * but for those of a Guest and those on its proxies.
 */
#ifndef TRIFLAME_BACKENDS_BACKEND_H
#define TRIFLAME_BACKENDS_BACKEND_H

#include <stdint.h>

#include "kernels/routines.h"

/* A module exports a Backend by this name. The number goes up whenever the table changes. */
#define BACKEND_SYMBOL      triflame_backend_5
#define BACKEND_SYMBOL_NAME "triflame_backend_5"

typedef struct Context Context; /* one opened device */
typedef struct Event Event;     /* a point in a stream */

/* The fastest first. */
typedef enum DeviceBuild {
    BUILD_CARD,
    BUILD_INTEGRATED, /* a GPU that shares the host's memory */
    BUILD_PROCESSOR
} DeviceBuild;

typedef enum Precision {
    SINGLE_PRECISION,
    DOUBLE_PRECISION,
    PRECISIONS
} Precision;

/* Integers, which only a program's own kernels take, count as single. */
static inline Precision precision_of(FLA_Datatype type)
{
    return type == FLA_DOUBLE || type == FLA_DOUBLE_COMPLEX ? DOUBLE_PRECISION : SINGLE_PRECISION;
}

typedef struct DeviceFacts {
    char name[256];
    char libraries[64];   /* with their versions */
    char bus_id[32];      /* on PCI, such as "0000:3b:00.0"; empty if it has none */
    size_t memory;        /* free when it was opened */
    size_t staging_bytes; /* the best size for one piece of a copy from pageable memory */
    DeviceBuild build;
    unsigned driver;          /* a number that the devices of one driver share */
    double rates[PRECISIONS]; /* peak flops a second, by its specification; 0 if it lacks one */
    bool waits_are_slow;      /* a stream that waits for another may wait for unrelated work too */
} DeviceFacts;

/* What a thread had before it entered a device. */
typedef struct ThreadState {
    void *context;
    int capture_mode;
} ThreadState;

/*
 * What it takes to work on the program's own memory, in the program's own queues: a queue is a
 * handle of the vendor's, and NULL the device's default. Any thread may call these.
 */
typedef struct Interop {
    /* The device that works on the array in that queue, or an error that names the argument. */
    Status (*locate)(Tile array, void *queue, int *device);

    /*
     * Of the calling thread. What follows these is for the current device. Between entering and
     * leaving, the thread does not disturb another's capture of a graph.
     */
    Status (*current_device)(int *device); /* missing if the vendor has no such thing */
    Status (*enter_device)(int device, ThreadState *saved);
    Status (*leave_device)(ThreadState saved);

    /*
     * The library's own queue, which is not ordered with any of the program's. Missing if the
     * default queue is that.
     */
    Status (*private_queue)(int device, void **queue);

    /* A handle may be reused, or mean another queue on each thread. The id does neither. */
    Status (*identify)(void *queue, uint64_t *id);

    /*
     * A stream for routines whose work goes in the queue, with pinned pivots and an event that go
     * when it does. A failure sets nothing. Destroying waits for its work, and may wait for the
     * device.
     */
    Status (*create_handle)(int device, void *queue, size_t pivot_count, Stream **handle,
                            int **pivots, Event **event);
    Status (*destroy_handle)(Stream *handle);
    Status (*bind)(Stream *handle, void *queue); /* in place of its queue, which may be gone */

    /* Holds up one queue until the other has done what is in it now. */
    Status (*order)(Stream *handle, void *earlier, void *later);

    void *(*queue_of)(Stream *stream); /* of any stream, not only a proxy */

    /* For tests: the most that the proxies have reserved since last asked. May be missing. */
    Status (*take_workspace_peak)(Stream *handle, size_t *bytes);
} Interop;

/* An open or a create that fails may still have set its output, which must then be closed. */
typedef struct Backend {
    Status (*count)(int *devices);

    /* Without opening it. Missing if every device is a card. They are numbered by their builds. */
    Status (*describe)(int index, DeviceFacts *facts);

    /* FLA_DEVICE_UNAVAILABLE means that the back end cannot use that model of card at all. */
    Status (*open)(int index, Context **context, DeviceFacts *facts);
    Status (*close)(Context *context);

    /* Memory is released only when no stream is using it. */
    Status (*allocate)(Context *context, size_t bytes, void **memory);
    Status (*release)(Context *context, void *memory);

    /* What `allocate` and the routines' workspace could take between them now. May be missing. */
    Status (*free_memory)(Context *context, size_t *bytes);

    /* Host memory that the device can copy at full speed, and that its routines can write. */
    Status (*allocate_pinned)(Context *context, size_t bytes, void **memory);
    Status (*release_pinned)(Context *context, void *memory);
    bool (*is_pinned)(Context *context, const void *memory, size_t bytes);

    Status (*create_stream)(Context *context, bool for_routines, Stream **stream);
    Status (*destroy_stream)(Stream *stream);
    Status (*finish)(Stream *stream); /* blocks until the stream is empty */

    Status (*create_event)(Context *context, bool is_timed, Event **event);
    Status (*destroy_event)(Event *event);
    Status (*record)(Stream *stream, Event *event);
    Status (*wait)(Stream *stream, Event *event); /* holds up the stream, not the host */
    Status (*poll)(Event *event, bool *reached);

    /* Between timed events that have been reached, in any streams. It may be negative. */
    Status (*elapsed)(Event *from, Event *to, double *seconds);

    /* Column-major tiles of one shape. The host's is pinned, unless the stream is a proxy. */
    Status (*upload)(Stream *stream, Tile host, Tile device);
    Status (*download)(Stream *stream, Tile device, Tile host);

    /*
     * Lets a device that has just been opened and an idle one copy from each other's memory, if the
     * hardware claims to allow it. Then the copy is of packed tiles, in a stream of the device that
     * receives. Both may be missing.
     */
    bool (*pair)(Context *context, Context *other);
    Status (*copy_from_peer)(Stream *stream, Tile theirs, Tile ours);

    const Interop *interop;
    const Routines *routines;
} Backend;

#endif
