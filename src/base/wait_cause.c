#include "base/wait_cause.h"

atomic_bool records_wait_causes;

static _Thread_local WaitCause current = {.function = "a call"};

WaitCause wait_cause(void)
{
    return current;
}

void set_wait_cause(WaitCause cause)
{
    current = cause;
}
