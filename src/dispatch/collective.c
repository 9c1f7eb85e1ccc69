#include "dispatch/collective.h"

static _Thread_local Problem held;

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
