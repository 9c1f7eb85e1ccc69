/* The threads that have one row each of a member: some lanes of a warp, or a whole thread block. */
#ifndef TRIFLAME_BACKENDS_CUDA_BATCH_ROW_THREADS_CUH
#define TRIFLAME_BACKENDS_CUDA_BATCH_ROW_THREADS_CUH

#include "backends/cuda/batch/members.cuh"

struct RowThreads {
    static constexpr unsigned FEWEST = 2 * WARP; /* in a thread block */

    unsigned log2_lanes; /* of a member, in each warp */
    unsigned size;       /* for a member */
    bool spans_warps;

    explicit RowThreads(dim_t rows)
        : log2_lanes(log2_up(min_dim(rows, WARP))),
          size(rows > WARP ? static_cast<unsigned>(divide_up(rows, WARP)) * WARP
                           : 1U << log2_lanes),
          spans_warps(rows > WARP)
    {
    }

    /* The same, with what the compiler may then take as constant. */
    template <bool SPANS_WARPS> __device__ RowThreads given() const
    {
        RowThreads threads = *this;

        threads.spans_warps = SPANS_WARPS;
        threads.log2_lanes = SPANS_WARPS ? 5 : log2_lanes;
        return threads;
    }

    unsigned in_block() const
    {
        return max(size, FEWEST);
    }

    /* Of a thread block. */
    __host__ __device__ unsigned members() const
    {
        return spans_warps ? 1 : FEWEST >> log2_lanes;
    }

    unsigned blocks_for(dim_t count) const
    {
        return static_cast<unsigned>(divide_up(count, members()));
    }

    /* Among the thread block's. */
    __device__ unsigned member() const
    {
        return spans_warps ? 0 : threadIdx.x >> log2_lanes;
    }

    __device__ unsigned rank() const
    {
        return spans_warps ? threadIdx.x : threadIdx.x & (size - 1);
    }

    __device__ void synchronize() const
    {
        if (spans_warps)
            __syncthreads();
        else
            __syncwarp();
    }
};

#endif
