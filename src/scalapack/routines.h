/* The routines of the drop-in, for any datatype. */
#ifndef TRIFLAME_SCALAPACK_ROUTINES_H
#define TRIFLAME_SCALAPACK_ROUTINES_H

#include "scalapack/submatrix.h"

typedef enum Routine {
    POTRF,
    POTRS,
    POTRI,
    TRTRI,
    TRSM
} Routine;

/* The arguments of a call. Those that the routine lacks are 0. */
typedef struct Request {
    const char *symbol;
    Routine routine;
    FLA_Datatype type;
    char side, uplo, trans, diag;
    void *alpha;
    Submatrix A, B;
    int *info;
} Request;

/* Does the call, and returns NULL. Or else writes nothing, and returns ScaLAPACK's routine. */
void *take_or_pass_on(const Request *request);

#endif
