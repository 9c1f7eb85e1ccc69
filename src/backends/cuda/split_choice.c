/* Which products go to the tensor cores. */
#include <stdlib.h>
#include <string.h>

#include "backends/cuda/module.h"

enum {
    SHALLOWEST = 128, /* in real numbers. A shorter sum is bound by the traffic of C. */
    FEWEST_BLOCKS = 16,
    LONGEST = 1 << 29 /* for the kernel's indices */
};

/* The split is about twice as fast, so it can afford to idle at the edges and in its last wave. */
static const double least_occupancy = 0.6;

static bool wants_ieee_products(void)
{
    const char *setting = getenv("TRIFLAME_IEEE_PRODUCTS");

    return setting && strcmp(setting, "1") == 0;
}

bool cuda_gains_by_splitting(const SplitProduct *product)
{
    const Tile C = product->C;
    const dim_t parts = is_complex(C.type) ? 2 : 1;
    const dim_t depth = product->A.n;

    if (!is_single(C.type) || depth * parts < SHALLOWEST || cuda_split_blocks(C) < FEWEST_BLOCKS ||
        max_dim(depth, max_dim(C.m, C.n)) > LONGEST || is_zero(product->alpha) ||
        wants_ieee_products())
        return false;

    const dim_t multiprocessors = cuda_hopper_multiprocessors();
    const bool is_triangle = product->band.lowest == 0 || product->band.highest == 0;
    const dim_t on_diagonal = divide_up(C.m * parts, CUDA_SPLIT_BLOCK);
    const dim_t blocks =
        is_triangle ? (cuda_split_blocks(C) + on_diagonal) / 2 : cuda_split_blocks(C);
    const double full_blocks =
        (double)(C.m * parts * C.n) / (is_triangle ? 2 : 1) / CUDA_SPLIT_BLOCK / CUDA_SPLIT_BLOCK;

    return multiprocessors > 0 &&
           full_blocks >=
               least_occupancy * (double)(divide_up(blocks, multiprocessors) * multiprocessors);
}
