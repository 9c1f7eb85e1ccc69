/*
 * A back end provides the memory, streams, events, copies and routines of one kind of device. It
 * has no scheduler and no cache. One thread of the runtime makes all the calls for a device. The
 * exceptions are the calls of Interop, and those on its stream handles.
 */
#ifndef TRIFLAME_BACKENDS_BACKEND_H
#define TRIFLAME_BACKENDS_BACKEND_H

#include <stdint.h>

#include "kernels/routines.h"

/* A module exports a Backend by this name. The number goes up whenever the table changes. */
#define BACKEND_SYMBOL      triflame_backend_8
#define BACKEND_SYMBOL_NAME "triflame_backend_8"

typedef struct Context Context; /* one opened device */
typedef struct Event Event;     /* a point in a stream */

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
    char libraries[64];      /* with their versions */
    char bus_id[32];         /* on PCI, such as "0000:3b:00.0"; empty if it has none */
    size_t memory;           /* free when it was opened */
    size_t staging_bytes;    /* the best size for one piece of a copy from pageable memory */
    size_t contiguous_bytes; /* a column in pinned memory that is shorter crosses the link slowly */
    FLA_Device_type type;
    unsigned driver;          /* a number that the devices of one driver share */
    double rates[PRECISIONS]; /* peak flops a second, by its specification; 0 if it lacks one */
    bool waits_are_slow;      /* a stream that waits for another may wait for unrelated work too */
} DeviceFacts;

enum {
    ANY_DEVICE = -1
};

typedef enum StreamUse {
    FOR_COPIES,
    FOR_ROUTINES,
    FOR_URGENT_ROUTINES /* which go ahead of the others', if the device has priorities */
} StreamUse;

/* What a thread had before it entered a device. */
typedef struct ThreadState {
    void *context;
    int capture_mode;
} ThreadState;

/*
 * These functions work on the program's own memory, in the program's own queues. A queue is the
 * vendor's handle, and NULL means the device's default queue. Any thread may call them.
 */
typedef struct Interop {
    /*
     * Finds the device that works on the array in that queue. If several could, it keeps *device,
     * unless that is ANY_DEVICE. An error names the bad argument.
     */
    Status (*locate)(Tile array, void *queue, int *device);

    /*
     * These get and set the calling thread's current device, on which the later functions act.
     * Between entering and leaving, the thread does not disturb another's graph capture.
     */
    Status (*current_device)(int *device); /* NULL if the vendor has no such notion */
    Status (*enter_device)(int device, ThreadState *saved);
    Status (*leave_device)(ThreadState saved);

    /*
     * Gives a queue of the library's own, which is not ordered with any of the program's. The
     * function is NULL if the default queue serves that purpose.
     */
    Status (*private_queue)(int device, void **queue);

    /*
     * Whether the queue's work goes into a graph, to run later. It is NULL if the vendor has no
     * graphs. Nothing may identify such a queue, wait for it, or record a lasting event in it.
     */
    Status (*is_capturing)(void *queue, bool *answer);

    /*
     * A queue's address may be reused, or mean another queue on each thread. Its id does neither.
     */
    Status (*identify)(void *queue, uint64_t *id);

    /*
     * A stream handle is a Stream whose routines run in the program's queue. It owns the pinned
     * pivots and the event that come with it. A failure sets no output. Destroying a handle waits
     * for its work, and may wait for the whole device.
     */
    Status (*create_handle)(int device, void *queue, size_t pivot_count, Stream **handle,
                            int **pivots, Event **event);
    Status (*destroy_handle)(Stream *handle);
    Status (*bind)(Stream *handle, void *queue); /* The old queue may no longer exist. */

    /* Makes the later queue wait for all that is now in the earlier one. */
    Status (*order)(Stream *handle, void *earlier, void *later);

    /* Sets so many statuses in device memory to FLA_SUCCESS. NULL without batch routines. */
    Status (*clear_statuses)(Stream *handle, FLA_Error *statuses, dim_t count);

    void *(*queue_of)(Stream *stream); /* This also takes a stream of the runtime. */

    /* For tests: the peak workspace of the stream handles since the last call. It may be NULL. */
    Status (*take_workspace_peak)(Stream *handle, size_t *bytes);
} Interop;

/* An open or a create that fails may still have set its output, which must then be closed. */
typedef struct Backend {
    Status (*count)(int *devices);

    /*
     * Describes a device without opening it. It may be NULL if every device is a discrete GPU.
     * Devices are numbered in the order of their types.
     */
    Status (*describe)(int index, DeviceFacts *facts);

    /* FLA_DEVICE_UNAVAILABLE means that the back end cannot use that model of card at all. */
    Status (*open)(int index, Context **context, DeviceFacts *facts);
    Status (*close)(Context *context);

    /* Memory is released only when no stream is using it. */
    Status (*allocate)(Context *context, size_t bytes, void **memory);
    Status (*release)(Context *context, void *memory);

    /* The bytes that are left for `allocate` and the routines' workspace. It may be NULL. */
    Status (*free_memory)(Context *context, size_t *bytes);

    /* Host memory that the device can copy at full speed, and that its routines can write. */
    Status (*allocate_pinned)(Context *context, size_t bytes, void **memory);
    Status (*release_pinned)(Context *context, void *memory);
    bool (*is_pinned)(Context *context, const void *memory, size_t bytes); /* NULL if unknown */

    Status (*create_stream)(Context *context, StreamUse use, Stream **stream);
    Status (*destroy_stream)(Stream *stream);
    Status (*finish)(Stream *stream); /* blocks until the stream is empty */

    Status (*create_event)(Context *context, bool is_timed, Event **event);
    Status (*destroy_event)(Event *event);
    Status (*record)(Stream *stream, Event *event);
    Status (*wait)(Stream *stream, Event *event); /* holds up the stream, not the host */
    Status (*poll)(Event *event, bool *reached);

    /*
     * The time between two timed events that have been reached, in any streams. It may be negative.
     */
    Status (*elapsed)(Event *from, Event *to, double *seconds);

    /*
     * Both tiles are column-major and of one shape. The host's must be pinned, unless the stream is
     * a stream handle.
     */
    Status (*upload)(Stream *stream, Tile host, Tile device);
    Status (*download)(Stream *stream, Tile device, Tile host);

    /*
     * `pair` enables peer access between a newly opened device and an idle one, if the hardware
     * reports it. `copy_from_peer` then copies a column-major tile, in a stream of the receiving
     * device. Both may be NULL.
     */
    bool (*pair)(Context *context, Context *other);
    Status (*copy_from_peer)(Stream *stream, Tile theirs, Tile ours);

    const Interop *interop;
    const Routines *routines;
} Backend;

#endif
