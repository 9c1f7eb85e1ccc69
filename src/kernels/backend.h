/*
 * What a kind of device provides: memory, streams, events, copies and routines. It has no scheduler
 * and no cache. Every call for one device comes from one thread, which belongs to the runtime.
 */
#ifndef TRIFLAME_KERNELS_BACKEND_H
#define TRIFLAME_KERNELS_BACKEND_H

#include "kernels/routines.h"

/* A module exports a Backend by this name. The number goes up whenever the table changes. */
#define BACKEND_SYMBOL      triflame_backend_1
#define BACKEND_SYMBOL_NAME "triflame_backend_1"

typedef struct Context Context; /* one opened device */
typedef struct Event Event;     /* a point in a stream */

typedef struct DeviceFacts {
    char name[256];
    char libraries[64];   /* with their versions */
    size_t memory;        /* free when it was opened */
    size_t staging_bytes; /* the best size for one piece of a copy from pageable memory */
} DeviceFacts;

/* An open or a create that fails may still have set its output, which must then be closed. */
typedef struct Backend {
    Status (*count)(int *devices);
    Status (*open)(int index, Context **context, DeviceFacts *facts);
    Status (*close)(Context *context);

    /* Memory is released only when no stream is using it. */
    Status (*allocate)(Context *context, size_t bytes, void **memory);
    Status (*release)(Context *context, void *memory);

    /* Host memory that the device can copy at full speed, and that its routines can write. */
    Status (*allocate_pinned)(Context *context, size_t bytes, void **memory);
    Status (*release_pinned)(Context *context, void *memory);
    bool (*is_pinned)(Context *context, const void *memory, size_t bytes);

    Status (*create_stream)(Context *context, bool for_routines, Stream **stream);
    Status (*destroy_stream)(Stream *stream);
    Status (*finish)(Stream *stream); /* blocks until the stream is empty */

    Status (*create_event)(Context *context, Event **event);
    Status (*destroy_event)(Event *event);
    Status (*record)(Stream *stream, Event *event);
    Status (*wait)(Stream *stream, Event *event); /* holds up the stream, not the host */
    Status (*poll)(Event *event, bool *reached);

    /* Column-major tiles of one shape; the host's is pinned. */
    Status (*upload)(Stream *stream, Tile host, Tile device);
    Status (*download)(Stream *stream, Tile device, Tile host);

    /*
     * The default stream of the calling thread's current device, for work on the program's own
     * memory, and a pinned int for pivots. Any thread may ask; it has both to itself until it
     * returns them. NULL if the back end has no such stream.
     */
    Status (*borrow_stream)(Stream **stream, int **pivot);
    void (*return_stream)(Stream *stream);

    const Routines *routines;
} Backend;

#endif
