/* How the ranks on one node share its cores and its cards. */
#ifndef TRIFLAME_MPI_NODE_H
#define TRIFLAME_MPI_NODE_H

#include "mpi/core.h"

/* Finds this rank's share, and tells the runtime. It is collective, even if the check has failed.
 */
void share_node(Check *check, MPI_Comm comm);

#endif
