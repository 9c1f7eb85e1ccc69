/* Between pivots that count from their own rows, and LAPACK's, which count all rows from 1. */
#include "batch/checks.h"
#include "lapack/lu.h"
#include "supermatrix/exec/memory_space.h"

/* Each column is a vector of pivots. The sums are unsigned, so that overflow wraps round. */
static Status run_shift(const KernelContext *context, const void *given, const Tile tiles[])
{
    const int sign = *(const FLA_Pivot_type *)given == FLA_LAPACK_PIVOTS ? 1 : -1;
    const Tile p = tiles[0];
    unsigned *pivots = tile_address(p);

    if (context->routines->shift_pivots)
        return context->routines->shift_pivots(context->stream, sign, p);
    for (dim_t k = 0; k < p.n; k++) {
        for (unsigned i = 0; i < p.m; i++)
            pivots[i * p.rs + k * p.cs] += (unsigned)sign * (i + 1);
    }
    return status_ok;
}

static const Kernel shift_kernel = {"shift", OPERANDS(READ_WRITE), .needs = {NEEDED(shift_pivots)},
                                    .run = run_shift};

static FLA_Error shift(const char *function, FLA_Pivot_type type, FLA_Batch p)
{
    Check check = check_call(function);

    if (type != FLA_NATIVE_PIVOTS && type != FLA_LAPACK_PIVOTS)
        refuse(&check, FLA_INVALID_VALUE, "type is %d, not FLA_NATIVE_PIVOTS or FLA_LAPACK_PIVOTS",
               type);
    check_vector_of_ints(&check, FLAT, p.first);
    check_output_batch(&check, "p", p);
    if (failed(&check) || is_empty(p.first))
        return check.error;
    p.first = as_column(p.first);
    space_queue(space_of(&check, p.first), &shift_kernel, &type, (Tile[]){columns_in(p)});
    return check.error;
}

FLA_Error FLA_Shift_pivots_to(FLA_Pivot_type type, FLA_Obj p)
{
    return shift(__func__, type, (FLA_Batch){p, 1, 0});
}

FLA_Error FLA_Shift_pivots_to_batch(FLA_Pivot_type type, FLA_Batch p)
{
    return shift(__func__, type, emptied_if(p.count == 0, p, &(Base){0}));
}
