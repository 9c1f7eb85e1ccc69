#include "dispatch/dispatch.h"

#include "backends/cpu/cpu.h"
#include "backends/cpu/openblas.h"
#include "backends/cpu/tiny.h"
#include "base/cache_hooks.h"
#include "base/leaves.h"
#include "base/memory.h"
#include "base/services.h"
#include "base/storage.h"
#include "blas/variants.h"
#include "dispatch/plan.h"
#include "dispatch/recovery.h"
#include "supermatrix/exec/options.h"

enum {
    /* A quarter of the fixed part of a call's workspace. The rest is for the routines. */
    MOST_PACKED_BYTES = 64 << 20
};

_Thread_local Choices choices_of_call;

void examine_operand(Check *check, Entry entry, const char *name, FLA_Obj A)
{
    check_matrix_anywhere(check, name, A);
    if (entry == EXTERNAL)
        check_on_host(check, name, A);
    if (entry != HIERARCHICAL)
        check_flat(check, name, A);
}

void examine_input(Check *check, Entry entry, const char *name, FLA_Obj A, const char *output_name,
                   FLA_Obj output)
{
    examine_operand(check, entry, name, A);
    check_same_memory(check, name, A, output_name, output);
    check_same_datatype(check, name, A, output_name, output);
    check_apart(check, name, A, output_name, output);
}

FLA_Obj on_gpu(FLA_Obj A, void *memory, Base *base)
{
    if (!is_object(A) || !is_leaf(A) || is_constant(A))
        return A;
    return object_over(tile_packed(A.base->datatype, A.m, A.n, memory), base);
}

static FLA_Error run_on_operands(Operation *operation, Choices choices, const Problem *problem)
{
    operation_begin(operation, problem->operands, problem->count);

    /* A task that this thread runs meanwhile may make calls of its own. */
    const Choices outer = choices_of_call;

    choices_of_call = choices;
    if (is_ok(operation->status))
        problem->algorithm(problem);
    choices_of_call = outer;
    return operation_end(operation);
}

static FLA_Obj blocks_over(Check *check, const Plan *plan, FLA_Obj flat, bool is_first)
{
    const dim_t width = plan->panel_width && !is_first ? plan->panel_width : plan->block_size;
    const dim_t levels[2][2] = {{plan->group_side, plan->block_size}, {plan->group_side, width}};
    const dim_t skipped = plan->group_side ? 0 : 1;
    const Blocking blocking = {2 - skipped, levels[stored_axis(flat, ROWS)] + skipped,
                               levels[stored_axis(flat, COLUMNS)] + skipped};
    FLA_Obj blocks = create_over(check, stored_tile(flat), blocking);

    if (!failed(check) && is_on_device(flat))
        attach_device_array(blocks, stored_tile(flat), flat.base->location);
    if (!failed(check))
        blocks.base->resident = resident_copies_of(flat); /* on loan: destroy leaves it alone */
    blocks.flags = flat.flags;
    return blocks;
}

/* It only saves time, so a call goes on without it if memory is short. */
static FLA_Obj create_workspace(Check *check, const Plan *plan, FLA_Obj like)
{
    const dim_t order = plan->workspace_side * plan->block_size;
    Tile array = tile_packed(like.base->datatype, order, order, NULL);

    if (order > 0 && !failed(check) && fits_in_memory((double)tile_bytes(array)))
        array.memory = allocate_aligned(tile_bytes(array));
    if (!array.memory)
        return (FLA_Obj){0};
    prefer_huge_pages(array.memory, tile_bytes(array));

    const FLA_Obj blocks =
        create_over(check, array, (Blocking){1, &plan->block_size, &plan->block_size});

    if (failed(check))
        free(array.memory);
    return tile_runs_by_rows(tile_of(like)) ? transposed(blocks) : blocks;
}

static FLA_Error run_by_blocks(Check *check, Operation *operation, const Plan *plan,
                               Problem problem)
{
    problem.workspace = create_workspace(check, plan, problem.operands[0]);
    for (unsigned k = 0; k < problem.count; k++)
        problem.operands[k] = blocks_over(check, plan, problem.operands[k], k == 0);

    const FLA_Error status =
        failed(check) ? check->error : run_on_operands(operation, plan->choices, &problem);

    for (unsigned k = 0; k < problem.count && problem.operands[k].base; k++)
        destroy(problem.operands[k]);
    if (problem.workspace.base)
        free(destroy(problem.workspace));
    return status;
}

static FLA_Error run(Check *check, Operation *operation, const Plan *plan, const Problem *problem)
{
    return plan->block_size ? run_by_blocks(check, operation, plan, *problem)
                            : run_on_operands(operation, plan->choices, problem);
}

/* The most bytes that any one of its kernel calls packs. */
static size_t most_packed(Check *check, const Plan *plan, const Problem *problem)
{
    Operation rehearsal = {
        .function = check->function, .route = ROUTE_REHEARSAL, .status = status_ok};

    keep(check, run(check, &rehearsal, plan, problem));
    return failed(check) ? 0 : rehearsal.most_packed;
}

/* A kernel packs whole operands that BLAS cannot take. Blocks bound the workspace for that. */
static void bound_packing(Check *check, Plan *plan, const Problem *problem)
{
    dim_t longest = 0;

    for (unsigned k = 0; k < problem->count; k++)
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
}

/* On the cores, only packing can fail once the output has begun to change. */
static bool can_fail_midway(Check *check, const Plan *plan, const Problem *problem)
{
    return is_ok(plan->status) && (plan->route == ROUTE_DEVICES ||
                                   (plan->block_size && most_packed(check, plan, problem) > 0));
}

FLA_Error solve(Check *check, Entry entry, Problem problem)
{
    if (is_empty(problem.operands[problem.count - 1]))
        return FLA_SUCCESS;

    const DropInCall *drop_in = drop_in_call;
    Plan plan = drop_in && drop_in->resources == CALLING_THREAD_ONLY
                    ? (Plan){ROUTE_INLINE, .status = status_ok}
                    : plan_for(entry, &problem);
    Operation operation = {.function = check->function,
                           .route = plan.route,
                           .joins_region = entry == HIERARCHICAL,
                           .writes_all = problem.writes_all,
                           .status = plan.status,
                           .backend = plan.backend,
                           .device = plan.device,
                           .cpu_share = plan.cpu_share};

    if (plan.route == ROUTE_STREAM)
        bound_packing(check, &plan, &problem);

    const double start = plan.is_timed ? FLA_Clock() : 0;
    const Tile saved = drop_in && can_fail_midway(check, &plan, &problem)
                           ? save_output(check, drop_in)
                           : (Tile){0};
    const FLA_Error status = failed(check) ? check->error : run(check, &operation, &plan, &problem);

    restore_on_error(status, saved, drop_in);
    if (plan.is_timed && status == FLA_SUCCESS)
        note_time(&problem, &plan, FLA_Clock() - start);
    return status;
}

bool allows_short_route(Choices families)
{
    return !(current_choices() & families) && !FLASH_Queue_get_block_size() &&
           preferred_devices() != DEVICES_NAMED && !may_need_waiting() && is_ok(openblas_load());
}

FLA_Error run_at_once(Check *check, const Kernel *kernel, const Arguments *arguments,
                      const Tile tiles[])
{
    int pivot = FLA_SUCCESS;

    if (run_if_tiny(kernel, arguments, tiles, &pivot))
        return pivot;

    const Status status = run_directly(tuned_routines(), kernel, arguments, tiles);

    return status.code < FLA_SUCCESS ? check_status(check, status) : status.code;
}
