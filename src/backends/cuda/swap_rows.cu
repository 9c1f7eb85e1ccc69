/*
 * Swaps depend on one another, but moves do not. So one launch turns each chunk of swaps into the
 * moves of the rows that it touches. In a second, each thread block moves them in a few columns.
 */
#include "backends/cuda/pivots.cuh"

constexpr unsigned MOST_THREADS = 1024;
constexpr unsigned MOVES_PER_THREAD = 4;
constexpr unsigned LONGEST_CHUNK = MOST_THREADS * MOVES_PER_THREAD / 2; /* a swap is two moves */
constexpr unsigned TRACING_THREADS = 128;
constexpr unsigned ACROSS_ROW = 8; /* the columns that a block takes, if A is stored by rows */

struct alignas(8) Move {
    unsigned from, to;
};

struct Swaps {
    const int *p;
    unsigned count, rows;
    unsigned chunk; /* a multiple of TRACING_THREADS / 2 */

    /* A swap that does not exist, or that would leave the matrix, pairs a row with itself. */
    __device__ unsigned partner(unsigned i) const
    {
        const long other = i < count ? long{i} + p[i] : -1;

        return i < rows && 0 <= other && other < rows ? static_cast<unsigned>(other) : i;
    }
};

/* Two moves to one row are the same move. */
static __global__ void __launch_bounds__(TRACING_THREADS) trace_moves(Swaps swaps, Move *moves)
{
    __shared__ unsigned partners[LONGEST_CHUNK];
    const dim_t move = dim_t{blockIdx.x} * TRACING_THREADS + threadIdx.x;
    const auto swap = static_cast<unsigned>(move / 2);
    const unsigned first = swap / swaps.chunk * swaps.chunk;

    for (unsigned k = threadIdx.x; k < swaps.chunk; k += TRACING_THREADS)
        partners[k] = swaps.partner(first + k);
    __syncthreads();

    const unsigned to = move % 2 ? partners[swap - first] : swap;
    unsigned from = to;

#pragma unroll 16
    for (unsigned k = swaps.chunk; k-- > 0;)
        from = before_swap(from, first + k, partners[k]);
    moves[move] = {from, to};
}

template <typename Bits>
static __global__ void __launch_bounds__(MOST_THREADS)
    move_rows(const Matrix<Bits> A, const Move *moves, unsigned chunks, bool is_backward)
{
    const dim_t j = dim_t{blockIdx.x} * blockDim.x + threadIdx.x;

    for (unsigned k = 0; k < chunks; k++) {
        const dim_t chunk = is_backward ? chunks - 1 - k : k;
        Move mine[MOVES_PER_THREAD];
        Bits elements[MOVES_PER_THREAD];

#pragma unroll
        for (unsigned m = 0; m < MOVES_PER_THREAD; m++) {
            const Move move = moves[(chunk * MOVES_PER_THREAD + m) * blockDim.y + threadIdx.y];

            mine[m] = j >= A.n ? Move{} : is_backward ? Move{move.to, move.from} : move;
        }
#pragma unroll
        for (unsigned m = 0; m < MOVES_PER_THREAD; m++) {
            if (mine[m].from != mine[m].to)
                elements[m] = A(mine[m].from, j);
        }
        __syncthreads();
#pragma unroll
        for (unsigned m = 0; m < MOVES_PER_THREAD; m++) {
            if (mine[m].from != mine[m].to)
                A(mine[m].to, j) = elements[m];
        }
        __syncthreads();
    }
}

/* Long chunks touch a column often enough to find it in the cache. */
template <typename Bits> static Status swap_rows(Stream *stream, bool is_backward, Tile p, Tile A)
{
    constexpr unsigned shortest = TRACING_THREADS / 2;
    const unsigned across = tile_runs_by_rows(A) ? ACROSS_ROW : 1;
    const auto chunks = static_cast<unsigned>(divide_up(p.m, LONGEST_CHUNK / across));
    const auto chunk =
        static_cast<unsigned>(divide_up(divide_up(p.m, chunks), shortest) * shortest);
    const Swaps swaps = {static_cast<const int *>(tile_address(p)), static_cast<unsigned>(p.m),
                         static_cast<unsigned>(A.m), chunk};

    return with_workspace<Move>(stream, dim_t{2} * chunks * chunk, [&](Move *moves) {
        trace_moves<<<chunks *(chunk / shortest), TRACING_THREADS, 0, stream->queue>>>(swaps,
                                                                                       moves);

        const Status status = launch_status();

        if (!is_ok(status))
            return status;
        move_rows<<<static_cast<unsigned>(divide_up(A.n, across)),
                    dim3(across, 2 * chunk / MOVES_PER_THREAD), 0, stream->queue>>>(
            Matrix<Bits>(A), moves, chunks, is_backward);
        return launch_status();
    });
}

Status cuda_swap_rows(Stream *stream, bool is_backward, Tile p, Tile A)
{
    if (type_size(A.type) == sizeof(unsigned))
        return swap_rows<unsigned>(stream, is_backward, p, A);
    return type_size(A.type) == sizeof(uint2) ? swap_rows<uint2>(stream, is_backward, p, A)
                                              : swap_rows<uint4>(stream, is_backward, p, A);
}
