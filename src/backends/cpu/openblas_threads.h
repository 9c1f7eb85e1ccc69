/* Between the loading of OpenBLAS and the care of its threads. Others use openblas.h. */
#ifndef TRIFLAME_BACKENDS_CPU_OPENBLAS_THREADS_H
#define TRIFLAME_BACKENDS_CPU_OPENBLAS_THREADS_H

#include <fenv.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>

/* How one build of OpenBLAS is told its thread count. What does not apply is NULL. */
typedef struct Threading {
    unsigned max_callers;
    void (*set_threads)(int threads); /* for all callers */
    int (*get_team_size)(void);       /* OpenMP's, for the calling thread */
    void (*set_team_size)(int threads);
} Threading;

/* Once, when there is a buffer for one caller. False if there is no memory. */
bool openblas_threads_start(Threading build);

/* What OpenBLAS would hand down to a thread that it starts, or change in the calling one. */
typedef struct ThreadState {
    sigset_t signals;
    femode_t mode;
    cpu_set_t affinity;
} ThreadState;

ThreadState prepare_for_threads(void);
void restore_thread_state(const ThreadState *before);

#endif
