/* Tasks by highest priority, then by highest urgency, then by age. It never allocates. */
#ifndef TRIFLAME_SUPERMATRIX_SCHED_HEAP_H
#define TRIFLAME_SUPERMATRIX_SCHED_HEAP_H

#include "supermatrix/graph/task.h"

typedef struct Heap {
    Task *top;
    size_t length;
} Heap;

void heap_push(Heap *heap, Task *task);
Task *heap_pop(Heap *heap); /* of a heap that is not empty */

/* After the ranks of its tasks have changed. */
void heap_reorder(Heap *heap);

#endif
