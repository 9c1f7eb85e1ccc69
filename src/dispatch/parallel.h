/* A loop whose iterations are shared among the cores. */
#ifndef TRIFLAME_DISPATCH_PARALLEL_H
#define TRIFLAME_DISPATCH_PARALLEL_H

enum {
    MAX_ITERATIONS = 32
};

typedef void LoopBody(const void *context, unsigned index, unsigned count);

/* Runs the body for each index, and waits. The caller runs any that cannot become a task. */
void parallel_for(LoopBody *body, const void *context, unsigned count);

#endif
