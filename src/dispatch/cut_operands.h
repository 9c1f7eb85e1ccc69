/* Algorithms need whole blocks, so an operand that cuts through blocks is replaced by a copy. */
#ifndef TRIFLAME_DISPATCH_CUT_OPERANDS_H
#define TRIFLAME_DISPATCH_CUT_OPERANDS_H

#include "dispatch/dispatch.h"

static inline bool has_cut_operand(const Problem *problem)
{
    for (unsigned k = 0; k < problem->operation->operands; k++) {
        if (problem->operands[k].base->cuts_blocks)
            return true;
    }
    return false;
}

/*
 * A itself, or if it cuts through blocks a copy with its block sizes and flags. On an error the
 * result has no base. The second call waits for such a copy, and frees it.
 */
FLA_Obj in_whole_blocks(Check *check, FLA_Obj A);
void drop_whole_blocks(const Check *check, FLA_Obj copy, FLA_Obj A, bool is_written);

/* plan_and_run for such a problem. Even in a region, it waits for the tasks on the copies. */
FLA_Error run_on_whole_blocks(Check *check, Entry entry, const Problem *problem);

#endif
