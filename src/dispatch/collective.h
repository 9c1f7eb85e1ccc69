/*
 * A FLASH_ call on distributed operands is collective. It makes its usual checks, and then meets
 * the other ranks whether or not those passed, so that none of them is left waiting.
 */
#ifndef TRIFLAME_DISPATCH_COLLECTIVE_H
#define TRIFLAME_DISPATCH_COLLECTIVE_H

#include "base/distribution.h"
#include "dispatch/entry.h"
#include "dispatch/operation.h"

/* That of an operand which has not been checked yet, or `other`. A tombstone is the last resort. */
static inline Distribution *distribution_or(FLA_Obj A, Distribution *other)
{
    Distribution *own = other && is_tombstone(A) ? NULL : distribution_of(A);

    return own ? own : other;
}

static inline Entry entry_of(const Distribution *distribution)
{
    return distribution ? DISTRIBUTED : HIERARCHICAL;
}

/* Dispatch leaves a checked problem here, and the function after it takes it to the cluster. */
FLA_Error hold_distributed_problem(const Problem *problem);
SELDOM FLA_Error run_distributed(const char *function, Distribution *distribution,
                                 FLA_Error status);

/*
 * A stray call was refused for a null handle, and led to no grid. Other ranks may be waiting in it,
 * so the handler tells them. It may also have been a local one, so the handler waits for nobody.
 */
typedef void StrayCallHandler(const char *function, FLA_Error status);

void set_stray_call_handler(StrayCallHandler *handler);
SELDOM FLA_Error note_stray_call(const char *function, FLA_Error status);

/* The last step of the public function. `status` is what its checks and dispatch have returned. */
static inline FLA_Error on_all_ranks(const char *function, Distribution *distribution,
                                     FLA_Error status)
{
    if (distribution)
        return run_distributed(function, distribution, status);
    return status == FLA_UNINITIALIZED_OBJECT ? note_stray_call(function, status) : status;
}

#endif
