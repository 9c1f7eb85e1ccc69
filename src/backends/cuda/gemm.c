/*
 * The product, by the fastest way for its type and shape.
 *
 * cuBLAS's double complex product loses a fifth of its rate if the columns of its inputs start in
 * the middle of a sector, as with an odd leading dimension. A large one gains by copying them.
 */
#include "backends/cuda/module.h"

enum {
    SECTOR_BYTES = 32,
    LINE = 32,         /* elements, which the columns of a copy are padded to */
    FEWEST_USES = 480, /* of a copied element, and of an element of C in one pass */
    DEEPEST_PANEL = 2048 + LINE
};

static bool is_aligned(Tile A)
{
    return ((uintptr_t)tile_address(A) | (size_t)blas_ld(A) * type_size(A.type)) % SECTOR_BYTES ==
           0;
}

static bool gains_by_copies(Tile A, Tile B)
{
    return A.type == FLA_DOUBLE_COMPLEX && A.m * B.n >= FEWEST_USES * (A.m + B.n) &&
           A.n >= FEWEST_USES && !(is_aligned(A) && is_aligned(B));
}

static dim_t padded(dim_t count)
{
    return divide_up(count, LINE) * LINE;
}

/* The shape of the workspace: a panel of A above a panel of B^T. All panels are equally deep. */
static Tile panels_for(Tile A, Tile C)
{
    const dim_t height = padded(C.m) + padded(C.n);
    const dim_t most = max_dim(tile_bytes(C) / 2, CUDA_WORKSPACE_BYTES) / type_size(C.type);
    const dim_t steps = divide_up(A.n, min_dim(padded(most / height), DEEPEST_PANEL));

    return tile_packed(C.type, height, padded(divide_up(A.n, steps)), NULL);
}

static Status multiply_copies(Stream *stream, Scalar alpha, Tile A, Tile B, Scalar beta, Tile C,
                              Tile panels)
{
    const Tile left = tile_part(panels, 0, 0, A.m, A.n);
    const Tile right = tile_transposed(tile_part(panels, padded(A.m), 0, B.n, B.m));
    Status status = cuda_copy(stream, everything, A, left);

    if (is_ok(status))
        status = cuda_copy(stream, everything, B, right);
    return is_ok(status) ? cuda_plain_gemm(stream, alpha, left, right, beta, C) : status;
}

Status cuda_gemm(Stream *stream, Scalar alpha, Tile A, Tile B, Scalar beta, Tile C)
{
    const SplitProduct product = {alpha, A, B, beta, C, everything, false};

    if (cuda_gains_by_splitting(&product))
        return cuda_split_product(stream, &product);
    if (!gains_by_copies(A, B))
        return cuda_plain_gemm(stream, alpha, A, B, beta, C);

    Tile panels = panels_for(A, C);
    Status status = cuda_routines.reserve(stream, tile_bytes(panels), &panels.memory);

    if (status.code == FLA_OUT_OF_MEMORY)
        return cuda_plain_gemm(stream, alpha, A, B, beta, C);
    if (!is_ok(status))
        return status;
    for (dim_t k = 0; k < A.n && is_ok(status); k += panels.n) {
        const dim_t count = min_dim(panels.n, A.n - k);

        status = multiply_copies(stream, alpha, tile_part(A, 0, k, A.m, count),
                                 tile_part(B, k, 0, count, B.n), k == 0 ? beta : one, C, panels);
    }
    return first_error(status, cuda_routines.release(stream, panels.memory));
}
