/* Which device runs a task. */
#ifndef TRIFLAME_SUPERMATRIX_SCHED_PLACEMENT_H
#define TRIFLAME_SUPERMATRIX_SCHED_PLACEMENT_H

#include "supermatrix/graph/task.h"

/* Notes the device that a leaf's block should be written on, other things being equal. */
void choose_home(Block *block, FLA_Obj leaf);

/* The task's time on a selected device, as the flops that the fastest one does in that time. */
double task_cost(const Device *device, Task *task);

/* Where a policy binds the task, or else where it should finish first. NULL if none can run it. */
Device *choose_device(Task *task);

#endif
