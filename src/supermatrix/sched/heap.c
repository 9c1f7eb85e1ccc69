/* A pairing heap. */
#include "supermatrix/sched/heap.h"

#include "supermatrix/graph/graph.h"

static bool is_before(const Task *a, const Task *b)
{
    if (a->priority != b->priority)
        return a->priority > b->priority;
    return a->urgency != b->urgency ? a->urgency > b->urgency : a->sequence < b->sequence;
}

static Task *meld(Task *a, Task *b)
{
    if (!a || !b)
        return a ? a : b;

    Task *parent = is_before(a, b) ? a : b;
    Task *child = parent == a ? b : a;

    child->heap_sibling = parent->heap_child;
    parent->heap_child = child;
    return parent;
}

void heap_push(Heap *heap, Task *task)
{
    task->urgency = urgency_of(&task->graph->ready.policy, task);
    task->heap_child = NULL;
    heap->top = meld(heap->top, task);
    heap->length++;
}

Task *heap_pop(Heap *heap)
{
    Task *top = heap->top;
    Task *pairs = NULL;

    for (Task *first = top->heap_child, *rest = NULL; first; first = rest) {
        Task *second = first->heap_sibling;

        rest = second ? second->heap_sibling : NULL;

        Task *pair = meld(first, second);

        pair->heap_sibling = pairs;
        pairs = pair;
    }
    *heap = (Heap){NULL, heap->length - 1};
    for (Task *rest = NULL; pairs; pairs = rest) {
        rest = pairs->heap_sibling;
        heap->top = meld(heap->top, pairs);
    }
    return top;
}

void heap_reorder(Heap *heap)
{
    Heap stale = *heap;

    *heap = (Heap){0};
    while (stale.top)
        heap_push(heap, heap_pop(&stale));
}
