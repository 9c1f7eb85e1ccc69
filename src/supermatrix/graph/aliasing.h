/*
 * The memory that a graph's tasks use, in an interval tree. Dependencies order tasks on the same
 * block. This finds what they cannot see: memory that is used through two different sets of blocks,
 * or from outside the graph. None of this needs the scheduler's lock.
 */
#ifndef TRIFLAME_SUPERMATRIX_GRAPH_ALIASING_H
#define TRIFLAME_SUPERMATRIX_GRAPH_ALIASING_H

#include <pthread.h>

#include "base/array.h"
#include "base/leaves.h"

/* The memory of one operand. All views of whole leaves of a hierarchy have the same range. */
typedef struct MemoryRange {
    Tile memory;
    const Hierarchy *blocks; /* NULL where the memory is one block */
    Intent intent;
} MemoryRange;

/* An empty tree has an initialized lock, and zeros elsewhere. */
typedef struct RangeTree {
    pthread_mutex_t lock; /* held to change the tree, and by other threads to read it */
    Array nodes;
    size_t root; /* 1 + its index, or 0 */
} RangeTree;

MemoryRange range_of(FLA_Obj A, Intent intent);

/* These three are for the graph's own thread. Adding returns false if there is no memory. */
bool range_tree_add(RangeTree *tree, MemoryRange range);
void range_tree_free(RangeTree *tree);

/*
 * Whether a range in the tree overlaps this one, and one of the two is written. With `in_graph`,
 * the same memory cut into the same blocks does not count, because dependencies order its tasks.
 */
bool range_tree_conflicts(const RangeTree *tree, MemoryRange range, bool in_graph);

/* Whether any range in the tree overlaps the memory. Any thread may call this. */
bool range_tree_overlaps(RangeTree *tree, Tile memory);

/* The nodes that range_tree_conflicts examines, which is the measure of its cost. */
size_t range_tree_cost(const RangeTree *tree, MemoryRange range);

#endif
