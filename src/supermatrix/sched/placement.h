/* Which device runs a task. */
#ifndef TRIFLAME_SUPERMATRIX_SCHED_PLACEMENT_H
#define TRIFLAME_SUPERMATRIX_SCHED_PLACEMENT_H

#include "supermatrix/graph/task.h"

/* Chooses the device that should write a block. A block with no hierarchy gets none. */
void choose_home(Block *block, const Hierarchy *hierarchy);

/* The task's time on a selected device, as the flops that the fastest one does in that time. */
double task_cost(const Device *device, Task *task);

/* Where a policy binds the task, or else where it should finish first. NULL if none can run it. */
Device *choose_device(Task *task);

#endif
