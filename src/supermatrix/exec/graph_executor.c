/* Kernel calls become tasks in the calling thread's graph. */
#include "base/drop_in.h"
#include "base/error.h"
#include "supermatrix/exec/executor.h"
#include "supermatrix/graph/region.h"

static Status begin(Call *call, Operands operands)
{
    return region_admit(operands, call->joins_region);
}

/*
 * The drop-in must not fail. With no memory for a task, it finishes its graph and goes on inline.
 */
static Status submit(Call *call, const KernelCall *kernel_call)
{
    const Placement placement = {call->uses_devices ? call->cpu_share : 1, call->late_devices_need};
    const Status status = region_submit(call->function, kernel_call, placement);

    if (is_ok(status) || !drop_in_call)
        return status;
    call->executor = &inline_executor;

    const Status earlier = {region_finish_graph((WaitCause){call->function, status.cause}), NULL};

    report(status.code, call->function, "%s", status.cause);
    return is_ok(earlier) ? call->executor->submit(call, kernel_call) : earlier;
}

static FLA_Error end(Call *call)
{
    if (call->joins_region)
        return FLA_SUCCESS;
    return region_finish_graph(
        inside_region() ? (WaitCause){call->function, "it waits for its own tasks"} : no_barrier);
}

/* It needs no sync: a graph keeps the first failure, and cancels the tasks that depend on it. */
const Executor graph_executor = {begin, submit, .end = end};
