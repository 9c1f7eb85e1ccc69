/* A pool of buffers. */
#include "backends/opencl/module.h"

/* CLBlast counts elements with an int. */
static const size_t largest_buffer = sizeof(float) * INT_MAX;

typedef struct Idle {
    cl_mem buffer;
    size_t bytes;
    struct Idle *next;
} Idle;

static cl_mem take_out(Idle **link)
{
    Idle *idle = *link;
    cl_mem buffer = idle->buffer;

    *link = idle->next;
    free(idle);
    return buffer;
}

static Idle **best_fit(Pool *pool, size_t bytes)
{
    Idle **best = NULL;

    for (Idle **link = &pool->idle; *link; link = &(*link)->next) {
        const size_t size = (*link)->bytes;

        if (size == bytes)
            return link;
        if (size > bytes && !pool->needs_exact_fit && (!best || size < (*best)->bytes))
            best = link;
    }
    return best;
}

static Status free_idle(Pool *pool, size_t bytes)
{
    Status status = status_ok;

    for (size_t freed = 0; pool->idle && freed < bytes;) {
        freed += pool->idle->bytes;
        status = first_error(status, from_opencl(clReleaseMemObject(take_out(&pool->idle))));
    }
    return status;
}

/* A new buffer takes the place of idle ones, so the pool grows only with what is in use. */
Status pool_take(Pool *pool, size_t bytes, void **buffer, bool *is_new)
{
    Idle **fit = best_fit(pool, bytes);
    cl_int code = CL_SUCCESS;

    *is_new = !fit;
    if (fit) {
        *buffer = take_out(fit);
        return status_ok;
    }
    if (bytes > largest_buffer)
        return (Status){FLA_OUT_OF_MEMORY, "CLBlast cannot index so large a buffer"};

    const Status status = free_idle(pool, bytes);

    if (!is_ok(status))
        return status;
    *buffer = clCreateBuffer(pool->context, CL_MEM_READ_WRITE, bytes, NULL, &code);
    return from_opencl(code);
}

Status pool_give_back(Pool *pool, cl_mem buffer)
{
    size_t bytes = 0;
    const Status status =
        from_opencl(clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof bytes, &bytes, NULL));
    Idle *idle = is_ok(status) ? malloc(sizeof *idle) : NULL;

    if (!idle)
        return first_error(status, from_opencl(clReleaseMemObject(buffer)));
    *idle = (Idle){buffer, bytes, pool->idle};
    pool->idle = idle;
    return status_ok;
}

Status pool_empty(Pool *pool)
{
    return free_idle(pool, SIZE_MAX);
}
