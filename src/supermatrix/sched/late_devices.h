/* Whether devices that have started while a graph was running on the cores should join it. */
#ifndef TRIFLAME_SUPERMATRIX_SCHED_LATE_DEVICES_H
#define TRIFLAME_SUPERMATRIX_SCHED_LATE_DEVICES_H

#include "supermatrix/graph/task.h"

/* Whether the graph's thread has that choice to make now. */
bool late_devices_have_come(const Graph *graph);

/* Whether the task allows them, and they can run it faster than the cores. */
bool suits_late_devices(Task *task);

/* Whether they would save more time on the pending tasks than their first use costs. */
bool late_devices_pay(const Graph *graph);

#endif
