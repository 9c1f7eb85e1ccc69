/*
 * The private interface between the drop-in and the library. The two are always of one version, so
 * programs must not rely on it.
 */
#ifndef TRIFLAME_BASE_DROP_IN_H
#define TRIFLAME_BASE_DROP_IN_H

#include <stdatomic.h>

#include "base/fork.h"
#include "base/tile.h"

/* What a call may use. The drop-in tries these in turn. */
typedef enum Resources {
    ANY_RESOURCES,
    CORES_ONLY,
    CALLING_THREAD_ONLY, /* which needs no memory for blocks or tasks */
    RESOURCE_LEVELS
} Resources;

/*
 * A Fortran caller cannot be told of trouble with the machine. So a call that fails leaves its
 * output as it was, for another try, and its error becomes a warning.
 */
typedef struct DropInCall {
    Resources resources;
    Tile output;
    Band band; /* of the output, that the call may write */
} DropInCall;

/* The call that this thread is making for the drop-in, or NULL. */
extern _Thread_local const DropInCall *drop_in_call;

/* Sets it, and returns what it was. */
__attribute__((visibility("default"))) const DropInCall *
triflame_swap_drop_in_call(const DropInCall *call);

/*
 * Whether the drop-in may do a small problem by itself: no setting asks for blocks or devices,
 * there is nothing to wait for, and the floating-point mode is the default one.
 */
__attribute__((visibility("default"))) bool triflame_allows_loops(void);

/*
 * While this word is 0, that answer depends only on the mode, and the drop-in need not ask. Each
 * reason for another answer has a bit, but the threads that have an awaiter are counted.
 */
extern atomic_uint loop_obstacles;
__attribute__((visibility("default"))) const atomic_uint *triflame_loop_obstacles(void);

typedef enum Obstacle {
    ENVIRONMENT_OBSTACLE = 1, /* It is unread, or sets a block size, or names devices. */
    BLOCK_SIZE_OBSTACLE = 2,
    RESIDENT_OBSTACLE = 4,
    AWAITER_OBSTACLE = 8
} Obstacle;

static inline void mark_obstacle(Obstacle bit, bool is_present)
{
    if (is_present)
        loop_obstacles |= (unsigned)bit;
    else
        loop_obstacles &= ~(unsigned)bit;
}

/*
 * Lets this thread call the plain or the tuned routines of host memory, until it leaves. Returns
 * NULL, with no warning, if OpenBLAS cannot be loaded.
 */
__attribute__((visibility("default"))) const struct Routines *triflame_enter_routines(bool tuned);
__attribute__((visibility("default"))) void triflame_leave_routines(void);

/* The drop-in runs these too, because a fork that began before the library was loaded does not. */
__attribute__((visibility("default"))) const ForkHandlers *triflame_fork_handlers(void);

#endif
