/* A loop whose passes are shared among the cores. */
#ifndef TRIFLAME_DISPATCH_PARALLEL_H
#define TRIFLAME_DISPATCH_PARALLEL_H

enum {
    MOST_PASSES = 32
};

typedef void Pass(const void *context, unsigned number, unsigned count);

/* Runs each pass once, and waits. It cannot fail: the caller runs any that cannot become a task. */
void run_passes(Pass *pass, const void *context, unsigned count);

#endif
