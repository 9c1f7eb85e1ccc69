#include "batch/members.h"

#include "backends/cpu/tiny.h"
#include "batch/alignment.h"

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

static bool is_on_host(const KernelContext *context)
{
    return context->stream == NULL;
}

/* One kernel of the single calls, on one member. */
static Status step(KernelContext context, const Kernel *kernel, Scalar alpha, Triangle A, Tile B)
{
    const Arguments arguments = {alpha, .uplo = A.uplo, .diag = A.diag};
    const Tile tiles[] = {A.tile, B};

    if (is_on_host(&context) && run_if_tiny(kernel, &arguments, tiles, context.pivot))
        return status_ok;
    context.kernel = kernel;
    return kernel->run(&context, &arguments, tiles);
}

/* A device goes on after a failed pivot. Its later steps set `ignored`, and not the status. */
static Status invert_definite(KernelContext context, Triangle A, int *ignored)
{
    Status status = step(context, &chol_kernel, one, A, A.tile);

    if (!is_ok(status) || (is_on_host(&context) && *context.pivot != FLA_SUCCESS))
        return status;
    context.pivot = ignored;
    status = step(context, &trinv_kernel, one, A, A.tile);
    return is_ok(status) ? step(context, &ttmm_kernel, one, A, A.tile) : status;
}

static Status solve_with_factor(KernelContext context, Triangle L, Tile B)
{
    const Status status = step(context, &trsm_kernel, one, L, B);

    return is_ok(status) ? step(context, &trsm_kernel, one, triangle_adjoint(L), B) : status;
}

static Status run_member(KernelContext context, const Batch *member, int *ignored)
{
    static const Kernel *const single_kernels[] = {[BATCH_TRINV] = &trinv_kernel,
                                                   [BATCH_CHOL] = &chol_kernel,
                                                   [BATCH_TRSM] = &trsm_kernel,
                                                   [BATCH_TRMM] = &trmm_kernel};

    if (member->statuses)
        context.pivot = member->statuses;
    if (member->statuses && is_on_host(&context))
        *context.pivot = FLA_SUCCESS;
    if (is_zero(member->alpha))
        return context.routines->scale(context.stream, everything, zero, member->B);
    if (member->operation == BATCH_SPDINV)
        return invert_definite(context, member->A, ignored);
    if (member->operation == BATCH_CHOL_SOLVE)
        return solve_with_factor(context, member->A, member->B);
    return step(context, single_kernels[member->operation], member->alpha, member->A, member->B);
}

static Status run_loop(const KernelContext *context, const Batch *batch)
{
    const Routines *routines = context->routines;
    const bool needs_copies = needs_aligned_copies(batch);
    void *ignored = NULL;
    Status status = batch->operation == BATCH_SPDINV
                        ? routines->reserve(context->stream, sizeof(int), &ignored)
                        : status_ok;

    if (!is_ok(status))
        return status;
    for (dim_t k = 0; k < batch->count && is_ok(status); k++) {
        Packing packing = packing_begin(context);
        Batch member = batch_part(*batch, k, 1);

        if (needs_copies)
            member = aligned_copy(&packing, member);
        if (is_ok(packing.status))
            packing.status = run_member(*context, &member, ignored);
        status = packing_end(&packing);
    }
    return ignored ? first_error(status, routines->release(context->stream, ignored)) : status;
}

bool uses_batch_routines(const Routines *routines, Batch batch, dim_t deciding_count)
{
    batch.count = deciding_count;
    return deciding_count > 0 && routines->batch && routines->batch->suits(&batch);
}

static Status run_range(const KernelContext *context, const Batch *batch, dim_t deciding_count)
{
    return uses_batch_routines(context->routines, *batch, deciding_count)
               ? context->routines->batch->run(context->stream, batch)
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

    batch.A.tile = moved_to(tiles[0], batch.A.tile);
    if (!writes_a(batch.operation))
        batch.B = moved_to(tiles[1], batch.B);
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

static bool runs_on(const Routines *routines)
{
    return routines->batch != NULL;
}

static const Kernel kernels[] = {
    [BATCH_TRINV] = {"trinv_batch", OPERANDS(READ_WRITE), .runs_on = runs_on, .run = run},
    [BATCH_CHOL] = {"chol_batch", OPERANDS(READ_WRITE), .runs_on = runs_on, .run = run},
    [BATCH_SPDINV] = {"spdinv_batch", OPERANDS(READ_WRITE), .runs_on = runs_on, .run = run},
    [BATCH_TRSM] = {"trsm_batch", OPERANDS(READ, READ_WRITE), .runs_on = runs_on, .run = run},
    [BATCH_TRMM] = {"trmm_batch", OPERANDS(READ, READ_WRITE), .runs_on = runs_on, .run = run},
    [BATCH_CHOL_SOLVE] = {"chol_solve_batch", OPERANDS(READ, READ_WRITE), .runs_on = runs_on,
                          .run = run},
};

const Kernel *members_kernel(BatchOperation operation)
{
    return &kernels[operation];
}

const Kernel members_and_statuses_kernel = {"factor_batch", OPERANDS(READ_WRITE, READ_WRITE),
                                            .runs_on = runs_on, .run = run_with_statuses};
