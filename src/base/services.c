/* Memory, signals, the clock and the version. */
#include "base/services.h"

#include <time.h>

#include "base/error.h"

enum {
    CACHE_LINE = 64
};

void *allocate_aligned(size_t bytes)
{
    void *memory = NULL;

    return posix_memalign(&memory, CACHE_LINE, bytes) == 0 ? memory : NULL;
}

static sigset_t broken_pipe(void)
{
    sigset_t signals;

    sigemptyset(&signals);
    sigaddset(&signals, SIGPIPE);
    return signals;
}

PipeGuard guard_writes(void)
{
    const sigset_t signals = broken_pipe();
    PipeGuard guard;

    pthread_sigmask(SIG_BLOCK, &signals, &guard.mask);
    sigpending(&guard.pending);
    return guard;
}

/* A signal that was pending before is the program's. */
void end_guard(const PipeGuard *guard, bool has_failed)
{
    const sigset_t signals = broken_pipe();

    if (has_failed && !sigismember(&guard->pending, SIGPIPE))
        sigtimedwait(&signals, NULL, &(struct timespec){0});
    restore_signals(&guard->mask);
}

void *FLA_malloc(size_t bytes)
{
    if (bytes == 0)
        return NULL;

    void *memory = allocate_aligned(bytes);

    if (!memory)
        report(FLA_OUT_OF_MEMORY, __func__, "cannot allocate %zu bytes", bytes);
    return memory;
}

void FLA_free(void *memory)
{
    free(memory);
}

double FLA_Clock(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

const char *FLA_Version(void)
{
    return TRIFLAME_VERSION;
}

void FLA_Print_message(const char *text, const char *file, int line)
{
    const PipeGuard guard = guard_writes();

    end_guard(&guard,
              fprintf(stderr, "%s (line %d): %s\n", file ? file : "", line, text ? text : "") < 0);
}

void FLA_Abort(void)
{
    abort();
}
