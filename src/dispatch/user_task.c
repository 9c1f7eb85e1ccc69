/* The front door for a task of a program's own kernel. */
#include "base/settings.h"
#include "dispatch/plan.h"
#include "supermatrix/graph/region.h"
#include "supermatrix/graph/user_kernel.h"
#include "supermatrix/sched/scheduler.h"

/* The timeline prints flops as a 64-bit integer. */
static const double most_flops = 1e18;

static const char *const block_names[MAX_TASK_OPERANDS] = {
    "blocks[0]", "blocks[1]", "blocks[2]", "blocks[3]",
    "blocks[4]", "blocks[5]", "blocks[6]", "blocks[7]",
};

/* The leaf that a view stands for. */
static FLA_Obj check_block(Check *check, const char *name, FLA_Obj A)
{
    check_stored(check, name, A);
    if (failed(check))
        return A;
    while (!is_leaf(A) && A.m == 1 && A.n == 1)
        A = block_at(A, 0, 0);
    if (is_empty(A))
        refuse(check, FLA_INVALID_VALUE, "%s is %lu by %lu, and has no elements", name,
               scalar_rows(A), scalar_columns(A));
    else if (!is_leaf(A))
        refuse(check, FLA_INVALID_ELEMTYPE, "%s is %lu by %lu blocks, not one", name, A.m, A.n);
    return A;
}

static void check_blocks(Check *check, const Kernel *kernel, const FLA_Obj blocks[],
                         FLA_Obj leaves[])
{
    check_pointer(check, "blocks", blocks);
    for (unsigned k = 0; k < kernel->operands && !failed(check); k++) {
        leaves[k] = check_block(check, block_names[k], blocks[k]);
        for (unsigned earlier = 0; earlier < k; earlier++) {
            if ((kernel->access[earlier] | kernel->access[k]) & FLASH_ACCESS_WRITE)
                check_apart(check, block_names[earlier], leaves[earlier], block_names[k],
                            leaves[k]);
        }
    }
}

/* The executor and its settings. */
static Call plan_task(const UserKernel *kernel, const FLA_Obj leaves[], double flops)
{
    const Call *outer = call_of_running_variant();

    if (inside_task() || !FLASH_Queue_get_enabled())
        return inline_plan().call;

    /* One task seldom pays for a GPU, but among others there it saves its blocks the trip home. */
    const bool is_among_others = (region_uses_devices() || (outer && outer->uses_devices)) &&
                                 preferred_devices() != DEVICES_NONE;

    if (!kernel->on_cuda || is_among_others)
        return (Call){.executor = &graph_executor,
                      .status = status_ok,
                      .uses_devices = kernel->on_cuda != NULL};

    /* As many blocks as a problem holds give the size well enough. */
    const Operation operation = {(unsigned)min_dim(kernel->kernel.operands, MAX_OPERANDS),
                                 .access = kernel->access};
    Problem problem = {&operation,
                       .multiplications = flops / flops_of(FLA_Obj_datatype(leaves[0]), 1)};

    memcpy(problem.operands, leaves, operation.operands * sizeof leaves[0]);
    return plan_for(HIERARCHICAL, &problem).call;
}

FLA_Error FLASH_Kernel_submit(FLASH_Kernel kernel, const FLA_Obj blocks[], const void *arguments,
                              size_t bytes, double flops)
{
    Check check = check_call(__func__);
    FLA_Obj leaves[MAX_TASK_OPERANDS];

    check_pointer(&check, "kernel", kernel);
    if (failed(&check))
        return check.error;
    check_blocks(&check, &kernel->kernel, blocks, leaves);
    if (bytes > 0)
        check_pointer(&check, "arguments", arguments);
    if (bytes > INT_MAX)
        refuse(&check, FLA_SIZE_TOO_LARGE, "bytes is %zu, but at most %d", bytes, INT_MAX);
    if (!(flops >= 0 && flops <= most_flops))
        refuse(&check, FLA_INVALID_VALUE, "flops is %g, not from 0 to %g", flops, most_flops);
    if (failed(&check))
        return check.error;

    Call call = plan_task(kernel, leaves, flops);

    call.function = __func__;
    call.joins_region = true;
    begin_call(&call, (Operands){kernel->kernel.operands, leaves, kernel->access});
    submit_kernel(&call, &(KernelCall){&kernel->kernel, leaves, bytes > 0 ? arguments : NULL, bytes,
                                       everything, .flops = flops});
    return end_call(&call);
}
