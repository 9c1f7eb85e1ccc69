/* The test device's batch routines: the CPU's loop, put off until the stream gets to it. */
#include "backends/cpu/cpu.h"
#include "base/elements.h"
#include "batch/members.h"
#include "kernels/lu.h"
#include "support/device.h"
#include "support/device_streams.h"

int *reachable(int *pivot)
{
    Buffer *buffer = buffer_at(pivot);

    return buffer ? (int *)(buffer->bytes + ((char *)pivot - (char *)buffer)) : pivot;
}

static Tile tile_in_buffer(const FLA_Error *statuses, dim_t count)
{
    Tile tile = tile_packed(FLA_INT, count, 1, buffer_at(statuses));

    require(tile.memory, "statuses are not in device memory");
    tile.offset = (size_t)((const char *)statuses - (char *)tile.memory);
    return tile;
}

static void perform_clearing(const Step *step)
{
    FLA_Error *statuses = tile_address(step->tiles[0]);

    for (dim_t k = 0; k < step->tiles[0].m; k++)
        statuses[k] = FLA_SUCCESS;
}

Status clear_test_statuses(Stream *stream, FLA_Error *statuses, dim_t count)
{
    return queue_kernel(stream,
                        (Step){perform_clearing, .tiles = {tile_in_buffer(statuses, count)}});
}

/* Like a real card, it leaves a few large members to the single routines. */
static bool suits(const Batch *batch)
{
    return batch->A.tile.m <= 16 || batch->count >= 8;
}

static void perform_batch(const Step *step)
{
    const Kernel *kernel = members_kernel(step->batch.operation);
    Members members = {step->batch, .deciding_count = step->batch.count};
    Routines single_routines = plain_routines;
    int pivot = FLA_SUCCESS;

    single_routines.batch = NULL;
    if (writes_a(step->batch.operation))
        members.batch.statuses = tile_address(step->tiles[kernel->operands]);
    require(is_ok(kernel->run(&(KernelContext){&single_routines, .pivot = &pivot}, &members,
                              step->tiles)),
            "a batch has failed");
}

/* A step whose tiles cover all the members in each role, and then any statuses. */
static Status queue_on_members(Stream *stream, void (*perform)(const Step *), const Batch *batch)
{
    Step step = {perform, .batch = *batch};
    Tile *tile = step.tiles;

    require(batch->count > 0 && !tile_is_empty(batch->A.tile), "a batch is empty");
    FOR_EACH_ROLE (role, batch->operation)
        *tile++ = hull_of(tiles_in_role(batch, role));
    if (writes_a(batch->operation))
        *tile = tile_in_buffer(batch->statuses, batch->count);
    return queue_kernel(stream, step);
}

static Status run(Stream *stream, const Batch *batch)
{
    return queue_on_members(stream, perform_batch, batch);
}

static void perform_marking(const Step *step)
{
    const Batch *batch = &step->batch;
    const int *pivots = tile_address(step->tiles[ROLE_P]);
    Tile B = batch->B;

    B.memory = tile_address(step->tiles[ROLE_B]);
    for (dim_t k = 0; k < batch->count; k++) {
        B.offset = k * batch->b_stride * type_size(B.type);
        for (dim_t i = 0; i < B.m; i++) {
            if (!is_valid_pivot(pivots[k * batch->p_stride + i * batch->p.rs], i, B.m))
                tile_fill(everything, (Scalar){(double)NAN, (double)NAN}, B);
        }
    }
}

static Status mark_bad_pivots(Stream *stream, const Batch *batch)
{
    return queue_on_members(stream, perform_marking, batch);
}

static void perform_search(const Step *step)
{
    const FLA_Error *statuses = tile_address(step->tiles[0]);

    for (dim_t k = step->tiles[0].m; k-- > 0;) {
        if (statuses[k] != FLA_SUCCESS) {
            step->pivot[0] = (int)k;
            step->pivot[1] = statuses[k];
        }
    }
}

// NOLINTNEXTLINE(readability-non-const-parameter)
static Status find_failure(Stream *stream, const FLA_Error *statuses, dim_t count, int failure[2])
{
    const Status status = queue_kernel(
        stream, (Step){perform_search, {tile_in_buffer(statuses, count)}, .pivot = failure});

    /* The earliest that a card may answer. */
    return first_error(status, test_backend.finish(stream));
}

static void perform_search_for_zero(const Step *step)
{
    const Tile A = step->tiles[0];

    for (dim_t k = A.m * A.n; k-- > 0;) {
        if (is_zero(tile_get(A, k % A.m, k / A.m))) {
            step->pivot[0] = (int)(k / A.m);
            step->pivot[1] = (int)(k % A.m);
        }
    }
}

// NOLINTNEXTLINE(readability-non-const-parameter)
static Status find_zero(Stream *stream, Tile A, int failure[2])
{
    return queue_kernel(stream, (Step){perform_search_for_zero, {A}, .pivot = failure});
}

const BatchRoutines test_batch_routines = {suits, run, find_failure, mark_bad_pivots, find_zero};
