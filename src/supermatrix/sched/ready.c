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

    if (home == ANYWHERE) {
        heap_push(&ready->shared, task);
        ready->open++;
    } else {
        heap_push(&ready->own[home].heap, task);
        ready->own[home].length++;
        ready->open += ready->allows_stealing;
    }
    return home;
}

static OwnQueue *longest_queue(const Ready *ready)
{
    OwnQueue *longest = ready->own;

    for (unsigned k = 1; k < ready->threads; k++) {
        if (ready->own[k].length > longest->length)
            longest = &ready->own[k];
    }
    return longest;
}

Task *ready_take(Ready *ready, unsigned thread)
{
    const bool has_own = ready_has_own(ready, thread);

    if (!has_own && ready->shared.top) {
        ready->open--;
        return heap_pop(&ready->shared);
    }

    OwnQueue *queue = has_own ? &ready->own[thread] : longest_queue(ready);

    queue->length--;
    ready->open -= ready->allows_stealing;
    return heap_pop(&queue->heap);
}

void ready_reorder(Ready *ready)
{
    heap_reorder(&ready->shared);
    for (unsigned k = 0; ready->own && k < ready->threads; k++)
        heap_reorder(&ready->own[k].heap);
}

unsigned bound_device(const Ready *ready, Task *task, unsigned devices)
{
    if (!ready->policy.binds || devices == 0)
        return ANYWHERE;
    return ready->policy.home(&ready->policy, task, devices);
}
