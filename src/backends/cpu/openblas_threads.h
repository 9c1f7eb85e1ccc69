/* The interface between openblas.c and openblas_threads.c. Other files use openblas.h. */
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

#endif
