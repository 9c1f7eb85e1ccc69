/* The state of one batch call, and the ways to run it. Each fails the check on an error. */
#ifndef TRIFLAME_BATCH_CALL_H
#define TRIFLAME_BATCH_CALL_H

#include "batch/checks.h"
#include "batch/members.h"

enum {
    FEWEST_FOR_VECTORS = 6 /* members, below which a core is faster with the single kernels */
};

typedef struct BatchCall {
    Check *check;
    const BatchProblem *problem;
    Batch batch;
    dim_t deciding_count; /* see Members */
    double flops, bytes;  /* of one member */
    FirstFailure failure;

    /* All the members in each role, as the operands that the executor sees. */
    Base bases[ROLES];
    FLA_Obj hulls[ROLES];
} BatchCall;

double flops_of_member(const BatchCall *self);

/* Whether the calling thread may hand tasks to the other cores. */
bool can_use_workers(void);

/* On host memory, in about so many chunks. One runs inline, and more as tasks. */
void run_on_cores(BatchCall *self, dim_t chunks);

/* As a loop of single calls, which all have one plan. The statuses are on the host. */
void run_singly(BatchCall *self);

/* On the memory of a device that has batch routines, in the program's stream. */
void run_in_stream(BatchCall *self);

/* From host memory on the devices, or from a device's memory on the host. */
void run_staged(BatchCall *self, size_t most_slot_bytes);

/* The least that run_staged can work with. */
size_t slot_bytes_for_one(const Batch *batch);

/* For those: begin_call on all the members, and end_call. */
Call begin_batch(BatchCall *self, const Executor *executor);
void end_batch(BatchCall *self, Call *call);

/* An object over a tile that is in the memory of `beside`, for as long as the base lives. */
FLA_Obj object_beside(FLA_Obj beside, Tile tile, Base *base);

/* Submits the part of the batch that starts at member `first`, where it lies. */
void submit_in_place(BatchCall *self, Call *call, dim_t first, Batch part);

static inline size_t bytes_of_member(const Batch *batch)
{
    size_t bytes = 0;

    FOR_EACH_ROLE (role, batch->operation)
        bytes += tile_bytes(tiles_in_role(batch, role).first);
    return bytes;
}

static inline bool has_large_members(const BatchCall *self)
{
    return self->flops >= fewest_flops_for_tasks;
}

static inline FLA_Obj output_of_batch(const BatchProblem *problem)
{
    return batch_in_role(problem, last_role(problem->operation)).first;
}

#endif
