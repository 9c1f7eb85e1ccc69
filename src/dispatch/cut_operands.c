#include "dispatch/cut_operands.h"

#include "base/storage.h"

/* With A's block sizes and flags, but with its blocks starting where it does. */
static FLA_Obj copy_in_whole_blocks(Check *check, FLA_Obj A)
{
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

FLA_Error run_on_whole_blocks(Check *check, Entry entry, const Problem *problem)
{
    const Operation *operation = problem->operation;
    Problem on_copies = *problem;

    for (unsigned k = 0; k < operation->operands; k++) {
        if (problem->operands[k].base->cuts_blocks)
            on_copies.operands[k] = copy_in_whole_blocks(check, problem->operands[k]);
    }

    const FLA_Error status = failed(check) ? check->error : plan_and_run(check, entry, &on_copies);

    for (unsigned k = 0; k < operation->operands; k++) {
        const FLA_Obj copy = unflagged(on_copies.operands[k]);

        if (!problem->operands[k].base->cuts_blocks || !copy.base)
            continue;
        explain_waits(check->function, "it works on a copy of a part that cuts through blocks");
        await_object(copy, TO_WRITE);
        if (operation->access[k] != READ)
            copy_object(copy, unflagged(problem->operands[k]));
        free(destroy(copy));
    }
    return status;
}
