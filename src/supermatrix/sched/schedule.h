/* The life of a task from the moment its predecessors are out of the way, and where it runs. */
#ifndef TRIFLAME_SUPERMATRIX_SCHED_SCHEDULE_H
#define TRIFLAME_SUPERMATRIX_SCHED_SCHEDULE_H

#include "supermatrix/graph/task.h"

/* Chooses where the task runs, and starts to fetch its operands. */
void schedule(Task *task);

/* For a task that has a device. One that needs no more memory there is admitted at once. */
void queue_for_admission(Task *task);

/* For a task that its device turns out to have no room for. */
void schedule_on_cpu(Task *task);

/* The task has memory on its device for every operand, pinned. */
void mark_admitted(Task *task);

/* Queues the task to run if its operands are in place. Otherwise it waits for a transfer. */
void gather(Task *task);

/* After a transfer: looks again at the tasks that wait for this block. */
void gather_users(Block *block);

/* Lets the successors go: on the CPU when the task is over, on a device when it is in a stream. */
void mark_issued(Task *task, bool was_cancelled);

/* The task is over, with task->status as its outcome, and must not be used again. */
void retire(Task *task);

/* Chooses the device that should write a block. A block with no hierarchy gets none. */
void choose_home(Block *block, const Hierarchy *hierarchy);

/* Gives one home to all of a block column, or of a block row, that the task writes as a view. */
void choose_homes_of_views(Task *task);

/* The task's time on a selected device, as the flops that the fastest one does in that time. */
double task_cost(const Device *device, Task *task);

/* Where a policy binds the task, or else where it should finish first. NULL if none can run it. */
Device *choose_device(Task *task);

#endif
