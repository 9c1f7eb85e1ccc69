/*
 * A FLASH_ call on distributed operands is collective. It makes its usual checks, and then meets
 * the other ranks whether or not those passed, so that none of them is left waiting.
 */
#ifndef TRIFLAME_DISPATCH_COLLECTIVE_H
#define TRIFLAME_DISPATCH_COLLECTIVE_H

#include "base/distribution.h"
#include "dispatch/entry.h"
#include "dispatch/operation.h"

/* That of an operand which has not been checked yet, if it has one, and otherwise `other`. */
static inline Distribution *distribution_or(FLA_Obj A, Distribution *other)
{
    return is_object(A) && is_distributed(A) ? A.base->hierarchy->distribution : other;
}

static inline Entry entry_of(const Distribution *distribution)
{
    return distribution ? DISTRIBUTED : HIERARCHICAL;
}

/* Dispatch leaves a checked problem here, and the function after it takes it to the cluster. */
FLA_Error hold_distributed_problem(const Problem *problem);
SELDOM FLA_Error run_distributed(const char *function, Distribution *distribution,
                                 FLA_Error status);

/* The last step of the public function. `status` is what its checks and dispatch have returned. */
static inline FLA_Error on_all_ranks(const char *function, Distribution *distribution,
                                     FLA_Error status)
{
    return distribution ? run_distributed(function, distribution, status) : status;
}

#endif
