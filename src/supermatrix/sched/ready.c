#include "supermatrix/sched/ready.h"

bool ready_create(Ready *ready, unsigned threads)
{
    *ready = (Ready){.policy = current_policy(), .threads = threads};
    if (!ready->policy.home)
        return true;
    ready->allows_stealing = !ready->policy.binds || FLASH_Queue_get_work_stealing();
    ready->own = calloc(threads, sizeof *ready->own);
    return ready->own != NULL;
}

unsigned ready_add(Ready *ready, Task *task)
{
    const unsigned home =
        ready->own ? ready->policy.home(&ready->policy, task, ready->threads) : ANYWHERE;

    ready->open += home == ANYWHERE || ready->allows_stealing;
    heap_push(home == ANYWHERE ? &ready->shared : &ready->own[home], task);
    return home;
}

static Heap *longest_queue(const Ready *ready)
{
    Heap *longest = ready->own;

    for (unsigned k = 1; k < ready->threads; k++) {
        if (ready->own[k].length > longest->length)
            longest = &ready->own[k];
    }
    return longest;
}

Task *ready_take(Ready *ready, unsigned thread)
{
    Heap *queue = ready_has_own(ready, thread) ? &ready->own[thread] : &ready->shared;

    if (!queue->top)
        queue = longest_queue(ready);
    ready->open -= queue == &ready->shared || ready->allows_stealing;
    return heap_pop(queue);
}

void ready_reorder(Ready *ready)
{
    heap_reorder(&ready->shared);
    for (unsigned k = 0; ready->own && k < ready->threads; k++)
        heap_reorder(&ready->own[k]);
}
