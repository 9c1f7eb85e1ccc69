/* Which copy makes way when a cache is full. */
#include "supermatrix/device/device.h"

enum {
    /* The search starts at the most recent, which a sweep comes back to last. */
    MOST_CANDIDATES = 512
};

static const uint64_t never = UINT64_MAX;

/* The graph's next task to use the copy's block. Another graph's order says nothing here. */
static uint64_t next_use(const Copy *copy, const Graph *graph)
{
    Link *first = copy->block->accesses.first;

    return first && copy->block->graph == graph ? OWNER(first, Access, link)->task->sequence
                                                : never;
}

/* Belady's rule: the graph knows the future, as far as it has been submitted. */
Copy *choose_victim(const Task *task)
{
    const Cache *cache = &task->device->cache;
    Link *link = cache->wanted.last;
    Copy *victim = NULL;
    uint64_t latest = 0;

    if (cache->unused.first)
        return OWNER(cache->unused.first, Copy, link);
    for (size_t k = 0; link && k < MOST_CANDIDATES; k++, link = link->previous) {
        Copy *copy = OWNER(link, Copy, link);
        const uint64_t use = next_use(copy, task->graph);

        if (use >= latest) {
            victim = copy;
            latest = use;
        }
    }

    /* Fetching ahead must not push out what is needed sooner. An admitted task's end asks again. */
    return latest < task->sequence && task->device->admitted > 0 ? NULL : victim;
}
