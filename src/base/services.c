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

sigset_t block_signals(void)
{
    sigset_t all;
    sigset_t before;

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    return before;
}

void restore_signals(const sigset_t *before)
{
    pthread_sigmask(SIG_SETMASK, before, NULL);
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

void FLA_Abort(void)
{
    abort();
}
