#include "blas/problem.h"

#include "base/storage.h"
#include "blas/plan.h"
#include "blas/variants.h"

_Thread_local Choices choices_of_call;

void check_operand(Check *check, Entry entry, const char *name, FLA_Obj A)
{
    check_matrix(check, name, A);
    if (entry != HIERARCHICAL)
        check_flat(check, name, A);
}

void check_input(Check *check, Entry entry, const char *name, FLA_Obj A, const char *output_name,
                 FLA_Obj output)
{
    check_operand(check, entry, name, A);
    check_same_datatype(check, name, A, output_name, output);
    check_apart(check, name, A, output_name, output);
}

void check_input_or_output(Check *check, Entry entry, const char *name, FLA_Obj A,
                           const char *output_name, FLA_Obj output)
{
    check_object(check, name, A);
    if (!is_same_view(A, output))
        check_input(check, entry, name, A, output_name, output);
}

FLA_Obj on_gpu(FLA_Obj A, void *memory, Base *base)
{
    if (!is_object(A) || !is_leaf(A) || is_constant(A))
        return A;
    return object_over(tile_packed(A.base->datatype, A.m, A.n, memory), base);
}

static FLA_Error run(const char *function, Entry entry, Plan plan, const Problem *problem)
{
    Operation operation = {.function = function,
                           .route = plan.route,
                           .joins_region = entry == HIERARCHICAL,
                           .writes_all = problem->writes_all,
                           .status = plan.status,
                           .backend = plan.backend};

    operation_begin(&operation, problem->operands, problem->count);

    /* A task that this thread runs meanwhile may make calls of its own. */
    const Choices outer = choices_of_call;

    choices_of_call = plan.choices;
    if (is_ok(operation.status))
        problem->algorithm(problem);
    choices_of_call = outer;
    return operation_end(&operation);
}

static FLA_Error run_by_blocks(Check *check, Plan plan, Problem problem)
{
    const Blocking blocking = {1, &plan.block_size, &plan.block_size};

    for (unsigned k = 0; k < problem.count; k++) {
        const FLA_Obj flat = problem.operands[k];

        problem.operands[k] = create_over(check, stored_tile(flat), blocking);
        problem.operands[k].flags = flat.flags;
    }

    const FLA_Error status =
        failed(check) ? check->error : run(check->function, FLAT, plan, &problem);

    for (unsigned k = 0; k < problem.count && problem.operands[k].base; k++)
        destroy(problem.operands[k]);
    return status;
}

FLA_Error solve(Check *check, Entry entry, Problem problem)
{
    if (is_empty(problem.operands[problem.count - 1]))
        return FLA_SUCCESS;

    const Plan plan = plan_for(entry, &problem);

    return plan.block_size ? run_by_blocks(check, plan, problem)
                           : run(check->function, entry, plan, &problem);
}
