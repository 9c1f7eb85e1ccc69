/* A graph's recorded edges as text, or for Graphviz. None of this needs the lock. */
#ifndef TRIFLAME_SUPERMATRIX_TRACE_DAG_H
#define TRIFLAME_SUPERMATRIX_TRACE_DAG_H

#include "supermatrix/trace/recorded_edges.h"

/* What comes before and after any number of clusters. */
extern const char dot_opening[], dot_closing[];

/* `graph` is its number within the process. */
void print_dot_cluster(FILE *file, const RecordedEdges *recorded, unsigned long graph);
void print_task_list(FILE *file, const RecordedEdges *recorded, unsigned long graph);

#endif
