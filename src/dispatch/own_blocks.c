#include "dispatch/own_blocks.h"

#include "base/storage.h"

FLA_Obj lay_own_blocks(Check *check, const Plan *plan, FLA_Obj A, dim_t m, dim_t n)
{
    if (!is_leaf(A) || !makes_tasks(plan))
        return A;

    const dim_t sizes[] = {m, n};
    FLA_Obj blocks =
        create_over(check, stored_tile(A),
                    (Blocking){1, &sizes[stored_axis(A, ROWS)], &sizes[stored_axis(A, COLUMNS)]});

    blocks.flags = A.flags;
    return failed(check) ? A : blocks;
}

void drop_own_blocks(FLA_Obj blocks, FLA_Obj A)
{
    if (blocks.base != A.base)
        destroy(blocks);
}

FLA_Error run_on_own_blocks(Check *check, const Plan *plan, const Problem *problem,
                            Algorithm *algorithm, const void *context)
{
    const Operation *operation = problem->operation;
    const double start = plan->is_timed ? FLA_Clock() : 0;
    Call call = plan->call;

    if (failed(check))
        return check->error;
    call.function = check->function;
    call.waiting = MUST_WAIT;
    begin_call(&call, (Operands){operation->operands, problem->operands, operation->access});
    if (is_ok(call.status))
        algorithm(&call, context);

    const FLA_Error status = end_call(&call);

    if (status < FLA_SUCCESS)
        keep(check, status);
    if (plan->is_timed && status == FLA_SUCCESS)
        note_time(problem, plan, FLA_Clock() - start);
    return status;
}
