/* Buffers kept for another use, since a driver is slow to make and free them. For one thread. */
#ifndef TRIFLAME_BACKENDS_OPENCL_POOL_H
#define TRIFLAME_BACKENDS_OPENCL_POOL_H

#include "backends/opencl/status.h"

typedef struct Pool {
    cl_context context;
    bool needs_exact_fit; /* or else any idle buffer that is large enough will do */
    struct Idle *idle;
} Pool;

/* *is_new tells a buffer that has had no use, and may have no memory behind it yet. */
Status pool_take(Pool *pool, size_t bytes, void **buffer, bool *is_new);
Status pool_give_back(Pool *pool, cl_mem buffer);
Status pool_empty(Pool *pool);

#endif
