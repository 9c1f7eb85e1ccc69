/* Checks for the arguments that only the utilities have, and the way to their kernels. */
#ifndef TRIFLAME_UTILITIES_ARGUMENTS_H
#define TRIFLAME_UTILITIES_ARGUMENTS_H

#include "backends/cpu/cpu.h"
#include "backends/cpu/openblas.h"
#include "dispatch/entry.h"
#include "dispatch/operation.h"

void check_any_diag(Check *check, FLA_Diag diag); /* FLA_ZERO_DIAG too */

/* A 1 by 1 object that can be written, in A's datatype or its real one. */
void check_result(Check *check, const char *name, FLA_Obj result, FLA_Obj A);

/* A flat floating-point matrix whose sizes BLAS can count. */
void check_blas_matrix(Check *check, const char *name, FLA_Obj A);

/* The same for a vector, which is returned as a column. */
FLA_Obj check_blas_vector(Check *check, const char *name, FLA_Obj x);

/* The same, with the datatype of A and the length of one of its axes. */
FLA_Obj check_vector_along(Check *check, const char *name, FLA_Obj x, const char *a_name, FLA_Obj A,
                           Axis axis);

static inline FLA_Obj conjugated_by(FLA_Conj conj, FLA_Obj x)
{
    return conj == FLA_CONJUGATE ? conjugated(x) : x;
}

/* Runs one kernel on flat operands, at once on the host, and returns the outcome of the check. */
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
