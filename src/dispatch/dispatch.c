#include "dispatch/dispatch.h"

#include "backends/cpu/openblas.h"
#include "base/leaves.h"
#include "base/settings.h"
#include "base/storage.h"
#include "base/workspace.h"
#include "dispatch/collective.h"
#include "dispatch/cut_operands.h"
#include "dispatch/plan.h"
#include "dispatch/recovery.h"
#include "dispatch/scratch.h"

static Operands operands_of(const Problem *problem)
{
    return (Operands){problem->operation->operands, problem->operands, problem->operation->access};
}

static FLA_Error run_on_operands(Call *call, const Plan *plan, const Problem *problem)
{
    Variants variants = plan->variants;

    call->variants = &variants;
    call->waiting = waiting_of(problem->operation, &problem->arguments);
    begin_call(call, operands_of(problem));
    if (is_ok(call->status))
        problem->operation->algorithm(call, problem);
    call->variants = NULL;
    return end_call(call);
}

/* Gives the problem any workspace that it must have, in the memory of its output. */
static FLA_Error run_with_workspace(Check *check, Call *call, const Plan *plan, Problem problem)
{
    if (!problem.operation->workspace_width)
        return run_on_operands(call, plan, &problem);

    const FLA_Obj output = output_of_problem(&problem);
    const bool is_dry = call->executor == &dry_run_executor;
    const Scratch workspace = (is_dry ? describe_scratch_like : create_scratch_like)(
        check, output, scalar_rows(output), problem.operation->workspace_width(output));

    problem.workspace = workspace.object;

    const FLA_Error status = failed(check) ? check->error : run_on_operands(call, plan, &problem);

    free_scratch(workspace);
    return status == FLA_SUCCESS ? check->error : status;
}

static FLA_Obj blocks_over(Check *check, const Plan *plan, FLA_Obj flat, unsigned operand)
{
    const dim_t inner = plan->inner_size ? plan->inner_size : plan->block_size;
    const dim_t outer = plan->panel_width ? plan->panel_width : plan->block_size;
    const dim_t height = operand == 1 ? inner : plan->block_size;
    const dim_t width = operand == 0 ? inner : outer;
    const dim_t levels[2][2] = {{plan->group_side, height}, {plan->group_side, width}};
    const dim_t skipped = plan->group_side ? 0 : 1;
    const Blocking blocking = {2 - skipped, levels[stored_axis(flat, ROWS)] + skipped,
                               levels[stored_axis(flat, COLUMNS)] + skipped};
    FLA_Obj blocks = create_located(check, flat.base->location, stored_tile(flat), blocking);

    if (!failed(check))
        blocks.base->resident = root_of(flat)->resident; /* on loan: destroy leaves it alone */
    blocks.flags = flat.flags;
    return blocks;
}

/* This workspace only saves time, so a call goes on without it if memory is short. */
static FLA_Obj create_optional_workspace(Check *check, const Plan *plan, FLA_Obj like)
{
    const dim_t order = plan->has_workspace ? rows(like) : 0;
    const Tile shape = tile_packed(like.base->datatype, order, order, NULL);
    void *memory = order > 0 && !failed(check) ? acquire_host_workspace(tile_bytes(shape)) : NULL;

    if (!memory)
        return (FLA_Obj){0};

    const FLA_Obj blocks =
        create_over(check, shape, (Blocking){1, &plan->block_size, &plan->block_size});

    if (failed(check))
        release_host_workspace(memory);
    else
        attach_blocks(blocks, memory);
    return tile_runs_by_rows(tile_of(like)) ? transposed(blocks) : blocks;
}

static FLA_Error run_by_blocks(Check *check, Call *call, const Plan *plan, Problem problem)
{
    problem.workspace = create_optional_workspace(check, plan, problem.operands[0]);
    for (unsigned k = 0; k < problem.operation->operands; k++)
        problem.operands[k] = blocks_over(check, plan, problem.operands[k], k);

    const FLA_Error status =
        failed(check) ? check->error : run_with_workspace(check, call, plan, problem);

    for (unsigned k = 0; k < problem.operation->operands && problem.operands[k].base; k++)
        destroy(problem.operands[k]);
    if (problem.workspace.base)
        release_host_workspace(destroy(problem.workspace));
    return status;
}

static FLA_Error run(Check *check, Call *call, const Plan *plan, const Problem *problem)
{
    return plan->block_size ? run_by_blocks(check, call, plan, *problem)
                            : run_with_workspace(check, call, plan, *problem);
}

/* The most bytes that any one of its kernel calls packs. */
static size_t most_packed(Check *check, const Plan *plan, const Problem *problem)
{
    Call dry_run = {check->function, &dry_run_executor, .status = status_ok};

    keep(check, run(check, &dry_run, plan, problem));
    return failed(check) ? 0 : dry_run.most_packed;
}

/* A kernel packs whole operands that BLAS cannot take. Blocks bound the workspace for that. */
static void bound_packing(Check *check, Plan *plan, const Problem *problem)
{
    dim_t longest = 0;

    for (unsigned k = 0; k < problem->operation->operands; k++)
        longest = max_dim(longest, max_dim(problem->operands[k].m, problem->operands[k].n));
    if (plan->block_size)
        longest = min_dim(longest, plan->block_size);
    while (longest > LARGEST_DEVICE_BLOCK &&
           most_packed(check, plan, problem) > MOST_PACKED_BYTES) {
        plan->block_size = LARGEST_DEVICE_BLOCK;
        while (4 * plan->block_size < longest)
            plan->block_size *= 4;
        longest = plan->block_size;
    }
    if (problem->operation->workspace_width) /* which may be nearly two blocks */
        plan->block_size = min_dim(plan->block_size, LARGEST_DEVICE_BLOCK / 2);
}

/*
 * On the cores, only packing can fail once the output has begun to change. A lone int, which a dry
 * run counts too, is on the stack there. All the kernels of an operation that partitions
 * itself pack.
 */
static bool can_fail_midway(Check *check, const Plan *plan, const Problem *problem)
{
    return is_ok(plan->call.status) && (plan->call.uses_devices || plan->call.late_devices_need ||
                                        problem->operation->partitions_itself ||
                                        most_packed(check, plan, problem) > sizeof(int));
}

/* A call from a program's variant is a step of the call that runs the variant, and has its plan. */
static void run_as_step(Call *call, const Problem *problem)
{
    Variants *outer = call->variants;
    Variants variants = *outer;

    call->variants = &variants;
    call->waiting = waiting_of(problem->operation, &problem->arguments);
    if (is_ok(call->status))
        call->status = call->executor->begin(call, operands_of(problem));
    if (is_ok(call->status))
        problem->operation->algorithm(call, problem);
    call->variants = outer;
}

/* Workspace is freed when its call returns, so such a call waits for its own tasks. */
static bool may_leave_tasks(Entry entry, const Problem *problem)
{
    return entry == HIERARCHICAL && !problem->operation->workspace_width;
}

FLA_Error run_plan(Check *check, Entry entry, Plan plan, const Problem *problem)
{
    const DropInCall *drop_in = drop_in_call;
    Call call = plan.call;

    call.function = check->function;
    call.joins_region = may_leave_tasks(entry, problem);
    if (problem->operation->partitions_itself)
        plan.block_size = 0;
    else if (call.executor == &stream_executor)
        bound_packing(check, &plan, problem);

    const double start = plan.is_timed ? FLA_Clock() : 0;
    void *saved =
        drop_in && can_fail_midway(check, &plan, problem) ? save_output(check, drop_in) : NULL;
    const FLA_Error status = failed(check) ? check->error : run(check, &call, &plan, problem);

    restore_on_error(status, saved, drop_in);
    if (plan.is_timed && status == FLA_SUCCESS)
        note_time(problem, &plan, FLA_Clock() - start);
    return status;
}

FLA_Error plan_and_run(Check *check, Entry entry, const Problem *problem)
{
    const FLA_Obj output = output_of_problem(problem);
    Call *outer = may_leave_tasks(entry, problem) ? call_of_running_variant() : NULL;

    if (entry == DISTRIBUTED)
        return hold_distributed_problem(problem);
    if (is_empty(output))
        return FLA_SUCCESS;
    if (entry == HIERARCHICAL && has_cut_operand(problem))
        return run_on_whole_blocks(check, entry, problem);
    if (outer && is_on_device(output) == (outer->executor == &stream_executor)) {
        run_as_step(outer, problem);
        return FLA_SUCCESS;
    }

    const bool is_confined = drop_in_call && drop_in_call->resources == CALLING_THREAD_ONLY;

    return run_plan(check, entry, is_confined ? inline_plan() : plan_for(entry, problem), problem);
}

atomic_bool has_skipped_plan;

bool can_skip_plan(void)
{
    if (!small_problems_stay_whole() || may_need_waiting() || !is_ok(openblas_load()))
        return false;
    if (!has_skipped_plan)
        has_skipped_plan = true;
    return true;
}
