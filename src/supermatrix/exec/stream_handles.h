/*
 * A stream handle is a Stream that stands for one of the program's queues. It is slow to make, and
 * holds the vendor's workspace. So it stays with its queue from call to call. It moves to another
 * queue only after its last work.
 */
#ifndef TRIFLAME_SUPERMATRIX_EXEC_STREAM_HANDLES_H
#define TRIFLAME_SUPERMATRIX_EXEC_STREAM_HANDLES_H

#include "backends/backend.h"

enum {
    /*
     * A queue may be destroyed unseen, so a handle can move only if each call records an event. The
     * first few on a device never move, which spares most programs that cost.
     */
    FIXED_HANDLES = 4,
    MOST_HANDLES = 16, /* on a device, unless more threads than that are in calls at once */
    HANDLE_PIVOTS = 16
};

typedef struct StreamHandle {
    Stream *stream;
    int *pivots;                     /* HANDLE_PIVOTS of them, pinned */
    dim_t first_rows[HANDLE_PIVOTS]; /* that they count from */

    const Backend *backend;
    int device;
    bool is_bound, is_fixed, is_borrowed;
    bool is_for_captures;
    uint64_t queue_id;
    Event *last_work;
    struct StreamHandle *next;
} StreamHandle;

/* The device must be current. Until it returns the handle, the caller has it to itself. */
Status borrow_stream_handle(const Backend *backend, int device, void *queue,
                            StreamHandle **borrowed);

/*
 * The same for a queue whose work goes into a graph. Such a handle serves only captures. It has no
 * work of its own to wait for, and no workspace that a graph shares with calls that run at once.
 */
Status borrow_capture_handle(const Backend *backend, int device, void *queue,
                             StreamHandle **borrowed);

Status return_stream_handle(StreamHandle *handle);

/* Destroys those that are not borrowed, once their work is done. */
Status destroy_stream_handles(void);

/* In the child of a fork, which cannot use the parent's. */
void forget_stream_handles(void);

#endif
