/* Level-1 and level-2 calls, whose kernels run at once on the host. */
#ifndef TRIFLAME_UTILITIES_VECTOR_CALL_H
#define TRIFLAME_UTILITIES_VECTOR_CALL_H

#include "backends/cpu/cpu.h"
#include "backends/cpu/openblas.h"
#include "dispatch/operation.h"
#include "utilities/arguments.h"

/* Runs one kernel on flat operands, and returns the outcome of the check. */
static inline __attribute__((always_inline)) FLA_Error
run_vector_kernel(Check *check, const Kernel *kernel, Arguments arguments, const FLA_Obj operands[])
{
    const Status loaded = openblas_load();
    Tile tiles[MAX_OPERANDS];

    if (check_status(check, first_error(loaded, openblas_require(VECTOR_ROUTINES))) != FLA_SUCCESS)
        return check->error;
    if (may_need_waiting())
        await_operands((Operands){kernel->operands, operands, kernel->access});
    tiles_of(&(KernelCall){kernel, .operands = operands}, tiles);
    return check_status(check, run_small(kernel, &arguments, tiles));
}

#endif
