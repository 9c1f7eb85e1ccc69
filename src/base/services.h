/* Memory for numbers, and signals. */
#ifndef TRIFLAME_BASE_SERVICES_H
#define TRIFLAME_BASE_SERVICES_H

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>

/* Aligned for vector loads, and accepted by free. NULL on failure, with nothing reported. */
void *allocate_aligned(size_t bytes);

/* Around anything that may start threads, which inherit the mask: signals are the program's. */
static inline sigset_t block_signals(void)
{
    sigset_t all;
    sigset_t before;

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    return before;
}

static inline void restore_signals(const sigset_t *before)
{
    pthread_sigmask(SIG_SETMASK, before, NULL);
}

typedef struct PipeGuard {
    sigset_t mask, pending;
} PipeGuard;

/* Around writes: one to a pipe with no reader raises SIGPIPE, which would end the program. */
PipeGuard guard_writes(void);
void end_guard(const PipeGuard *guard, bool has_failed);

#endif
