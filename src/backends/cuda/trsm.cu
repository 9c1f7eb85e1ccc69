/*
 * A triangular or banded solve in one launch (after Hogg, 2013). Each thread block takes a block
 * row in a few columns of B, and each of its warps takes WARP_ROWS of those rows. A warp subtracts
 * the rows above it as they are solved, first from the mailbox and then from the warps before it.
 * It then solves its own rows.
 */
#include "backends/cuda/trsm_io.cuh"

/*
 * The columns of A that are prefetched. For a vector, all block rows read at once, and more than
 * 512 bytes a row would be evicted before their use.
 */
template <typename T, unsigned WIDTH>
constexpr unsigned COLUMNS_AHEAD = WIDTH == 1 ? 512 / sizeof(T) : 128;

/* A warp keeps DEPTH fragments of A in flight. With one block row, there is no mailbox. */
template <typename T, unsigned WIDTH, unsigned DEPTH>
static __global__ void __launch_bounds__(THREADS, sizeof(T) * DEPTH > 16 ? 1 : 2)
    solve_block_rows(const System<T> system, const Mailbox<T> mail, unsigned groups,
                     unsigned segments)
{
    constexpr unsigned STEP = DEPTH * WARP_ROWS;
    constexpr unsigned AHEAD = COLUMNS_AHEAD<T, WIDTH>;
    __shared__ unsigned shared_ticket;
    auto *storages = static_cast<WarpStorage<T, WIDTH> *>(dynamic_shared_memory());

    if (system.is_solved && *system.is_solved)
        return;
    if (threadIdx.x == 0)
        shared_ticket = mail.last_ticket ? mail.take_ticket() : blockIdx.x;
    __syncthreads();

    /* From a shuffle, so that the compiler knows that a warp's lanes branch together. */
    const unsigned ticket = from_lane(shared_ticket, 0);
    const unsigned warp = from_lane(threadIdx.x / WARP, 0);

    const auto order = static_cast<unsigned>(system.B.m);
    const dim_t first_rhs = dim_t{ticket % groups} * WIDTH;
    const unsigned segment_top = ticket / groups % segments * system.segment;
    const unsigned into_segment = ticket / groups / segments * BLOCK_ROWS;
    const unsigned block_top = segment_top + into_segment;

    if (block_top >= order)
        return;

    const unsigned warps = min(BLOCK_WARPS, (order - block_top + WARP_ROWS - 1) / WARP_ROWS);
    const unsigned top = block_top + warp * WARP_ROWS;
    const unsigned first = (block_top - min(into_segment, system.bandwidth)) / STEP * STEP;
    const unsigned end = warp < warps ? top : 0; /* of the warp's products */
    const GlobalTile<T> B(system.B, top, first_rhs, WIDTH);
    Receiver<T, WIDTH> receiver(mail.slots, first, first_rhs);
    Reader<T> reader(system, top, first);
    Fragment<T> diagonal, fragments[DEPTH];
    const auto read = [&](Fragment<T> &fragment, unsigned left) {
        if (left >= end)
            return;
        if (top + WARP_ROWS - 1 - left > system.bandwidth)
            return reader.template read<false>(fragment);
        if (left + AHEAD < end)
            reader.prefetch_ahead(AHEAD);
        reader.template read<true>(fragment);
    };

    Reader<T>(system, top, top).template read<false>(diagonal);
    if (top + WARP_ROWS - 1 - first <= system.bandwidth) {
        for (unsigned ahead = STEP; ahead < AHEAD && first + ahead < end; ahead += WARP_ROWS)
            reader.prefetch_ahead(ahead);
    }
#pragma unroll
    for (unsigned d = 0; d < DEPTH; d++)
        read(fragments[d], first + d * WARP_ROWS);
    if (first < block_top)
        receiver.poll();

    Sums<T, WIDTH> sums([&](unsigned i, unsigned j) {
        return conjugate_if(system.A.conj, times(system.alpha, B.read(i, j)));
    });

    storages[warp].triangle.take(diagonal, system.A.unit ? 0 : B.m);

#pragma unroll 1
    for (unsigned step = first; step < block_top; step += STEP) {
#pragma unroll
        for (unsigned d = 0; d < DEPTH; d++) {
            const unsigned left = step + d * WARP_ROWS;
            WarpStorage<T, WIDTH> &storage = storages[left / WARP_ROWS % BLOCK_WARPS];

            if (d % RECEIVED == 0) {
                receiver.receive(&storage);
                if (left + RECEIVED * WARP_ROWS < block_top)
                    receiver.poll();
                __syncthreads();
            }
            if (warp < warps)
                sums.subtract(fragments[d], storage.solved);
            read(fragments[d], left + STEP);
        }
    }
    if (warp >= warps)
        return;

    const Sender<T, WIDTH> sender(mail.slots, top, first_rhs);
    SharedTile<T, WIDTH> &X = storages[warp].solved;

#pragma unroll 1
    for (unsigned above = 0; above < warp; above += DEPTH) {
#pragma unroll
        for (unsigned d = 0; d < DEPTH && above + d < warp; d++) {
            wait_at(1 + above + d, (warps - above - d) * WARP);
            sums.subtract(fragments[d], storages[above + d].solved);
            if (DEPTH < BLOCK_WARPS)
                read(fragments[d], block_top + (above + d) * WARP_ROWS + STEP);
        }
    }

    storages[warp].triangle.solve(sums, X);
    if (warp + 1 < warps)
        arrive_at(1 + warp, (warps - warp) * WARP);
    sender.send(X);
    B.write(X, system.A.conj);
}

template <typename T, unsigned WIDTH, unsigned DEPTH>
static Status launch_trsm(Stream *stream, FLA_Datatype type, const System<T> &system)
{
    constexpr size_t storage_bytes = sizeof(WarpStorage<T, WIDTH>);
    const auto warps =
        static_cast<unsigned>(min_dim(divide_up(system.B.m, WARP_ROWS), BLOCK_WARPS));
    const dim_t block_rows = divide_up(system.B.m, BLOCK_ROWS);
    const auto groups = static_cast<unsigned>(divide_up(system.B.n, WIDTH));
    const auto segments = static_cast<unsigned>(divide_up(system.B.m, system.segment));
    const auto blocks =
        static_cast<unsigned>(divide_up(system.segment, BLOCK_ROWS) * segments * groups);
    const auto kernel = solve_block_rows<T, WIDTH, DEPTH>;
    const auto launch = [&](Mailbox<T> mail) {
        kernel<<<blocks, warps * WARP, warps * storage_bytes, stream->queue>>>(system, mail, groups,
                                                                               segments);
        return launch_status();
    };

    static_assert(BLOCK_WARPS * storage_bytes < 64 << 10, "the most that every card has");
    if (warps * storage_bytes >= 48 << 10) {
        const Status status = from_cuda(cudaFuncSetAttribute(
            kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, BLOCK_WARPS * storage_bytes));

        if (!is_ok(status))
            return status;
    }
    return block_rows == 1
               ? launch({})
               : with_mailbox<T>(stream, type, (block_rows - 1) * BLOCK_ROWS, system.B.n, launch);
}

/*
 * Wider blocks read A less often, and narrower ones finish their substitution sooner. So blocks
 * widen only when there are enough to fill the card. Registers limit the width for each type.
 */
template <typename T>
static Status launch_fitting(Stream *stream, FLA_Datatype type, const System<T> &system)
{
    constexpr dim_t full_card = 200; /* of blocks */
    const auto fills = [&](dim_t width, dim_t blocks) {
        return system.B.n > width &&
               divide_up(system.B.m, BLOCK_ROWS) * divide_up(system.B.n, width) > blocks;
    };

    if (system.B.n == 1)
        return launch_trsm < T, 1, sizeof(T) == 16 ? 4 : 8 > (stream, type, system);
    if constexpr (std::is_same_v<T, double>) {
        if (fills(16, 3 * full_card))
            return launch_trsm<T, 32, 2>(stream, type, system);
    }
    if constexpr (!std::is_same_v<T, Complex<float>>) {
        if (fills(8, full_card))
            return launch_trsm<T, 16, 2>(stream, type, system);
    }
    return launch_trsm<T, 8, 2>(stream, type, system);
}

Status cuda_trsm_in_one_launch(Stream *stream, Scalar alpha, Triangle A, SolveExtent extent, Tile B)
{
    return with_element_type(B.type, [&](auto element) {
        using T = decltype(element);
        return launch_fitting<T>(stream, B.type,
                                 {Lower<T>(A), stored_value<T>(B, alpha), Lower<T>::beside(A, B),
                                  static_cast<unsigned>(extent.bandwidth),
                                  static_cast<unsigned>(extent.segment), extent.is_solved});
    });
}
