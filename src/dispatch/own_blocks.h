/* For an algorithm that lays its own blocks, because its workspace depends on them. */
#ifndef TRIFLAME_DISPATCH_OWN_BLOCKS_H
#define TRIFLAME_DISPATCH_OWN_BLOCKS_H

#include "dispatch/plan.h"

typedef void Algorithm(Call *call, const void *context);

static inline bool makes_tasks(const Plan *plan)
{
    return plan->call.executor == &graph_executor;
}

/* Whether any kernel may run on a device. */
static inline bool reaches_devices(const Plan *plan)
{
    return plan->call.uses_devices || plan->call.executor == &stream_executor;
}

/* Tasks need blocks. So this is A in m by n blocks if it is flat and the plan makes tasks, or A. */
FLA_Obj lay_own_blocks(Check *check, const Plan *plan, FLA_Obj A, dim_t m, dim_t n);
void drop_own_blocks(FLA_Obj blocks, FLA_Obj A);

/* The m by n part at (i, j) of such an object, in numbers. With blocks, it must be one leaf. */
static inline FLA_Obj piece_at(FLA_Obj A, dim_t i, dim_t j, dim_t m, dim_t n)
{
    return is_leaf(A) ? part(A, i, j, min_dim(m, rows(A) - i), min_dim(n, columns(A) - j))
                      : leaf_at(A, i, j);
}

/*
 * Runs the algorithm where the plan says, unless the check has failed. It waits even in a region,
 * so that the workspace can then be freed. Returns a failed pivot's row, or the check's status.
 */
FLA_Error run_on_own_blocks(Check *check, const Plan *plan, const Problem *problem,
                            Algorithm *algorithm, const void *context);

#endif
