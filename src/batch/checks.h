/* The checks on a batch that go beyond its first members. */
#ifndef TRIFLAME_BATCH_CHECKS_H
#define TRIFLAME_BATCH_CHECKS_H

#include "batch/batch.h"
#include "batch/overlap.h"

void check_batch(Check *check, const BatchProblem *problem);

/* Some of those checks, for a call with one batch. The statuses may be NULL. */
void check_input_batch(Check *check, const char *name, FLA_Batch A);
void check_output_batch(Check *check, const char *name, FLA_Batch A);
void check_memory_of_statuses(Check *check, FLA_Batch A, const FLA_Error *statuses);

static inline Tiles tiles_in(FLA_Batch A)
{
    return (Tiles){stored_tile(A.first), A.count, A.stride};
}

/* A batch of columns, as one tile with a column for each distinct member. */
static inline Tile columns_in(FLA_Batch p)
{
    Tile columns = tile_of(p.first);

    columns.n = p.stride == 0 ? 1 : p.count;
    columns.cs = columns.n == 1 ? columns.m * columns.rs : p.stride;
    return columns;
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
