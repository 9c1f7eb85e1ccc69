#include "base/drop_in.h"

#include "base/float_mode.h"
#include "base/leaves.h"
#include "base/settings.h"

_Thread_local const DropInCall *drop_in_call;
atomic_uint loop_obstacles = ENVIRONMENT_OBSTACLE;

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

/* Reading the mode is slow, so it starts first. */
bool triflame_allows_loops(void)
{
    return has_default_float_mode() && small_problems_stay_whole() && !may_need_waiting();
}

const atomic_uint *triflame_loop_obstacles(void)
{
    return &loop_obstacles;
}
