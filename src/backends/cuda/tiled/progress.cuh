/*
 * How the thread blocks of a tiled kernel wait for each other. Each column of tiles counts its
 * finished strips, so a tile can use the top of the one above it while the rest is being solved.
 *
 * Tiles are handed out by tickets, and a block waits only for earlier tickets. The blocks that hold
 * those are already running, so there is no deadlock in any order of scheduling.
 */
#ifndef TRIFLAME_BACKENDS_CUDA_TILED_PROGRESS_CUH
#define TRIFLAME_BACKENDS_CUDA_TILED_PROGRESS_CUH

#include "backends/cuda/tiled/accumulator.cuh"

/* In global memory, where it starts as zeros. */
struct Progress {
    struct alignas(128) Counters {
        unsigned of[QUARTERS];
    };

    Counters *tickets, *columns;

    /* By the whole block, with a barrier. */
    __device__ __forceinline__ unsigned take_ticket() const
    {
        __shared__ unsigned ticket;

        if (threadIdx.x == 0)
            ticket = atomicAdd(tickets->of, 1);
        __syncthreads();
        return from_lane(ticket, 0);
    }

    /* By a warp: the strips that are finished in both columns, and that it may now read. */
    __device__ __forceinline__ unsigned finished(unsigned column, unsigned other) const
    {
        [[maybe_unused]] const Counters &counters =
            columns[this_lane() < WARP / 2 ? column : other];
        unsigned strips = 0;

        HOPPER_ASM("ld.acquire.gpu.global.u32 %0, [%1];"
                   : "=r"(strips)
                   : "l"(&counters.of[this_lane() % QUARTERS])
                   : "memory");
        strips = ~warp_max(~strips);
        __syncwarp();
        return strips;
    }

    /* By a warp that has written its quarter of the last of these strips. */
    __device__ __forceinline__ void publish([[maybe_unused]] unsigned column,
                                            [[maybe_unused]] unsigned quarter,
                                            [[maybe_unused]] unsigned strips) const
    {
        __syncwarp();
        if (this_lane() == 0) {
            HOPPER_ASM("st.release.gpu.global.u32 [%0], %1;"
                       :
                       : "l"(&columns[column].of[quarter]), "r"(strips)
                       : "memory");
        }
    }
};

/* Launches kernel(progress, arguments...) with a block for each tile, in so many columns. */
template <typename Shared, typename... Arguments>
Status launch_on_tiles(Stream *stream, dim_t tiles, dim_t columns,
                       void (*kernel)(Progress, Arguments...), Arguments... arguments)
{
    return with_workspace<Progress::Counters>(stream, 1 + columns, [&](Progress::Counters *work) {
        Status status = from_cuda(cudaFuncSetAttribute(
            kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, sizeof(Shared)));

        if (is_ok(status))
            status =
                from_cuda(cudaMemsetAsync(work, 0, (1 + columns) * sizeof *work, stream->queue));
        if (!is_ok(status))
            return status;
        kernel<<<static_cast<unsigned>(tiles), THREADS, sizeof(Shared), stream->queue>>>(
            Progress{work, work + 1}, arguments...);
        return launch_status();
    });
}

#endif
