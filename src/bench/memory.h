/* The kinds of memory that operands can be in, and buffers that grow in them. */
#ifndef TRIFLAME_BENCH_MEMORY_H
#define TRIFLAME_BENCH_MEMORY_H

#include <unistd.h>

#include "base/scalar.h"
#include "base/status.h"

typedef struct Memory {
    const char *name;
    Status (*allocate)(size_t bytes, void **memory);
    Status (*release)(void *memory);
} Memory;

static const Status out_of_memory = {FLA_OUT_OF_MEMORY, "the matrices do not fit in memory"};

/* All zeros is an empty buffer. */
typedef struct Buffer {
    const Memory *memory;
    void *address;
    size_t bytes;
} Buffer;

static inline Status buffer_free(Buffer *buffer)
{
    const Status status = buffer->address ? buffer->memory->release(buffer->address) : status_ok;

    *buffer = (Buffer){0};
    return status;
}

/* Makes the buffer hold at least so many bytes. Growing loses its contents. */
static inline Status buffer_reserve(Buffer *buffer, const Memory *memory, size_t bytes)
{
    if (bytes <= buffer->bytes)
        return status_ok;

    void *address = NULL;
    Status status = buffer_free(buffer);

    if (is_ok(status))
        status = memory->allocate(bytes, &address);
    if (is_ok(status))
        *buffer = (Buffer){memory, address, bytes};
    return status;
}

static inline double host_bytes(void)
{
    return (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
}

static inline Status allocate_pageable(size_t bytes, void **memory)
{
    return posix_memalign(memory, 64, bytes) == 0 ? status_ok : out_of_memory;
}

static inline Status release_pageable(void *memory)
{
    free(memory);
    return status_ok;
}

static const Memory pageable_memory = {"pageable", allocate_pageable, release_pageable};

/* A device as a program uses it, with one stream. */
typedef struct Gpu {
    Status (*start)(void **stream, size_t *free_bytes); /* before any of the rest */
    Status (*stop)(void);
    const Memory *memory;

    /* The first two queue their work in the stream. A copy may be between any memories. */
    Status (*copy)(void *to, const void *from, size_t bytes);
    Status (*fill_with_nan)(void *memory, size_t bytes);
    Status (*wait)(void);

    Status (*pin)(void *memory, size_t bytes);
    Status (*unpin)(void *memory);
} Gpu;

/* Fills `to` with copies of the `period` bytes at `from`, which may be `to` itself. */
static inline Status gpu_repeat(const Gpu *gpu, void *to, const void *from, size_t period,
                                size_t bytes)
{
    Status status = to == from ? status_ok : gpu->copy(to, from, min_dim(period, bytes));

    for (size_t done = period; done < bytes && is_ok(status); done *= 2)
        status = gpu->copy((char *)to + done, to, min_dim(done, bytes - done));
    return status;
}

#endif
