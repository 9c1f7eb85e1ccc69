/* Launches a kernel on successive panels, in such a way that all its thread blocks run at once. */
#ifndef TRIFLAME_BACKENDS_CUDA_PANEL_LAUNCH_CUH
#define TRIFLAME_BACKENDS_CUDA_PANEL_LAUNCH_CUH

#include "backends/cuda/exchange.cuh"

constexpr unsigned PANEL_THREADS = 512;
constexpr unsigned PANEL_WARPS = PANEL_THREADS / WARP;

struct Grid {
    dim3 blocks, threads;
};

/* Smaller blocks end a step sooner, but more of them take longer to meet. */
static inline Grid grid_for(dim_t rows, dim_t most_blocks)
{
    constexpr dim_t best_blocks = 32;
    const dim_t warps = divide_up(rows, min_dim(best_blocks, most_blocks) * WARP);
    const dim_t threads = min_dim(max_dim(warps, POSTING_WARPS), PANEL_WARPS) * WARP;

    return {static_cast<unsigned>(min_dim(divide_up(rows, threads), most_blocks)),
            static_cast<unsigned>(threads)};
}

/* A kernel that keeps each row in a thread's registers, and one for more rows than threads. */
template <typename... Arguments> struct PanelKernels {
    void (*in_registers)(Channel, Arguments...);
    void (*in_memory)(Channel, Arguments...);
};

template <typename... Arguments>
PanelKernels(void (*)(Channel, Arguments...), void (*)(Channel, Arguments...))
    -> PanelKernels<Arguments...>;

template <typename... Arguments> class PanelLauncher
{
  public:
    PanelLauncher(PanelKernels<Arguments...> kernels, const Stream *stream, TaggedPair *board)
        : in_registers(reinterpret_cast<const void *>(kernels.in_registers)),
          in_memory(reinterpret_cast<const void *>(kernels.in_memory)),
          queue(stream->queue), channel{board, 0}
    {
    }

    /* Finds what the current device can run, and clears the board. */
    Status prepare(size_t board_size)
    {
        int device = 0;
        int multiprocessors = 0;
        int cluster = 0;
        cudaError_t error = cudaGetDevice(&device);

        if (!error)
            error =
                cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device);
        if (!error)
            error = find_largest_cluster(in_registers, PANEL_THREADS, &cluster);
        if (!error)
            error = cudaMemsetAsync(channel.board, 0, board_size * sizeof(TaggedPair), queue);
        most_blocks = min_dim(static_cast<dim_t>(multiprocessors), MOST_BLOCKS);
        largest_cluster = min_dim(static_cast<dim_t>(cluster), LARGEST_CLUSTER);
        return from_cuda(error);
    }

    Status launch(dim_t rows, Arguments... arguments)
    {
        const bool fits_cluster = rows <= largest_cluster * PANEL_THREADS;
        Channel used = fits_cluster ? Channel{} : channel;
        void *addresses[] = {&used, &arguments...};
        const Grid grid = grid_for(rows, fits_cluster ? largest_cluster : most_blocks);
        const void *kernel = rows <= most_blocks * PANEL_THREADS ? in_registers : in_memory;

        channel.last_round += MOST_ROUNDS;
        return from_cuda(fits_cluster
                             ? launch_cluster(kernel, grid.blocks, grid.threads, addresses, queue)
                             : cudaLaunchCooperativeKernel(kernel, grid.blocks, grid.threads,
                                                           addresses, 0, queue));
    }

  private:
    const void *in_registers, *in_memory;
    cudaStream_t queue;
    Channel channel;
    dim_t most_blocks = 0, largest_cluster = 0;
};

/* Calls use(launcher), for a kernel whose blocks exchange such messages. */
template <typename Message, typename... Arguments, typename Use>
Status with_panel_launcher(Stream *stream, PanelKernels<Arguments...> kernels, Use use)
{
    constexpr size_t board_size = Exchange<Message>::BOARD_SIZE;

    return with_workspace<TaggedPair>(stream, board_size, [&](TaggedPair *board) {
        PanelLauncher<Arguments...> launcher(kernels, stream, board);
        const Status status = launcher.prepare(board_size);

        return is_ok(status) ? use(launcher) : status;
    });
}

#endif
