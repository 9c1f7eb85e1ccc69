/* Idle threads spin for a while, OpenBLAS's for about 0.1 s, and would slow the next call. */
#include "bench/timing.h"

#include <glob.h>
#include <time.h>

static const double longest_wait = 0.5;

enum {
    IDLE_POLLS = 2 /* in a row, since a thread may sleep only briefly */
};

static bool is_running(const char *path)
{
    char line[128];
    FILE *file = fopen(path, "r");

    if (!file)
        return false;

    /* The line starts "id (name) state". */
    const char *name_end = fgets(line, sizeof line, file) ? strrchr(line, ')') : NULL;

    fclose(file);
    return name_end && strncmp(name_end, ") R", 3) == 0;
}

/* False if the system does not list the threads. */
static bool only_caller_runs(void)
{
    glob_t threads = {0};
    unsigned running = 0;

    glob("/proc/self/task/*/stat", GLOB_NOSORT, NULL, &threads);
    for (size_t k = 0; k < threads.gl_pathc; k++)
        running += is_running(threads.gl_pathv[k]);
    globfree(&threads);
    return running == 1;
}

void wait_for_idle_threads(void)
{
    const double deadline = FLA_Clock() + longest_wait;

    for (unsigned polls = 0; polls < IDLE_POLLS && FLA_Clock() < deadline;) {
        nanosleep(&(struct timespec){.tv_nsec = 500000}, NULL);
        polls = only_caller_runs() ? polls + 1 : 0;
    }
}
