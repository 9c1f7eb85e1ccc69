/*
 * Fetches the members that are packed next, a few cache lines at each step of the work on those
 * before them. Memory and arithmetic would otherwise take turns.
 */
#ifndef TRIFLAME_BACKENDS_CPU_SIMD_PREFETCH_H
#define TRIFLAME_BACKENDS_CPU_SIMD_PREFETCH_H

#include "backends/cpu/vectorized.h"
#include "base/tile.h"

enum {
    LINE_BYTES = 64,
    PAGE_BYTES = 4096,
    PAGE_LEAD = 8 * PAGE_BYTES, /* a page is touched so early, since its translation takes long */
    PRODUCTS_IN_STEP = 128      /* a step is about the time to move a window, or for these */
};

/* A group lies in runs of bytes: at most one for each column of each member. */
typedef struct Prefetcher {
    uintptr_t next, end; /* of the current run. These addresses may lie beyond the batch. */
    long lines_per_step, steps;
    uintptr_t first;
    dim_t column, member;
    dim_t run_bytes, columns, column_bytes, members, member_bytes;
} Prefetcher;

typedef struct Prefetchers {
    Prefetcher A, B;
} Prefetchers;

/* For groups of such members, `stride` elements apart. It is idle if their numbers lie far apart.
 */
Prefetcher prefetcher_for(Tile member, dim_t stride, long lanes);

/* Starts on the group at this address. The pace assumes as many steps as the last group took. */
void prefetch_group(Prefetcher *self, uintptr_t first);

static INLINED void prefetch_at(uintptr_t address)
{
    __builtin_prefetch((const void *)address); // NOLINT(performance-no-int-to-ptr)
}

/* Into the second level of the cache, which has more room for lines that lie far apart. */
static INLINED void prefetch_for_later(uintptr_t address)
{
    __builtin_prefetch((const void *)address, 0, 2); // NOLINT(performance-no-int-to-ptr)
}

static INLINED void start_run(Prefetcher *self, uintptr_t address)
{
    self->next = address - address % LINE_BYTES;
    self->end = address + self->run_bytes;
}

/* After the last one, it stops the prefetcher and returns false. */
static INLINED bool start_next_run(Prefetcher *self)
{
    if (++self->column == self->columns) {
        self->column = 0;
        if (++self->member == self->members) {
            self->lines_per_step = 0;
            return false;
        }
    }
    start_run(self,
              self->first + self->column * self->column_bytes + self->member * self->member_bytes);
    return true;
}

static INLINED void advance_prefetcher(Prefetcher *self, long steps)
{
    uintptr_t next = self->next;

    self->steps += steps;
    for (long left = self->lines_per_step * steps; left > 0; left--) {
        prefetch_at(next);
        if (next % PAGE_BYTES == 0)
            prefetch_at(next + PAGE_LEAD);
        next += LINE_BYTES;
        if (__builtin_expect(next >= self->end, 0)) {
            if (!start_next_run(self))
                return;
            next = self->next;
        }
    }
    self->next = next;
}

static INLINED void prefetch_steps(Prefetchers *next, long steps)
{
    advance_prefetcher(&next->A, steps);
    advance_prefetcher(&next->B, steps);
}

static INLINED long steps_for(long products)
{
    return 1 + products / PRODUCTS_IN_STEP;
}

#endif
