/* The checks on a batch that go beyond its first members. */
#ifndef TRIFLAME_BATCH_CHECKS_H
#define TRIFLAME_BATCH_CHECKS_H

#include "batch/batch.h"
#include "batch/overlap.h"

void check_batch(Check *check, const BatchProblem *problem);

/* Two of those checks, for a call that only reads. The statuses may be NULL. */
void check_input_batch(Check *check, const char *name, FLA_Batch A);
void check_memory_of_statuses(Check *check, FLA_Batch A, const FLA_Error *statuses);

static inline Tiles tiles_in(FLA_Batch A)
{
    return (Tiles){stored_tile(A.first), A.count, A.stride};
}

static inline Tile tile_of_statuses(const FLA_Error *statuses, dim_t count)
{
    return tile_packed(FLA_INT, count, 1, (void *)statuses);
}

/* A device with no batch routines leaves the work to the host, so its statuses are there too. */
static inline bool has_batch_routines(Location where)
{
    return where.backend && where.backend->routines->batch;
}

#endif
