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

/* A panel that fits one block gets one. It needs no questions to the device, and no board. */
template <typename... Arguments> class PanelLauncher
{
  public:
    PanelLauncher(PanelKernels<Arguments...> kernels, const Stream *stream)
        : in_registers(reinterpret_cast<const void *>(kernels.in_registers)),
          in_memory(reinterpret_cast<const void *>(kernels.in_memory)), queue(stream->queue)
    {
    }

    /* Finds what the current device can run. */
    Status find_limits()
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
        most_blocks = min_dim(static_cast<dim_t>(multiprocessors), MOST_BLOCKS);
        largest_cluster = min_dim(static_cast<dim_t>(cluster), LARGEST_CLUSTER);
        return from_cuda(error);
    }

    bool needs_board(dim_t rows) const
    {
        return rows > max_dim(largest_cluster, 1) * PANEL_THREADS;
    }

    Status use_board(TaggedPair *board, size_t size)
    {
        channel.board = board;
        return from_cuda(cudaMemsetAsync(board, 0, size * sizeof *board, queue));
    }

    Status launch(dim_t rows, Arguments... arguments)
    {
        Channel used = needs_board(rows) ? channel : Channel{};
        void *addresses[] = {&used, &arguments...};

        channel.last_round += MOST_ROUNDS;
        if (rows <= PANEL_THREADS)
            return from_cuda(
                cudaLaunchKernel(in_registers, 1, grid_for(rows, 1).threads, addresses, 0, queue));

        const Grid grid = grid_for(rows, used.board ? most_blocks : largest_cluster);
        const void *kernel = rows <= most_blocks * PANEL_THREADS ? in_registers : in_memory;

        return from_cuda(used.board
                             ? cudaLaunchCooperativeKernel(kernel, grid.blocks, grid.threads,
                                                           addresses, 0, queue)
                             : launch_cluster(kernel, grid.blocks, grid.threads, addresses, queue));
    }

  private:
    const void *in_registers, *in_memory;
    cudaStream_t queue;
    Channel channel = {};
    dim_t most_blocks = 0, largest_cluster = 0;
};

/* Calls use(launcher), for panels of at most so many rows, whose blocks exchange such messages. */
template <typename Message, typename... Arguments, typename Use>
Status with_panel_launcher(Stream *stream, PanelKernels<Arguments...> kernels, dim_t rows, Use use)
{
    constexpr size_t board_size = Exchange<Message>::BOARD_SIZE;
    PanelLauncher<Arguments...> launcher(kernels, stream);
    const Status found = rows > PANEL_THREADS ? launcher.find_limits() : status_ok;

    if (!is_ok(found) || !launcher.needs_board(rows))
        return is_ok(found) ? use(launcher) : found;
    return with_workspace<TaggedPair>(stream, board_size, [&](TaggedPair *board) {
        const Status status = launcher.use_board(board, board_size);

        return is_ok(status) ? use(launcher) : status;
    });
}

#endif
