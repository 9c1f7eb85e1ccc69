/* The calling thread's open region and pending tasks. These functions take their own locks. */
#ifndef TRIFLAME_SUPERMATRIX_GRAPH_REGION_H
#define TRIFLAME_SUPERMATRIX_GRAPH_REGION_H

#include "base/leaves.h"
#include "base/wait_cause.h"
#include "supermatrix/graph/kernel_call.h"

/*
 * Opens a graph for a call on these operands. A call that joins the region shares its graph, unless
 * the dependencies could not order the two. Any other gets its own, so that a failure is its own.
 */
Status region_admit(Operands operands, bool joins_region);

/* Adds a task of the call that was admitted last. */
Status region_submit(const char *function, const KernelCall *call, Placement placement);

/* The cause for a graph that ends with its region, or with its one call outside any region. */
static const WaitCause no_barrier = {NULL, NULL};

/* Finishes the pending tasks, reports an error among them, and returns their first failure. */
FLA_Error region_finish_graph(WaitCause cause);

/* The same, but an open region keeps that failure, as it does the one given here. */
void drain_region(WaitCause cause);
void keep_region_failure(FLA_Error status);

/* Work that is no part of the graph, and that an open region puts off until it must be done. */
typedef struct Deferred {
    bool (*conflicts)(Tile memory, Intent intent);
    FLA_Error (*finish)(void); /* It reports an error itself. */
} Deferred;

void region_defer(const Deferred *work);
void region_finish_deferred(void); /* after the pending tasks; the region keeps its failure */

/* Finishes the pending tasks, closes any open region, and resets the priority. */
void abandon_region(WaitCause cause);

/*
 * A region for the calls that a program's variant makes. With `is_separate`, their failures are
 * not those of any region around it: leaving returns the first, among the graphs that have ended.
 * Leaving also ends any region that the variant has left open, which is an error.
 */
typedef struct InnerRegion {
    bool is_separate;
    FLA_Error outer_failure;
    unsigned outer_least_depth;
} InnerRegion;

InnerRegion enter_inner_region(bool is_separate);
Status leave_inner_region(InnerRegion entered);

/* Around every call that has an executor. */
void note_call(bool is_starting);
bool inside_call(void); /* or waiting for one */

bool inside_region(void);

/* This thread's pending tasks, until they have all finished. NULL if there are none. */
struct Graph *region_graph(void);

/* The first failure that the open region has met in the tasks that it has finished. */
FLA_Error region_failure(void);

#endif
