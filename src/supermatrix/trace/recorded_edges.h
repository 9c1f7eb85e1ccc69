/*
 * The edges of a graph, and its longest paths. The dependencies forget a task once it is issued, so
 * each block remembers here who has used it. Only the graph's own thread looks at this.
 */
#ifndef TRIFLAME_SUPERMATRIX_TRACE_RECORDED_EDGES_H
#define TRIFLAME_SUPERMATRIX_TRACE_RECORDED_EDGES_H

#include "base/array.h"
#include "base/wait_cause.h"
#include "supermatrix/trace/label.h"

/* Task number k is at index k - 1. */
typedef struct Node {
    Label label;
    Path path;                     /* the longest that end with it */
    size_t first_edge, edge_count; /* its predecessors */
    uint64_t last_successor;       /* so that no edge is added twice */
    bool is_critical;
} Node;

/* All zeros is empty. Without `keeps_tasks`, only the longest paths are recorded. */
typedef struct RecordedEdges {
    unsigned long graph; /* its number, among those that are described */
    Path longest;
    WaitCause barrier; /* what ended the graph early; otherwise its function is NULL */
    bool keeps_tasks;  /* cleared if memory runs out */
    Array nodes;
    Array edges; /* the number of a predecessor, as a uint64_t */
    Array reads;
    Array operands; /* of the nodes' labels */
} RecordedEdges;

/* For each task, in the order of submission. */
void record_edges(RecordedEdges *recorded, Task *task);

/* Marks a path with the most tasks, leaning to the one with more flops where there is a choice. */
void mark_critical_path(RecordedEdges *recorded);

void free_recorded_edges(RecordedEdges *recorded);

static inline Node *node_of(const RecordedEdges *recorded, uint64_t task)
{
    return (Node *)recorded->nodes.items + (task - 1);
}

static inline uint64_t predecessor(const RecordedEdges *recorded, const Node *node, size_t k)
{
    return ((const uint64_t *)recorded->edges.items)[node->first_edge + k];
}

/* These print RecordedEdges as text, or for Graphviz. Neither needs the lock. */
void print_task_list(FILE *file, const RecordedEdges *recorded);
void print_dot_cluster(FILE *file, const void *subject);

/* What comes before and after any number of clusters. */
extern const char dot_opening[], dot_closing[];

#endif
