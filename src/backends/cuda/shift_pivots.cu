/* Adds the numbers of their rows to vectors of pivots, which are often many and short. */
#include "backends/cuda/elements.cuh"

constexpr unsigned THREADS = 256;
constexpr unsigned COLUMNS_AT_ONCE = 8; /* for each thread, so that their loads overlap */

/* From the last columns, which a factorization has left in the cache. */
static __global__ void add_row_numbers(Matrix<unsigned> p, unsigned sign)
{
    const dim_t first =
        dim_t{gridDim.x - 1 - blockIdx.x} * COLUMNS_AT_ONCE * blockDim.y + threadIdx.y;

    for (dim_t i = blockIdx.y * blockDim.x + threadIdx.x; i < p.m; i += gridDim.y * blockDim.x) {
        unsigned pivots[COLUMNS_AT_ONCE];

#pragma unroll
        for (unsigned k = 0; k < COLUMNS_AT_ONCE; k++)
            pivots[k] = first + k * blockDim.y < p.n ? p(i, first + k * blockDim.y) : 0;
#pragma unroll
        for (unsigned k = 0; k < COLUMNS_AT_ONCE; k++) {
            if (first + k * blockDim.y < p.n)
                p(i, first + k * blockDim.y) = pivots[k] + sign * static_cast<unsigned>(i + 1);
        }
    }
}

Status cuda_shift_pivots(Stream *stream, int sign, Tile p)
{
    constexpr dim_t most_blocks_down = 1024;
    const auto rows = static_cast<unsigned>(min_dim(p.m, THREADS));
    const dim3 block(rows, THREADS / rows);
    const dim3 grid(static_cast<unsigned>(divide_up(p.n, dim_t{COLUMNS_AT_ONCE} * block.y)),
                    static_cast<unsigned>(min_dim(divide_up(p.m, rows), most_blocks_down)));

    add_row_numbers<<<grid, block, 0, stream->queue>>>(Matrix<unsigned>(p),
                                                       static_cast<unsigned>(sign));
    return launch_status();
}
