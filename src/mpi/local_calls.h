/*
 * The tasks that compute. Each makes public calls on this rank's part of its operands, so the usual
 * plan gives it all the rank's cores and devices.
 */
#ifndef TRIFLAME_MPI_LOCAL_CALLS_H
#define TRIFLAME_MPI_LOCAL_CALLS_H

#include "mpi/pipeline.h"

/* A task's arguments. A holds the rows of C that this rank has, and B the columns. */
typedef struct LocalCall {
    Arguments arguments;
    DistributedView A, B, C;
} LocalCall;

JobFunction local_gemm; /* C := alpha A B + beta C */
JobFunction local_herk; /* the same on and below the diagonal of a tall C, where B is A' */
JobFunction local_trsm, local_trmm;              /* of C, by the triangle A */
JobFunction local_chol, local_trinv, local_ttmm; /* of C */
JobFunction local_search; /* for the first zero among this rank's elements of C's diagonal */

/* Makes a tiny call, which fails if OpenBLAS or the devices that the settings name are missing. */
FLA_Error try_local_call(void);

#endif
