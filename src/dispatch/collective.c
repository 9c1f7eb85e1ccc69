#include "dispatch/collective.h"

static _Thread_local Problem held;
static StrayCallHandler *_Atomic stray_call_handler;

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

void set_stray_call_handler(StrayCallHandler *handler)
{
    stray_call_handler = handler;
}

FLA_Error note_stray_call(const char *function, FLA_Error status)
{
    StrayCallHandler *const handler = stray_call_handler;

    if (handler)
        handler(function, status);
    return status;
}
