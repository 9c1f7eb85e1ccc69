/* Level-1 and level-2 calls, whose kernels run at once on the host. */
#ifndef TRIFLAME_UTILITIES_VECTOR_CALL_H
#define TRIFLAME_UTILITIES_VECTOR_CALL_H

#include "backends/cpu/cpu.h"
#include "backends/cpu/openblas.h"
#include "backends/cpu/vector_kernels.h"
#include "base/leaves.h"
#include "dispatch/operation.h"

/* Runs one kernel on flat operands, and returns the outcome of the check. */
static inline __attribute__((always_inline)) FLA_Error
run_vector_kernel(Check *check, const Kernel *kernel, Arguments arguments, const FLA_Obj operands[])
{
    const Status loaded = openblas_load();

    if (check_status(check, first_error(loaded, openblas_require(VECTOR_ROUTINES))) != FLA_SUCCESS)
        return check->error;
    if (!may_need_waiting()) {
        Tile tiles[MAX_OPERANDS];

        tiles_of(&(KernelCall){kernel, .operands = operands}, tiles);
        return check_status(check, run_small(kernel, &arguments, tiles));
    }

    Call call = {check->function, &inline_executor, status_ok, .is_external = true};

    begin_call(&call, (Operands){kernel->operands, operands, kernel->access});
    submit(&call, kernel, arguments, operands);
    keep(check, end_call(&call));
    return check->error;
}

#endif
