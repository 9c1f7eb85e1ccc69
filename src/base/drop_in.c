#include "base/drop_in.h"

_Thread_local const DropInCall *drop_in_call;

const DropInCall *triflame_swap_drop_in_call(const DropInCall *call)
{
    const DropInCall *before = drop_in_call;

    drop_in_call = call;
    return before;
}

const ForkHandlers *triflame_fork_handlers(void)
{
    return &all_fork_handlers;
}
