/* From a checked call on one rank to a graph on all of them. */
#ifndef TRIFLAME_MPI_CALLS_H
#define TRIFLAME_MPI_CALLS_H

#include "mpi/agreement.h"

/* The first two functions of a Cluster. */
FLA_Error run_call(const char *function, Distribution *distribution, FLA_Error status,
                   const struct Problem *problem);
void await_calls(void);

/* The same as `agree`, but it first finishes the calls that any rank is waiting for. */
void agree_on_call(Check *check, Grid *grid, Proposal *proposal);

#endif
