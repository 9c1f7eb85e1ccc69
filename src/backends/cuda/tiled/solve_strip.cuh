/* One step of the substitution within a tile. */
#ifndef TRIFLAME_BACKENDS_CUDA_TILED_SOLVE_STRIP_CUH
#define TRIFLAME_BACKENDS_CUDA_TILED_SOLVE_STRIP_CUH

#include "backends/cuda/substitution.cuh"
#include "backends/cuda/tiled/accumulator.cuh"

/*
 * Solves a strip, writes it to X, and subtracts it from the strips below. The stage has the
 * triangle's panel for that. The warps that have the strip solve it, with a column in each lane,
 * and only they use the small triangle.
 */
static __device__ __forceinline__ void solve_strip(Accumulator &sums, unsigned strip,
                                                   const SmallTriangle<double> &triangle,
                                                   Stage &stage, TileView X)
{
    if (sums.has_strip(strip)) {
        double *column = &stage.X[0][sums.left() + this_lane()];

        sums.store(strip, stage.X);
        __syncwarp();
        if (triangle.divides)
            triangle.solve_by_division(column, std::extent_v<RowPanel, 1>);
        else
            triangle.solve_by_reciprocals(column, std::extent_v<RowPanel, 1>);
    }
    wait_at(1 + sums.quarter, 2 * WARP);
    if (sums.has_strip(strip))
        write_columns(stage.X, sums.left(), X.below(strip * STEP));
    sums.subtract(stage, strip + 1);
}

#endif
