/* The executor that runs the algorithms by blocks over a grid of ranks. */
#ifndef TRIFLAME_MPI_EXECUTOR_H
#define TRIFLAME_MPI_EXECUTOR_H

#include "dispatch/operation.h"
#include "mpi/steps.h"

/* A call that the ranks have agreed on. It does not refer to the program's objects. */
typedef struct Work {
    const char *function;
    Problem problem; /* over blocks of the algorithm's size, which have no memory */
    DistributedView views[USUAL_OPERANDS]; /* what lies under the hierarchy of each operand */
    Limits limits;
    size_t share; /* an even share of the operands, in bytes */
} Work;

/*
 * Lays the algorithm's blocks over a problem. They need not be those of the layout, which may be as
 * small as one number. `agreed` has the settings that decide their size. Free it even if this
 * fails.
 */
Work plan_work(Check *check, const Grid *grid, const Problem *problem, const Proposal *agreed);
void free_work(const Work *work);

/*
 * Runs some calls as one graph, unless the check has failed on any rank. Returns the same status on
 * all of them.
 */
FLA_Error run_graph(Check *check, Grid *grid, const Work works[], size_t count);

#endif
