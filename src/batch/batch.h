/* The way from the public batch calls to the executors. */
#ifndef TRIFLAME_BATCH_BATCH_H
#define TRIFLAME_BATCH_BATCH_H

#include "batch/roles.h"
#include "dispatch/dispatch.h"

/* A call whose first members have passed the single call's checks, and show its case as views. */
typedef struct BatchProblem {
    BatchOperation operation;
    const Operation *single; /* does one member */
    Arguments arguments;
    FLA_Batch A, B;
    FLA_Error *statuses;
    FLA_Batch p; /* a column */
} BatchProblem;

static inline FLA_Batch batch_in_role(const BatchProblem *problem, Role role)
{
    return role == ROLE_P ? problem->p : role == ROLE_A ? problem->A : problem->B;
}

/* With no members, there is nothing for `first` to show. So it needs no buffer, and no shape. */
static inline FLA_Batch emptied_if(bool has_no_members, FLA_Batch A, Base *base)
{
    if (has_no_members && is_object(A.first) && is_leaf(A.first) && !is_constant(A.first))
        A.first = object_over(tile_packed(A.first.base->datatype, 0, 0, NULL), base);
    return A;
}

/* Checks the rest, and runs the batch unless a check has failed. Returns the call's status. */
FLA_Error dispatch_batch(Check *check, const BatchProblem *problem);

#endif
