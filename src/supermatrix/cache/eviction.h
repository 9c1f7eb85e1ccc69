/* Which copy makes way when a cache is full. */
#ifndef TRIFLAME_SUPERMATRIX_CACHE_EVICTION_H
#define TRIFLAME_SUPERMATRIX_CACHE_EVICTION_H

#include "supermatrix/cache/cache.h"

/* A copy on the task's device that is not pinned, or NULL if the task should wait for others. */
Copy *choose_victim(const Task *task);

#endif
