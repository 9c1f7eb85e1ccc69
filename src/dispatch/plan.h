/* Where a problem runs, and in what blocks. */
#ifndef TRIFLAME_DISPATCH_PLAN_H
#define TRIFLAME_DISPATCH_PLAN_H

#include <stdint.h>

#include "dispatch/dispatch.h"
#include "supermatrix/sched/cost_model.h"

enum {
    /* A quarter of the fixed part of a call's workspace. The rest is for the routines. */
    MOST_PACKED_BYTES = 64 << 20
};

typedef struct Plan {
    Call call; /* its executor and that one's settings; an error if named devices are missing */
    Variants variants;
    dim_t block_size;   /* to lay over flat operands; 0 leaves the operands as they are */
    dim_t group_side;   /* in blocks, if those are gathered into a second level */
    dim_t panel_width;  /* if not 0, the width of the blocks of all operands but the first */
    dim_t inner_size;   /* if not 0, the width of A's blocks and the height of B's, in C := A B */
    bool has_workspace; /* like the first operand, but with each block in one piece */
    bool is_timed;
} Plan;

/* The calling thread does all the work, on the operands as they are. */
static inline Plan inline_plan(void)
{
    return (Plan){.call = {.executor = &inline_executor, .status = status_ok}};
}

/*
 * For algorithms whose tasks take whole block columns. The first is the widest block column that
 * suits every device's cache. The second counts the columns that all the caches hold together, and
 * is SIZE_MAX for a call that uses none.
 */
dim_t widest_cached_column(FLA_Datatype type, dim_t length);
dim_t columns_in_caches(const Call *call, FLA_Obj A);

Plan plan_for(Entry entry, const Problem *problem);

/* Runs a problem that is not empty. One plan may serve many problems of one shape. */
FLA_Error run_plan(Check *check, Entry entry, Plan plan, const Problem *problem);

/* After a timed plan has succeeded, so that later ones can do better. */
void note_time(const Problem *problem, const Plan *plan, double seconds);

#endif
