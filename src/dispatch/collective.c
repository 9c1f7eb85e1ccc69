#include "dispatch/collective.h"

static _Thread_local Problem held;
static _Thread_local StrayCalls strays;

FLA_Error hold_distributed_problem(const Problem *problem)
{
    held = *problem;
    return FLA_SUCCESS;
}

FLA_Error run_distributed(const char *function, Distribution *distribution, FLA_Error status)
{
    const Problem problem = held;

    return distribution->cluster->run(function, distribution, status,
                                      status == FLA_SUCCESS ? &problem : NULL);
}

StrayCalls *stray_calls(void)
{
    return &strays;
}

FLA_Error note_stray_call(const char *function, FLA_Error status)
{
    strays.latest[strays.count++ % MOST_STRAY_CALLS] = (StrayCall){function, status};
    return status;
}
