/* Batches: one launch for small members, and recursion onto a batched gemm for larger ones. */
#include "backends/cuda/batch/batch.h"

#include "kernels/recursive.h"

enum {
    LARGEST_CHUNK = 1 << 24, /* in members, so that no grid is too large */
    MOST_PATCHES = 1 << 30,  /* of 8 by 8 in a chunk, for the same reason */
    MOST_FLAGS = 1 << 24     /* of an inverse's workspace, which has a byte for each row */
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

static Status trsm_leaf(Stream *stream, FLA_Side side, Scalar alpha, Triangle A, Tile B)
{
    if (side == FLA_RIGHT)
        return trsm_leaf(stream, FLA_LEFT, alpha, triangle_transposed(A), tile_transposed(B));
    return batch_update_leaf(stream, BATCH_TRSM, alpha, A, B);
}

static Status trsm(Stream *stream, FLA_Side side, Scalar alpha, Triangle A, Tile B)
{
    return trsm_recursive(gemm, (TrsmLeaf){leaf_order(A), trsm_leaf}, stream, side, alpha, A, B);
}

static Status trmm(Stream *stream, FLA_Side side, Scalar alpha, Triangle A, Tile B)
{
    if (side == FLA_RIGHT)
        return trmm(stream, FLA_LEFT, alpha, triangle_transposed(A), tile_transposed(B));
    if (is_leaf(A))
        return batch_update_leaf(stream, BATCH_TRMM, alpha, A, B);

    const Split a = split_in_half(A, leaf_order(A));
    const Tile B1 = slice(side, B, 0, a.first.tile.m);
    const Tile B2 = slice(side, B, a.first.tile.m, a.second.tile.m);
    const bool lower = A.uplo == FLA_LOWER_TRIANGULAR;
    Status status = trmm(stream, side, alpha, lower ? a.second : a.first, lower ? B2 : B1);

    if (is_ok(status))
        status = gemm(stream, alpha, a.between, lower ? B1 : B2, one, lower ? B2 : B1);
    if (is_ok(status))
        status = trmm(stream, side, alpha, lower ? a.first : a.second, lower ? B1 : B2);
    return status;
}

static const Routines on_every_member = {.trsm = trsm, .trmm = trmm, .herk = herk};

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

static Tile rebased(Tile tile)
{
    tile.memory = tile_address(tile);
    tile.offset = 0;
    return tile;
}

static Status run_chunk(const Stream *stream, Batch batch)
{
    batch.A.tile = rebased(batch.A.tile);
    if (!writes_a(batch.operation)) {
        batch.B = rebased(batch.B);
        batch.statuses = NULL;
    }

    Stream *members = &(BatchStream){*stream, batch}.stream;

    switch (batch.operation) {
    case BATCH_TRINV:
        return trinv(members, batch.A);
    case BATCH_CHOL:
        return chol(members, batch.A);
    case BATCH_SPDINV:
        return spdinv(members, batch.A);
    case BATCH_CHOL_SOLVE:
        return chol_solve(members, batch.A, batch.B);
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

/* cuBLAS picks its kernel, and so its rounding, by how far the columns are aligned. */
static bool are_aligned_alike(Tile first, dim_t stride)
{
    const size_t size = type_size(first.type);
    const size_t within = max_dim(first.rs, first.cs) * size | 16;

    return stride * size % (within & -within) == 0;
}

static bool suits(const Batch *batch)
{
    if (patches_of(batch) > MOST_PATCHES || output_of(batch).n > INT_MAX / 2)
        return false;
    if (is_leaf(batch->A) || (batch->count >= fewest_members(batch) && !fills_card(batch)))
        return true;
    return batch->count > 1 &&
           !(are_aligned_alike(batch->A.tile, batch->a_stride) &&
             (writes_a(batch->operation) || are_aligned_alike(batch->B, batch->b_stride)));
}

const BatchRoutines cuda_batch_routines = {suits, run, batch_find_failure};
