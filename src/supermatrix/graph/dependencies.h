/*
 * Each block queues the accesses to it in the order of submission. A write goes when it reaches the
 * front, and a read when only reads are ahead. That gives the result of sequential order, with no
 * edges to allocate.
 */
#ifndef TRIFLAME_SUPERMATRIX_GRAPH_DEPENDENCIES_H
#define TRIFLAME_SUPERMATRIX_GRAPH_DEPENDENCIES_H

#include "supermatrix/graph/task.h"

/* Each calls schedule on every task whose last access it grants. */
void enqueue_accesses(Task *task);
void release_accesses(Task *task);

/* Gives each task the length of the longest path from it through those submitted so far. */
void rank_tasks(const List *pending);

#endif
