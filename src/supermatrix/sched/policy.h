/*
 * A policy says which thread should run a ready task. Thread 0 is the graph's own, and workers
 * follow.
 */
#ifndef TRIFLAME_SUPERMATRIX_SCHED_POLICY_H
#define TRIFLAME_SUPERMATRIX_SCHED_POLICY_H

#include "supermatrix/graph/task.h"

#define ANYWHERE UINT_MAX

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

#endif
