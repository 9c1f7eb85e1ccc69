/*
 * A policy says which thread should run a ready task. Thread 0 is the graph's own, and the workers
 * follow. To add one, write a file that defines a Policy, and list it here and in ready.c.
 */
#ifndef TRIFLAME_SUPERMATRIX_SCHED_POLICY_H
#define TRIFLAME_SUPERMATRIX_SCHED_POLICY_H

#include "supermatrix/graph/task.h"

#define ANYWHERE UINT_MAX

typedef struct Policy {
    int (*setting)(void); /* its switch, which is 0 when off. A graph reads it once */

    /* One of `count` threads, or ANYWHERE for the queue that they share. */
    unsigned (*home)(Task *task, int setting, unsigned count);

    /* It places tasks on devices too, and no other thread takes them unless stealing is on. */
    bool binds;
} Policy;

extern const Policy affinity_policy, caching_policy, stealing_policy;

#endif
