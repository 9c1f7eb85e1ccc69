/* The figures behind FLASH_Queue_get_counter. Only graphs that are counted call these. */
#ifndef TRIFLAME_SUPERMATRIX_TRACE_COUNTERS_H
#define TRIFLAME_SUPERMATRIX_TRACE_COUNTERS_H

#include "supermatrix/graph/task.h"

/* Threads and devices can be idle only in between these two. */
void count_graph_start(unsigned workers);
void count_graph_end(Path longest);

/* A task that runs, on its device or on the CPU. */
void count_task(Task *task);

/* Adds to a counter that does not go by kernel. No device means the CPU. */
void add_to_counter(FLASH_Counter counter, const Device *device, double amount);

/* A device is idle while it has no task in a stream. The change is 1 or -1. */
void count_in_flight(const Device *device, int change);

/* Turns counting off, and frees the names of the kernels. Takes the lock itself. */
void forget_counters(void);

/* In the child of a fork, where the other threads' graphs will never end. */
void forget_counted_graphs(void);

#endif
