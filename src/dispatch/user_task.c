/* Checks and submits a task that runs a program's own kernel. */
#include "base/leaves.h"
#include "base/settings.h"
#include "dispatch/plan.h"
#include "supermatrix/graph/graph.h"
#include "supermatrix/graph/region.h"
#include "supermatrix/graph/user_kernel.h"
#include "supermatrix/sched/scheduler.h"

/* The timeline prints flops as a 64-bit integer. */
static const double most_flops = 1e18;

typedef struct OperandName {
    char text[sizeof "blocks[4294967295]"];
} OperandName;

/* Every submission makes these, and snprintf would cost more than its checks. */
static OperandName name_of(unsigned operand)
{
    OperandName name = {"blocks["};
    char *next = name.text + strlen("blocks[");
    unsigned unit = 1;

    while (operand / unit >= 10)
        unit *= 10;
    for (; unit > 0; unit /= 10)
        *next++ = (char)('0' + operand / unit % 10);
    *next = ']';
    return name;
}

/* Returns the view, or the leaf if that is all that the view holds. */
static FLA_Obj check_operand_of_task(Check *check, const char *name, FLA_Obj A)
{
    check_stored(check, name, A);
    if (failed(check))
        return A;
    while (!is_leaf(A) && A.m == 1 && A.n == 1)
        A = block_at(A, 0, 0);
    if (is_empty(A))
        refuse(check, FLA_INVALID_VALUE, "%s is %lu by %lu, and has no elements", name,
               scalar_rows(A), scalar_columns(A));
    else if (A.base->cuts_blocks)
        refuse(check, FLA_NONCONFORMAL_BLOCKS, "%s cuts through blocks: pass its leaves instead",
               name);
    else if (!is_leaf(A) && max_dim(scalar_rows(A), scalar_columns(A)) > INT_MAX)
        refuse(check, FLA_SIZE_TOO_LARGE, "%s has more than 2^31 - 1 rows or columns", name);
    return A;
}

/* Fills `operands`, and returns whether any is a view of many blocks. */
static bool check_blocks(Check *check, const Kernel *kernel, const FLA_Obj blocks[],
                         FLA_Obj operands[])
{
    bool has_views = false;

    check_pointer(check, "blocks", blocks);
    for (unsigned k = 0; k < kernel->operands && !failed(check); k++) {
        operands[k] = check_operand_of_task(check, name_of(k).text, blocks[k]);
        for (unsigned earlier = 0; earlier < k && !failed(check); earlier++) {
            if ((kernel->access[earlier] | kernel->access[k]) & WRITE &&
                objects_overlap(operands[earlier], operands[k]))
                check_apart(check, name_of(earlier).text, operands[earlier], name_of(k).text,
                            operands[k]);
        }
        has_views |= !failed(check) && !is_leaf(operands[k]);
    }
    return has_views;
}

/* The executor and its settings. */
static Call plan_task(const UserKernel *kernel, const FLA_Obj operands[], double flops)
{
    const Call *outer = call_of_running_variant();

    if (inside_task() || !FLASH_Queue_get_enabled())
        return inline_plan().call;

    /* One task seldom pays for a GPU, but among others there it saves copying its blocks back. */
    const bool is_among_others =
        ((region_graph() && region_graph()->used_devices) || (outer && outer->uses_devices)) &&
        preferred_devices() != DEVICES_NONE;
    const bool can_use_devices = kernel->on_cuda != NULL;

    if (!can_use_devices || is_among_others)
        return (Call){
            .executor = &graph_executor, .status = status_ok, .uses_devices = can_use_devices};

    /* The first few blocks are enough to estimate the size of the problem. */
    const Operation operation = {(unsigned)min_dim(kernel->kernel.operands, MAX_OPERANDS),
                                 .access = kernel->access};
    Problem problem = {&operation,
                       .multiplications = flops / flops_of(FLA_Obj_datatype(operands[0]), 1)};

    memcpy(problem.operands, operands, operation.operands * sizeof operands[0]);
    return plan_for(HIERARCHICAL, &problem).call;
}

/* In a variant: the row of the call's matrix at which a task's output starts. Otherwise 0. */
static dim_t pivot_offset(Operands operands)
{
    const Call *outer = call_of_running_variant();
    unsigned k = operands.count - 1;

    while (k > 0 && operands.access[k] == READ)
        k--;
    return outer ? first_row_of(outer, operands.objects[k]) : 0;
}

FLA_Error FLASH_Kernel_submit(FLASH_Kernel kernel, const FLA_Obj blocks[], const void *arguments,
                              size_t bytes, double flops)
{
    Check check = check_call(__func__);

    check_pointer(&check, "kernel", kernel);
    if (failed(&check))
        return check.error;

    const unsigned count = kernel->kernel.operands;
    FLA_Obj few[MAX_OPERANDS] = {{0}};
    FLA_Obj *operands = count <= MAX_OPERANDS ? few : calloc(count, sizeof *operands);

    if (!operands)
        return refuse(&check, FLA_OUT_OF_MEMORY, "no memory for %u operands", count);

    const bool has_views = check_blocks(&check, &kernel->kernel, blocks, operands);

    if (bytes > 0)
        check_pointer(&check, "arguments", arguments);
    if (bytes > INT_MAX)
        refuse(&check, FLA_SIZE_TOO_LARGE, "bytes is %zu, but at most %d", bytes, INT_MAX);
    if (!(flops >= 0 && flops <= most_flops))
        refuse(&check, FLA_INVALID_VALUE, "flops is %g, not from 0 to %g", flops, most_flops);
    if (!failed(&check)) {
        Call call = plan_task(kernel, operands, flops);

        call.function = __func__;
        call.joins_region = true;
        begin_call(&call, (Operands){count, operands, kernel->access});
        submit_kernel(&call,
                      &(KernelCall){&kernel->kernel, operands, bytes > 0 ? arguments : NULL, bytes,
                                    everything, .first_row = pivot_offset(call.operands),
                                    .has_views = has_views, .flops = flops});
        keep(&check, end_call(&call));
    }
    if (operands != few)
        free(operands);
    return check.error;
}
