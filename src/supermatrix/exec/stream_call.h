/* One call's work on device memory that belongs to the program, in the program's own queues. */
#ifndef TRIFLAME_SUPERMATRIX_EXEC_STREAM_CALL_H
#define TRIFLAME_SUPERMATRIX_EXEC_STREAM_CALL_H

#include "supermatrix/exec/stream_handles.h"
#include "supermatrix/graph/kernel_call.h"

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
    bool is_captured; /* its work goes into the program's graph, so it cannot be waited for */
} StreamCall;

typedef enum Waiting {
    NEED_NOT_WAIT,
    MUST_WAIT /* for its stream, so it is refused in a capture */
} Waiting;

/*
 * Starts work in the last of the queues, behind what is in the others. A call that fails to begin
 * needs no end.
 */
Status stream_call_begin(StreamCall *call, const Backend *backend, int device, void *const queues[],
                         unsigned count, Waiting waiting);

/* An error if a call that has begun cannot do that. */
Status check_waiting(const StreamCall *call, Waiting waiting);

/* Puts the other queues behind the work. */
Status stream_call_end(StreamCall *call);

/* These two wait for the queue. The host's tile has no gaps, and is then idle whatever failed. */
Status copy_and_wait(const StreamCall *stream_call, bool is_upward, Tile host, Tile device);

/* Runs a kernel that the device lacks on the CPU, on copies. A failed pivot comes back at once. */
Status run_on_copies(const StreamCall *stream_call, const KernelCall *call, const Tile tiles[]);

#endif
