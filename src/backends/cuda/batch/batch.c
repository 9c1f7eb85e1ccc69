/* Batches: one launch for small members, and recursion onto a batched gemm for larger ones. */
#include "backends/cuda/batch/batch.h"

#include "kernels/recursive.h"
#include "kernels/recursive_lu.h"

enum {
    LARGEST_CHUNK = 1 << 24, /* in members, so that no grid is too large */
    MOST_PATCHES = 1 << 30,  /* of 8 by 8 in a chunk, for the same reason */
    MOST_FLAGS = 1 << 24,    /* of an inverse's workspace, which has a byte for each row */
    SMALL_PANEL_BYTES = 36 << 10
};

/* Leaves of 64 fill the patches of the products. A few leaves do better if they are about equal. */
static dim_t leaf_order(Triangle A)
{
    const dim_t largest = largest_batch_leaf(A.tile.type);
    dim_t blocks = divide_up(A.tile.m, 8);

    if (largest == 64 && A.tile.m > 2 * largest)
        return largest;
    while (8 * blocks > largest)
        blocks = divide_up(blocks, 2);
    return 8 * blocks;
}

static bool is_leaf(Triangle A)
{
    return A.tile.m <= largest_batch_leaf(A.tile.type);
}

static Status gemm(Stream *stream, Scalar alpha, Tile A, Tile B, Scalar beta, Tile C)
{
    return batch_gemm(stream, false, alpha, A, B, beta, C);
}

/* The recursions on a lower triangle ask only for this case. */
static Status herk(Stream *stream, Symmetry symmetry, Scalar alpha, Tile A, Scalar beta, Triangle C)
{
    (void)symmetry;
    return batch_gemm(stream, true, alpha, A, tile_adjoint(A), beta, C.tile);
}

static Status update_leaf(Stream *stream, BatchOperation operation, FLA_Side side, Scalar alpha,
                          Triangle A, Tile B)
{
    if (side == FLA_LEFT)
        return batch_update_leaf(stream, operation, alpha, A, B);
    return batch_update_leaf(stream, operation, alpha, triangle_transposed(A), tile_transposed(B));
}

static Status trsm_leaf(Stream *stream, FLA_Side side, Scalar alpha, Triangle A, Tile B)
{
    return update_leaf(stream, BATCH_TRSM, side, alpha, A, B);
}

static Status trsm(Stream *stream, FLA_Side side, Scalar alpha, Triangle A, Tile B)
{
    return trsm_recursive(gemm, (TrsmLeaf){leaf_order(A), trsm_leaf}, stream, side, alpha, A, B);
}

static Status trmm_leaf(Stream *stream, FLA_Side side, Scalar alpha, Triangle A, Tile B)
{
    return update_leaf(stream, BATCH_TRMM, side, alpha, A, B);
}

static Status trmm(Stream *stream, FLA_Side side, Scalar alpha, Triangle A, Tile B)
{
    return trmm_recursive(gemm, (TrmmLeaf){leaf_order(A), trmm_leaf}, stream, side, alpha, A, B);
}

/* The recursion asks only for the forward order. */
static Status swap_rows(Stream *stream, bool is_backward, Tile p, Tile A)
{
    (void)is_backward;
    return batch_swap_rows(stream, p, A);
}

static const Routines on_every_member = {
    .gemm = gemm, .trsm = trsm, .trmm = trmm, .herk = herk, .swap_rows = swap_rows};

// NOLINTNEXTLINE(readability-non-const-parameter)
static Status chol_leaf(Stream *stream, Triangle A, dim_t first_row, int *pivot)
{
    (void)pivot;
    return batch_factor_leaf(stream, STEP_CHOL | (first_row == 0 ? STEP_FIRST : 0), A, first_row);
}

// NOLINTNEXTLINE(readability-non-const-parameter)
static Status ttmm_leaf(Stream *stream, Triangle A, int *pivot)
{
    (void)pivot;
    return batch_factor_leaf(stream, STEP_TTMM, A, 0);
}

static Status chol(Stream *stream, Triangle A)
{
    return chol_recursive(&on_every_member, (CholLeaf){leaf_order(A), chol_leaf}, stream, A, 0,
                          NULL);
}

/*
 * Solves X A = I, once no pivot is zero or tiny. Multiplying by both inverses would be faster, but
 * would not keep the residual small.
 */
static Status invert(Stream *stream, Triangle A)
{
    if (is_leaf(A))
        return batch_factor_leaf(stream, STEP_TRINV, A, 0);

    const Split a = split_in_half(A, leaf_order(A));
    const Triangle beside = A.uplo == FLA_LOWER_TRIANGULAR ? a.second : a.first;
    const Triangle other = A.uplo == FLA_LOWER_TRIANGULAR ? a.first : a.second;
    Status status = invert(stream, beside);

    if (is_ok(status))
        status = trmm(stream, FLA_LEFT, minus_one, beside, a.between);
    if (is_ok(status))
        status = trsm(stream, FLA_RIGHT, one, other, a.between);
    return is_ok(status) ? invert(stream, other) : status;
}

/* With a diagonal D that scales tiny pivots up, inv(A) = D inv(A D) overflows only in the end. */
static Status trinv(Stream *stream, Triangle A)
{
    const Batch *batch = batch_of(stream);
    void *is_tiny = NULL;

    if (is_leaf(A))
        return batch_factor_leaf(stream, STEP_TRINV | STEP_FIRST, A, 0);
    if (A.diag == FLA_UNIT_DIAG) {
        const Status status = from_cuda(cudaMemsetAsync(
            batch->statuses, FLA_SUCCESS, batch->count * sizeof(FLA_Error), stream->queue));

        return is_ok(status) ? invert(stream, A) : status;
    }

    Status status = cuda_routines.reserve(stream, batch->count * A.tile.m, &is_tiny);

    if (!is_ok(status))
        return status;
    status = batch_examine_pivots(stream, A, is_tiny);
    if (is_ok(status))
        status = invert(stream, A);
    if (is_ok(status))
        status = batch_scale_rows(stream, A, is_tiny);
    return first_error(status, cuda_routines.release(stream, is_tiny));
}

static Status spdinv(Stream *stream, Triangle A)
{
    if (is_leaf(A))
        return batch_factor_leaf(stream, STEP_CHOL | STEP_TRINV | STEP_TTMM | STEP_FIRST, A, 0);

    Status status = chol(stream, A);

    if (is_ok(status))
        status = invert(stream, A);
    if (is_ok(status))
        status =
            ttmm_recursive(&on_every_member, (TtmmLeaf){leaf_order(A), ttmm_leaf}, stream, A, NULL);
    return status;
}

static Status chol_solve(Stream *stream, Triangle L, Tile B)
{
    if (is_leaf(L))
        return batch_update_leaf(stream, BATCH_CHOL_SOLVE, one, L, B);

    const Status status = trsm(stream, FLA_LEFT, one, L, B);

    return is_ok(status) ? trsm(stream, FLA_LEFT, one, triangle_adjoint(L), B) : status;
}

/* The panels are about equal. Narrow ones leave room for several members on a multiprocessor. */
static dim_t panel_width(Tile A)
{
    const dim_t steps = min_dim(A.m, A.n);
    const dim_t usual = A.type == FLA_DOUBLE_COMPLEX ? 32 : 64;
    const bool is_small = A.m * steps * type_size(A.type) <= SMALL_PANEL_BYTES;
    const dim_t widest = min_dim(widest_batch_panel(A.type, A.m), is_small ? steps : usual);

    if (steps <= widest)
        return steps;
    return min_dim(8 * divide_up(steps, 8 * divide_up(steps, widest)), widest);
}

static Status lu(Stream *stream, Tile A, Tile p, FLA_Error *statuses)
{
    return lu_recursive(&on_every_member, (LuLeaf){panel_width(A), batch_lu_panel}, stream, A, p, 0,
                        statuses);
}

static Status lu_solve(Stream *stream, Tile A, Tile p, Tile B)
{
    const Triangle L = {A, FLA_LOWER_TRIANGULAR, FLA_UNIT_DIAG};
    const Triangle U = {A, FLA_UPPER_TRIANGULAR, FLA_NONUNIT_DIAG};
    Status status = batch_swap_rows(stream, p, B);

    if (is_ok(status))
        status = trsm(stream, FLA_LEFT, one, L, B);
    return is_ok(status) ? trsm(stream, FLA_LEFT, one, U, B) : status;
}

static Tile rebased(Tile tile)
{
    tile.memory = tile_address(tile);
    tile.offset = 0;
    return tile;
}

static BatchStream batch_stream(const Stream *stream, Batch batch)
{
    batch.A.tile = rebased(batch.A.tile);
    if (!writes_a(batch.operation))
        batch.B = rebased(batch.B);
    if (!writes_a(batch.operation) || batch.operation == BATCH_LU)
        batch.statuses = NULL; /* so that no member is passed over */
    return (BatchStream){*stream, batch};
}

static Status run_chunk(const Stream *stream, Batch chunk)
{
    BatchStream on_chunk = batch_stream(stream, chunk);
    Stream *members = &on_chunk.stream;
    const Batch batch = on_chunk.batch;

    switch (batch.operation) {
    case BATCH_TRINV:
        return trinv(members, batch.A);
    case BATCH_CHOL:
        return chol(members, batch.A);
    case BATCH_SPDINV:
        return spdinv(members, batch.A);
    case BATCH_LU:
        return lu(members, batch.A.tile, batch.p, chunk.statuses);
    case BATCH_CHOL_SOLVE:
        return chol_solve(members, batch.A, batch.B);
    case BATCH_LU_SOLVE:
        return lu_solve(members, batch.A.tile, batch.p, batch.B);
    default:
        if (is_zero(batch.alpha))
            return batch_fill_zeros(members, batch.B);
        return (batch.operation == BATCH_TRSM ? trsm : trmm)(members, FLA_LEFT, batch.alpha,
                                                             batch.A, batch.B);
    }
}

static Tile output_of(const Batch *batch)
{
    return writes_a(batch->operation) ? batch->A.tile : batch->B;
}

static dim_t patches_of(const Batch *batch)
{
    return divide_up(output_of(batch).m, 8) * divide_up(output_of(batch).n, 8);
}

static Status run(Stream *stream, const Batch *batch)
{
    const bool has_flags = batch->operation == BATCH_TRINV && !is_leaf(batch->A);
    const dim_t chunk = min_dim(has_flags ? MOST_FLAGS / batch->A.tile.m : LARGEST_CHUNK,
                                MOST_PATCHES / patches_of(batch));
    Status status = status_ok;

    for (dim_t first = 0; first < batch->count && is_ok(status); first += chunk)
        status = run_chunk(stream, batch_part(*batch, first, min_dim(chunk, batch->count - first)));
    return status;
}

/* The members that make up for the longer chain of launches. The figures are an H200's. */
static dim_t fewest_members(const Batch *batch)
{
    const dim_t order = batch->A.tile.m;

    switch (batch->operation) {
    case BATCH_CHOL:
        return order <= 512 ? 5 : 8;
    case BATCH_TRINV:
    case BATCH_SPDINV:
        return order <= 256 ? 5 : min_dim(order / 40, 16);
    case BATCH_LU:
        return order <= 128 ? 1 : 3;
    case BATCH_TRMM:
        return order < 512 ? 3 : order / 32;
    default:
        return order <= 256 ? 5 : 8;
    }
}

/* One such member fills the card, and then cuBLAS's products are faster than ours. */
static bool fills_card(const Batch *batch)
{
    const Tile output = output_of(batch);
    const double volume = (double)output.m * (double)output.m * (double)output.n;

    if (batch->operation == BATCH_TRMM)
        return volume >= 1e9;
    return volume >= (writes_a(batch->operation) ? 5e10 : 1.6e10);
}

static bool suits(const Batch *batch)
{
    const Tile A = batch->A.tile;

    if (patches_of(batch) > MOST_PATCHES || output_of(batch).n > INT_MAX / 2)
        return false;
    if (has_row_swaps(batch->operation) && widest_batch_panel(A.type, A.m) == 0)
        return false;
    return is_leaf(batch->A) || (batch->count >= fewest_members(batch) && !fills_card(batch));
}

static Status mark_bad_pivots(Stream *stream, const Batch *batch)
{
    Status status = status_ok;

    for (dim_t first = 0; first < batch->count && is_ok(status); first += LARGEST_CHUNK) {
        BatchStream members = batch_stream(
            stream, batch_part(*batch, first, min_dim(LARGEST_CHUNK, batch->count - first)));

        status = batch_mark_bad_pivots(&members.stream, members.batch.p, members.batch.B);
    }
    return status;
}

const BatchRoutines cuda_batch_routines = {suits, run, batch_find_failure, mark_bad_pivots,
                                           batch_find_zero};
