/* One call's work on device memory that belongs to the program, in the program's own queues. */
#ifndef TRIFLAME_SUPERMATRIX_EXEC_STREAM_CALL_H
#define TRIFLAME_SUPERMATRIX_EXEC_STREAM_CALL_H

#include "kernels/kernel.h"
#include "supermatrix/exec/stream_handles.h"

enum {
    CURRENT_DEVICE = -1 /* of the calling thread */
};

typedef struct StreamCall {
    const Backend *backend;
    int device;
    ThreadState saved; /* the caller's */
    void *queue;
    void *other_queues[MAX_OPERANDS]; /* those of the inputs, where they differ */
    unsigned other_count;
    StreamHandle *handle;
    unsigned unread_pivots;
} StreamCall;

/*
 * Starts work in the last of the queues, behind what is in the others. A visit that fails to begin
 * needs no end.
 */
Status stream_call_begin(StreamCall *stream_call, const Backend *backend, int device,
                         void *const queues[], unsigned count);

/* Queues the kernel, and a pivot that fails is seen later. One that the device lacks runs now. */
Status stream_call_run(StreamCall *stream_call, const Kernel *kernel, const Arguments *arguments,
                       const Tile tiles[]);

/* The first failed pivot, as run_on_cpu gives it. Waits for the queue if there are any to read. */
Status stream_call_read_pivots(StreamCall *stream_call);

/* Puts the other queues behind the work, and reads the pivots. */
Status stream_call_end(StreamCall *stream_call);

#endif
