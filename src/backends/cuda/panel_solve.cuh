/* Between two panels, a warp takes a column of the block, and a lane one of the panel's top rows.
 */
#ifndef TRIFLAME_BACKENDS_CUDA_PANEL_SOLVE_CUH
#define TRIFLAME_BACKENDS_CUDA_PANEL_SOLVE_CUH

#include "backends/cuda/panel.cuh"

constexpr unsigned COLUMN_WARPS = 4;

static __device__ __forceinline__ unsigned this_column()
{
    return blockIdx.x * COLUMN_WARPS + threadIdx.x / WARP;
}

template <typename... Arguments>
Status launch_on_columns(const Stream *stream, dim_t columns, void (*kernel)(Arguments...),
                         Arguments... arguments)
{
    kernel<<<static_cast<unsigned>(divide_up(columns, COLUMN_WARPS)), COLUMN_WARPS * WARP, 0,
             stream->queue>>>(arguments...);
    return launch_status();
}

/*
 * Solves for column j of A, with the lower triangle that starts at column `left`. A is as tall as
 * that triangle, whose diagonal is given by its reciprocals.
 */
template <typename T>
static __device__ __forceinline__ void solve_column(const Matrix<T> &A, unsigned left,
                                                    RealOf<T> reciprocal, unsigned j)
{
    const unsigned i = this_lane();
    T x = i < A.m ? A(i, j) : whole_number<T>(0);
    Row<T> L;

#pragma unroll
    for (unsigned k = 0; k < PANEL_WIDTH<T>; k++)
        L.at[k] = k < i && i < A.m ? A(i, left + k) : whole_number<T>(0);
#pragma unroll
    for (unsigned k = 0; k + 1 < PANEL_WIDTH<T>; k++) {
        const T solved = from_lane(x * reciprocal, k);

        if (k < i)
            subtract_product(x, L.at[k], solved);
    }
    if (i < A.m)
        A(i, j) = x * reciprocal;
}

#endif
