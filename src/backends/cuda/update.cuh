/* A launch that visits each element in a band of a matrix. */
#ifndef TRIFLAME_BACKENDS_CUDA_UPDATE_CUH
#define TRIFLAME_BACKENDS_CUDA_UPDATE_CUH

#include "backends/cuda/elements.cuh"

/*
 * A warp takes a patch of 8 by 4 at a time, so that whole sectors move even if what it reads is
 * stored the other way. The grid strides over the matrix, so that no shape can exceed its limits.
 */
template <typename T, typename Update>
static __global__ void update_patches(Band band, Matrix<T> A, Update update)
{
    for (dim_t j = blockIdx.y * blockDim.y + threadIdx.y; j < A.n; j += gridDim.y * blockDim.y) {
        for (dim_t i = (blockIdx.x * blockDim.z + threadIdx.z) * blockDim.x + threadIdx.x; i < A.m;
             i += gridDim.x * blockDim.z * blockDim.x) {
            const long below = static_cast<long>(i - j);

            if (band.lowest <= below && below <= band.highest)
                update(A(i, j), i, j);
        }
    }
}

/* Calls update(element, i, j). */
template <typename T, typename Update>
Status update_band(const Stream *stream, Band band, const Matrix<T> &A, Update update)
{
    constexpr dim_t most_blocks = 8192;
    const dim3 block = A.n == 1 ? dim3(8, 1, 32) : dim3(8, 4, 8);
    const dim_t down = min_dim(divide_up(A.m, block.x * block.z), most_blocks);
    const dim_t across = min_dim(divide_up(A.n, block.y), most_blocks / down);

    update_patches<<<dim3(static_cast<unsigned>(down), static_cast<unsigned>(across)), block, 0,
                     stream->queue>>>(band, A, update);
    return launch_status();
}

#endif
