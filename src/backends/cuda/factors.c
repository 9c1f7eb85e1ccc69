/* Chol and Ttmm, by recursion onto cuBLAS's products. */
#include "backends/cuda/module.h"
#include "kernels/recursive.h"

/* Beyond these orders, a leaf's products take longer than the launches that it spares. */
static const dim_t largest_chol_leaf[FLOATING_TYPES] = {4224, 3200, 3200, 2176};
static const dim_t largest_ttmm_leaf = 1536;

/* Below these orders the chain of tiles is slow, and beyond them cuBLAS's products are faster. */
static const dim_t smallest_tiled_chol = 1536, largest_tiled_chol = 16384;

static CholLeaf chol_leaf(Triangle A)
{
    if (A.tile.m >= smallest_tiled_chol && cuda_has_tiled_kernels(A.tile.type))
        return (CholLeaf){cuda_even_leaf(A, largest_tiled_chol), cuda_tiled_chol};
    return (CholLeaf){cuda_even_leaf(A, largest_chol_leaf[type_index(A.tile.type)]),
                      cuda_chol_in_one_launch};
}

Status cuda_chol(Stream *stream, Triangle A, int *pivot)
{
    return chol_recursive(&cuda_routines, chol_leaf(A), stream, A, 0, pivot);
}

/* This takes three times the flops, but only one call of cuBLAS. */
// NOLINTNEXTLINE(readability-non-const-parameter)
static Status ttmm_as_full(Stream *stream, Triangle A, int *pivot)
{
    Tile X = tile_packed(A.tile.type, A.tile.m, A.tile.n, NULL);
    Status status = cuda_routines.reserve(stream, tile_bytes(X), &X.memory);

    (void)pivot;
    if (!is_ok(status))
        return status;
    status = cuda_copy_with_zeros(stream, A, X);
    if (is_ok(status))
        status = cuda_routines.herk(stream, HERMITIAN, one,
                                    A.uplo == FLA_LOWER_TRIANGULAR ? tile_adjoint(X) : X, zero, A);
    return first_error(status, cuda_routines.release(stream, X.memory));
}

Status cuda_ttmm(Stream *stream, Triangle A, int *pivot)
{
    const TtmmLeaf leaf = {cuda_even_leaf(A, largest_ttmm_leaf), ttmm_as_full};

    return ttmm_recursive(&cuda_routines, leaf, stream, A, pivot);
}
