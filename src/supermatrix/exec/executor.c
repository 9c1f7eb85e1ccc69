#include "supermatrix/exec/executor.h"

#include "backends/cpu/openblas.h"
#include "base/error.h"
#include "base/leaves.h"
#include "supermatrix/graph/region.h"

void await_operands(Operands operands)
{
    for (unsigned k = 0; k < operands.count; k++)
        await_object(operands.objects[k], operands.access[k] == READ ? TO_READ : TO_WRITE);
}

void begin_call(Call *call, Operands operands)
{
    note_call(true);
    set_wait_cause((WaitCause){call->function, NULL});
    call->operands = operands;
    call->joins_region &= inside_region();
    call->status = first_error(call->status, openblas_load());
    if (is_ok(call->status))
        call->status = call->executor->begin(call, operands);
    if (!is_ok(call->status))
        call->executor = &inline_executor; /* which has nothing to end */
}

void submit_kernel(Call *call, const KernelCall *kernel_call)
{
    for (unsigned k = 0; k < kernel_call->kernel->operands && is_ok(call->status); k++) {
        const FLA_Obj *A = &kernel_call->operands[k];

        if (max_dim(A->m, A->n) > INT_MAX ||
            (kernel_call->has_views && max_dim(scalar_rows(*A), scalar_columns(*A)) > INT_MAX))
            call->status =
                (Status){FLA_SIZE_TOO_LARGE, "a block has more than 2^31 - 1 rows or columns"};
    }
    if (is_ok(call->status))
        call->status = call->executor->submit(call, kernel_call);
}

void sync_call(Call *call)
{
    if (is_ok(call->status) && call->executor->sync)
        call->status = call->executor->sync(call);
}

/* Any failure among the tasks already submitted comes before the call's own. */
FLA_Error end_call(Call *call)
{
    FLA_Error status = call->executor->end ? call->executor->end(call) : FLA_SUCCESS;
    const Status own = call->status;

    if (call->joins_region && !is_ok(own))
        status = region_finish_graph((WaitCause){call->function, "it has failed"});
    note_call(false);
    if (own.code < FLA_SUCCESS && own.cause)
        report(own.code, call->function, "%s", own.cause);
    if (status == FLA_SUCCESS)
        status = own.code;
    if (!call->joins_region)
        return status;
    keep_region_failure(status);
    return FLA_SUCCESS;
}
