/* Triangular solves: substitution by block rows, with cuBLAS's products between the leaves. */
#include "backends/cuda/module.h"
#include "kernels/recursive.h"

enum {
    /* Twice the block rows that the card runs at once, so that products overlap substitution. */
    TRSV_LEAF = 2 * 132 * CUDA_BLOCK_ROWS,

    TILED_LEAF = 4096, /* beyond it, cuBLAS's products are faster */
    SMALLEST_TILED_ORDER = 256,
    FEWEST_TILED_SIDES = 1024,
    FEWEST_TILED_ELEMENTS = 3 << 20
};

/* Larger leaves save launches, until their products take longer than their substitution. */
static dim_t leaf_order(FLA_Datatype type, dim_t nrhs)
{
    static const dim_t most_elements[FLOATING_TYPES] = {1 << 20, 2 << 20, 1 << 19, 1 << 19};
    dim_t order = CUDA_BLOCK_ROWS;

    while (2 * order * nrhs <= most_elements[type_index(type)])
        order *= 2;
    return order;
}

static Status solve_leaf(Stream *stream, FLA_Side side, Scalar alpha, Triangle A, Tile B)
{
    if (side == FLA_RIGHT)
        return solve_leaf(stream, FLA_LEFT, alpha, triangle_transposed(A), tile_transposed(B));
    return cuda_trsm_in_one_launch(stream, alpha, A, (SolveExtent){A.tile.m, A.tile.m, NULL}, B);
}

static Status solve_tiled_leaf(Stream *stream, FLA_Side side, Scalar alpha, Triangle A, Tile B)
{
    if (side == FLA_RIGHT)
        return cuda_tiled_trsm(stream, alpha, triangle_transposed(A), tile_transposed(B));
    return cuda_tiled_trsm(stream, alpha, A, B);
}

/* The tiled kernel has faster products and slower substitution, so it needs many tiles at once. */
static bool suits_tiles(dim_t order, dim_t nrhs)
{
    return order >= SMALLEST_TILED_ORDER && nrhs >= FEWEST_TILED_SIDES &&
           min_dim(order, TILED_LEAF) * nrhs >= FEWEST_TILED_ELEMENTS;
}

static TrsmLeaf trsm_leaf(Triangle A, dim_t nrhs)
{
    if (suits_tiles(A.tile.m, nrhs) && cuda_has_tiled_kernels(A.tile.type))
        return (TrsmLeaf){cuda_even_leaf(A, TILED_LEAF), solve_tiled_leaf};
    return (TrsmLeaf){leaf_order(A.tile.type, nrhs), solve_leaf};
}

Status cuda_trsm(Stream *stream, FLA_Side side, Scalar alpha, Triangle A, Tile B)
{
    const TrsmLeaf leaf = trsm_leaf(A, side == FLA_LEFT ? B.n : B.m);

    return trsm_recursive(cuda_gemm, leaf, stream, side, alpha, A, B);
}

Status cuda_trsv(Stream *stream, Triangle A, Tile x)
{
    const TrsmLeaf leaf = {cuda_even_leaf(A, TRSV_LEAF), solve_leaf};

    return trsm_recursive(cuda_routines.gemv, leaf, stream, FLA_LEFT, one, A, x);
}
