#include "dispatch/cut_operands.h"

#include "base/storage.h"

FLA_Obj in_whole_blocks(Check *check, FLA_Obj A)
{
    if (!A.base->cuts_blocks)
        return A;

    const FLA_Obj stored = unflagged(A);
    dim_t b_m[MAX_DEPTH];
    dim_t b_n[MAX_DEPTH];
    const Blocking blocking = {FLASH_Obj_blocksizes(stored, b_m, b_n), b_m, b_n};
    FLA_Obj copy = create_with_memory(
        check, tile_packed(A.base->datatype, scalar_rows(stored), scalar_columns(stored), NULL),
        blocking);

    if (copy.base)
        copy_object(stored, copy);
    copy.flags = A.flags;
    return copy;
}

void drop_whole_blocks(const Check *check, FLA_Obj copy, FLA_Obj A, bool is_written)
{
    if (!A.base->cuts_blocks || !copy.base)
        return;
    copy = unflagged(copy);
    explain_waits(check->function, "it works on a copy of a part that cuts through blocks");
    await_object(copy, TO_WRITE);
    if (is_written)
        copy_object(copy, unflagged(A));
    free(destroy(copy));
}

FLA_Error run_on_whole_blocks(Check *check, Entry entry, const Problem *problem)
{
    const Operation *operation = problem->operation;
    Problem on_copies = *problem;

    for (unsigned k = 0; k < operation->operands; k++)
        on_copies.operands[k] = in_whole_blocks(check, problem->operands[k]);

    const FLA_Error status = failed(check) ? check->error : plan_and_run(check, entry, &on_copies);

    for (unsigned k = 0; k < operation->operands; k++)
        drop_whole_blocks(check, on_copies.operands[k], problem->operands[k],
                          operation->access[k] != READ);
    return status;
}
