#include "batch/members.h"

#include "backends/cpu/cpu.h"
#include "batch/alignment.h"
#include "kernels/batch_member.h"

enum {
    STATUSES_AT_ONCE = 2048 /* on the host, where they may be on the stack */
};

void note_failures(FirstFailure *failure, dim_t first, const FLA_Error statuses[], dim_t count)
{
    FLA_Error common_bits = FLA_SUCCESS; /* all ones, so that this loop needs no branch */
    dim_t k = 0;

    for (dim_t i = 0; i < count; i++)
        common_bits &= statuses[i];
    if (common_bits == FLA_SUCCESS)
        return;
    while (k + 1 < count && statuses[k] == FLA_SUCCESS)
        k++;
    pthread_mutex_lock(&failure->lock);
    if (failure->row == FLA_SUCCESS || first + k < failure->member) {
        failure->member = first + k;
        failure->row = statuses[k];
    }
    pthread_mutex_unlock(&failure->lock);
}

static Status run_loop(const KernelContext *context, const Batch *batch)
{
    const Routines *routines = context->routines;
    const bool needs_copies = needs_aligned_copies(context, batch);
    void *spare_pivot = NULL;
    Status status = batch->operation == BATCH_SPDINV && context->stream
                        ? routines->reserve(context->stream, sizeof(int), &spare_pivot)
                        : status_ok;

    if (!is_ok(status))
        return status;
    for (dim_t k = 0; k < batch->count && is_ok(status); k++) {
        Packing packing = packing_begin(context);
        Batch member = batch_part(*batch, k, 1);

        if (needs_copies)
            member = aligned_copy(&packing, member);
        if (is_ok(packing.status))
            packing.status =
                run_member(*context, context->stream ? NULL : run_if_tiny, &member, spare_pivot);
        status = packing_end(&packing);
    }
    return spare_pivot ? first_error(status, routines->release(context->stream, spare_pivot))
                       : status;
}

bool uses_batch_routines(const Routines *routines, Batch batch, dim_t deciding_count)
{
    batch.count = deciding_count;
    return deciding_count > 0 && routines->batch && routines->batch->suits(&batch);
}

static Status run_range(const KernelContext *context, const Batch *batch, dim_t deciding_count)
{
    const BatchRoutines *routines = context->routines->batch;
    const Status status = batch->operation == BATCH_LU_SOLVE && context->stream
                              ? routines->mark_bad_pivots(context->stream, batch)
                              : status_ok;

    if (!is_ok(status))
        return status;
    return uses_batch_routines(context->routines, *batch, deciding_count)
               ? routines->run(context->stream, batch)
               : run_loop(context, batch);
}

static Status run_and_note_failures(const KernelContext *context, const Members *members,
                                    Batch batch)
{
    FLA_Error own_statuses[STATUSES_AT_ONCE];
    Status status = status_ok;

    for (dim_t k = 0; k < batch.count && is_ok(status); k += STATUSES_AT_ONCE) {
        Batch part = batch_part(batch, k, min_dim(STATUSES_AT_ONCE, batch.count - k));

        part.statuses = part.statuses ? part.statuses : own_statuses;
        status = run_range(context, &part, members->deciding_count);
        if (is_ok(status))
            note_failures(members->failure, members->first + k, part.statuses, part.count);
    }
    return status;
}

static Tile moved_to(Tile place, Tile tile)
{
    tile.memory = place.memory;
    tile.offset = place.offset;
    return tile;
}

static Status run(const KernelContext *context, const void *arguments, const Tile tiles[])
{
    const Members *members = arguments;
    Batch batch = members->batch;

    FOR_EACH_ROLE (role, batch.operation) {
        const Tiles given = tiles_in_role(&batch, role);

        set_role(&batch, role, moved_to(*tiles++, given.first), given.stride);
    }
    return members->failure ? run_and_note_failures(context, members, batch)
                            : run_range(context, &batch, members->deciding_count);
}

static Status run_with_statuses(const KernelContext *context, const void *arguments,
                                const Tile tiles[])
{
    Members members = *(const Members *)arguments;

    members.batch.statuses = tile_address(tiles[0]);
    return run(context, &members, &tiles[1]);
}

static const Kernel kernels[] = {
    [BATCH_TRINV] = {"trinv_batch", OPERANDS(READ_WRITE), .needs = {NEEDED(batch)}, .run = run},
    [BATCH_CHOL] = {"chol_batch", OPERANDS(READ_WRITE), .needs = {NEEDED(batch)}, .run = run},
    [BATCH_SPDINV] = {"spdinv_batch", OPERANDS(READ_WRITE), .needs = {NEEDED(batch)}, .run = run},
    [BATCH_LU] = {"lu_batch", OPERANDS(WRITE, READ_WRITE), .needs = {NEEDED(batch)}, .run = run},
    [BATCH_TRSM] = {"trsm_batch", OPERANDS(READ, READ_WRITE), .needs = {NEEDED(batch)}, .run = run},
    [BATCH_TRMM] = {"trmm_batch", OPERANDS(READ, READ_WRITE), .needs = {NEEDED(batch)}, .run = run},
    [BATCH_CHOL_SOLVE] = {"chol_solve_batch", OPERANDS(READ, READ_WRITE), .needs = {NEEDED(batch)},
                          .run = run},
    [BATCH_LU_SOLVE] = {"lu_solve_batch", OPERANDS(READ, READ, READ_WRITE),
                        .needs = {NEEDED(batch)}, .run = run},
};

const Kernel *members_kernel(BatchOperation operation)
{
    return &kernels[operation];
}

static const Kernel kernels_with_statuses[] = {
    {"factor_batch", OPERANDS(READ_WRITE, READ_WRITE), .needs = {NEEDED(batch)},
     .run = run_with_statuses},
    {"factor_batch", OPERANDS(READ_WRITE, WRITE, READ_WRITE), .needs = {NEEDED(batch)},
     .run = run_with_statuses},
};

const Kernel *members_and_statuses_kernel(BatchOperation operation)
{
    return &kernels_with_statuses[has_row_swaps(operation)];
}
