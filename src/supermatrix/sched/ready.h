/*
 * A graph's tasks that wait only for a core. There is one queue that all threads share and, under
 * a policy, one for each thread. A thread takes from its own, then from the shared one, and then,
 * if it may, from the longest of the others.
 */
#ifndef TRIFLAME_SUPERMATRIX_SCHED_READY_H
#define TRIFLAME_SUPERMATRIX_SCHED_READY_H

#include "supermatrix/sched/heap.h"

#define ANYWHERE UINT_MAX

/*
 * A policy says which thread should run a ready task. Thread 0 is the graph's own, and workers
 * follow.
 */
typedef struct Policy {
    /* One of `count` threads, or ANYWHERE for the queue that they share. May be NULL. */
    unsigned (*home)(const struct Policy *policy, Task *task, unsigned count);

    /* It places tasks on devices too, and no other thread takes them unless stealing is on. */
    bool binds;
    FLASH_Data_aff map;
    FLASH_Policy registered; /* the program's functions, or NULL for each */
} Policy;

/* What the settings ask for now. A graph reads it once. */
Policy current_policy(void);
void forget_chosen_policy(void);

/* Among ready tasks of one priority, the highest goes first. */
double urgency_of(const Policy *policy, Task *task);

typedef struct Ready {
    Heap shared;
    size_t open; /* tasks that any thread may take */

    Policy policy;
    bool allows_stealing;
    unsigned threads;
    Heap *own; /* NULL for the shared queue alone; the graph frees it */
} Ready;

/*
 * Without the lock. It takes the policy that the switches ask for now, and can run out of memory.
 */
bool ready_create(Ready *ready, unsigned threads);

/* Returns the thread whose queue the task has joined, or ANYWHERE. */
unsigned ready_add(Ready *ready, Task *task);

static inline bool has_policy(const Ready *ready)
{
    return ready->own || ready->policy.registered.urgency;
}

static inline bool ready_has_own(const Ready *ready, unsigned thread)
{
    return ready->own && ready->own[thread].length > 0;
}

static inline bool ready_has_any(const Ready *ready, unsigned thread)
{
    return ready->open > 0 || ready_has_own(ready, thread);
}

/* For a thread that there is a task for. */
Task *ready_take(Ready *ready, unsigned thread);

/* After the ranks of the tasks have changed. */
void ready_reorder(Ready *ready);

#endif
