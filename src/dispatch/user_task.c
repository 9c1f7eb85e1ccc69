/* The front door for a task of a program's own kernel. */
#include "dispatch/plan.h"
#include "supermatrix/exec/options.h"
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

static Plan plan_task(const UserCall *call, const FLA_Obj leaves[])
{
    const unsigned count = call->kernel->kernel.operands;

    if (inside_task() || !FLASH_Queue_get_enabled())
        return (Plan){ROUTE_INLINE, .status = status_ok};
    if (!call->kernel->on_cuda)
        return (Plan){ROUTE_CPU, .status = status_ok};

    /* One task seldom pays for a GPU, but among others there it saves its blocks the trip home. */
    if (region_uses_devices() && preferred_devices() != DEVICES_NONE)
        return (Plan){ROUTE_DEVICES, .status = status_ok};

    /* As many blocks as a problem holds give the size well enough. */
    Problem problem = {.count = (unsigned)min_dim(count, MAX_OPERANDS)};

    memcpy(problem.operands, leaves, problem.count * sizeof leaves[0]);
    problem.multiplications = call->flops / flops_of(FLA_Obj_datatype(problem.operands[0]), 1);
    return plan_for(HIERARCHICAL, &problem);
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

    UserCall call = {kernel, bytes > 0 ? arguments : NULL, bytes, .flops = flops};
    const Plan plan = plan_task(&call, leaves);
    Operation operation = {.function = __func__,
                           .route = plan.route,
                           .joins_region = true,
                           .access = kernel->access,
                           .status = plan.status};

    operation_begin(&operation, leaves, kernel->kernel.operands);
    call.claims = region_claims();
    submit(&kernel->kernel, (Arguments){.user = &call}, leaves);
    return operation_end(&operation);
}
