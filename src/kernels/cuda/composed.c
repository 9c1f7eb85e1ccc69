/* The routines that cuBLAS lacks or runs slowly, built from its products and our own leaves. */
#include "kernels/cuda/module.h"
#include "kernels/halves.h"

enum {
    /* A product with a triangle skips its zeros in strips this wide, which still fill the card. */
    STRIP = 2048,
    TTMM_LEAF = 1024,
    /* With no more right-hand sides than this, a solve is bound by its chain of launches. */
    THIN = 16
};

Status cuda_trsm(Stream *stream, FLA_Side side, Scalar alpha, Triangle A, Tile B)
{
    const TrsmLeaf leaf = {cuda_substitution_order(B.type), cuda_substitute};

    if (A.tile.m > 2 * leaf.order && (side == FLA_LEFT ? B.n : B.m) <= THIN)
        return side == FLA_LEFT ? cuda_solve_by_stripes(stream, alpha, A, B)
                                : cuda_solve_by_stripes(stream, alpha, triangle_transposed(A),
                                                        tile_transposed(B));
    return trsm_by_halves(&cuda_routines, leaf, stream, side, alpha, A, B);
}

static Status reserve_zeros(Stream *stream, Tile like, Tile *X)
{
    *X = tile_packed(like.type, like.m, like.n, NULL);

    const Status status = cuda_routines.reserve(stream, tile_bytes(*X), &X->memory);

    return is_ok(status) ? from_cuda(cudaMemsetAsync(X->memory, 0, tile_bytes(*X), stream->queue))
                         : status;
}

static Status release_zeros(Stream *stream, Tile X, Status status)
{
    return X.memory ? first_error(status, cuda_routines.release(stream, X.memory)) : status;
}

/* X2 -= A X1, where X1 has zeros above the diagonal that ends in its last column. */
static Status subtract_solved(Stream *stream, Tile A, Tile X1, Tile X2)
{
    const dim_t full_columns = X1.n - X1.m;
    Status status = all_well;

    for (dim_t k = 0; k < X1.m && is_ok(status); k += STRIP) {
        const dim_t first = k == 0 ? 0 : full_columns + k;
        const dim_t width = min_dim(full_columns + k + STRIP, X1.n) - first;

        status = cuda_routines.gemm(stream, minus_one, tile_part(A, 0, k, A.m, A.n - k),
                                    tile_part(X1, k, first, X1.m - k, width), one,
                                    tile_part(X2, 0, first, X2.m, width));
    }
    return status;
}

/* Forward substitution on rows of the identity, which stop at the diagonal. */
static Status solve_rows(Stream *stream, Triangle A, Tile X)
{
    const dim_t leaf_order = cuda_substitution_order(X.type);

    if (X.m <= leaf_order)
        return cuda_substitute(stream, FLA_LEFT, one, A, X);

    const Halves a = halves_of(A, leaf_order);
    const Tile X1 = tile_part(X, 0, 0, a.first.tile.m, X.n - a.second.tile.m);
    const Tile X2 = tile_part(X, X1.m, 0, a.second.tile.m, X.n);
    Status status = solve_rows(stream, a.first, X1);

    if (is_ok(status))
        status = subtract_solved(stream, a.between, X1, X2);
    return is_ok(status) ? solve_rows(stream, a.second, X2) : status;
}

Status cuda_trinv(Stream *stream, Triangle A, int *pivot)
{
    Tile X;
    Status status = reserve_zeros(stream, A.tile, &X);

    A = A.uplo == FLA_LOWER_TRIANGULAR ? A : triangle_transposed(A);
    if (is_ok(status))
        status = cuda_fill(stream, main_diagonal, one, X);
    if (is_ok(status))
        status = solve_rows(stream, A, X);
    if (is_ok(status))
        status = cuda_accept_inverse(stream, X, A, pivot);
    return release_zeros(stream, X, status);
}

Status cuda_chol(Stream *stream, Triangle A, int *pivot)
{
    return chol_by_halves(&cuda_routines, (CholLeaf){CUDA_CHOL_ORDER, cuda_small_chol}, stream, A,
                          0, pivot);
}

/* Three times the flops, but in one call. */
// NOLINTNEXTLINE(readability-non-const-parameter)
static Status ttmm_as_full(Stream *stream, Triangle A, int *pivot)
{
    Tile X;
    Status status = reserve_zeros(stream, A.tile, &X);

    (void)pivot;
    if (is_ok(status))
        status = cuda_copy(stream, triangle(A.uplo, A.diag), A.tile, X);
    if (is_ok(status))
        status = cuda_routines.herk(stream, HERMITIAN, one,
                                    A.uplo == FLA_LOWER_TRIANGULAR ? tile_adjoint(X) : X, zero, A);
    return release_zeros(stream, X, status);
}

Status cuda_ttmm(Stream *stream, Triangle A, int *pivot)
{
    return ttmm_by_halves(&cuda_routines, (TtmmLeaf){TTMM_LEAF, ttmm_as_full}, stream, A, pivot);
}
