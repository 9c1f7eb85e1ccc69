/* What the files that load OpenBLAS share. Other files use openblas.h. */
#ifndef TRIFLAME_BACKENDS_CPU_OPENBLAS_LOADING_H
#define TRIFLAME_BACKENDS_CPU_OPENBLAS_LOADING_H

#include <fenv.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>

/* How one build of OpenBLAS is told its thread count. What does not apply is NULL. */
typedef struct Threading {
    unsigned max_callers;
    void (*set_threads)(int threads); /* for all callers */
    int (*end_threads)(void);         /* until the count is set again */
    int (*get_team_size)(void);       /* OpenMP's, for the calling thread */
    void (*set_team_size)(int threads);
} Threading;

/* Call this once, when there is a buffer for one caller. It returns false if there is no memory. */
bool openblas_threads_start(Threading build);

/* What a thread that OpenBLAS starts would inherit, or what OpenBLAS may change in the caller. */
typedef struct InheritedState {
    sigset_t signals;
    femode_t mode;
    cpu_set_t affinity;
} InheritedState;

InheritedState prepare_for_threads(void);
void restore_thread_state(const InheritedState *before);

/*
 * Maps a buffer for the first caller if `besides` bytes would be left, unless there is a spare one.
 * The drop-in also leaves room for a buffer of the program's own OpenBLAS, which would hang
 * without.
 */
bool reserve_first_buffer(size_t besides);

/* Maps one for another thread, if the program is left as much room as all the buffers take. */
bool reserve_another_buffer(void);

/* Unmaps those that OpenBLAS has not taken. */
void release_buffers(void);

/* This replaces OpenBLAS's mmap, and hands over a spare buffer. */
void *map_buffer(void *address, size_t bytes, int protection, int flags, int file, off_t offset);

#endif
