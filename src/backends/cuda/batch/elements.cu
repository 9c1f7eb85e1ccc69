/* Passes over the members' elements, pivots and statuses, which have no arithmetic to speak of. */
#include "backends/cuda/batch/members.cuh"

constexpr unsigned THREADS = 128;

template <typename T> static __global__ void fill_zeros(const Members<T> B, dim_t elements)
{
    const dim_t m = B.first.m;
    const dim_t n = B.first.n;

    for (dim_t e = dim_t{blockIdx.x} * THREADS + threadIdx.x; e < elements;
         e += dim_t{gridDim.x} * THREADS)
        B[static_cast<unsigned>(e / (m * n))](e % m, e / m % n) = whole_number<T>(0);
}

Status batch_fill_zeros(Stream *stream, Tile B)
{
    const dim_t elements = batch_of(stream)->count * B.m * B.n;
    const auto blocks = static_cast<unsigned>(min_dim(divide_up(elements, THREADS), 8192));

    return with_element_type(B.type, [&](auto element) {
        using T = decltype(element);
        fill_zeros<T><<<blocks, THREADS, 0, stream->queue>>>(
            {stream, tile_runs_by_rows(B) ? tile_transposed(B) : B}, elements);
        return launch_status();
    });
}

/* Scales the triangle's part of column j by 1 / epsilon, which makes any subnormal number normal.
 */
template <typename T>
static __device__ void scale_up_column(const Matrix<T> &A, bool is_lower, dim_t j)
{
#pragma unroll 1
    for (dim_t i = is_lower ? j : 0; i < (is_lower ? A.m : j + 1); i++)
        A(i, j) = A(i, j) * (1 / EPSILON<T>);
}

/* A thread block for each member. */
template <typename T>
static __global__ void examine_pivots(const Members<T> members, bool is_lower, FLA_Error *statuses,
                                      bool *flags)
{
    __shared__ int first_zero;
    const Matrix<T> A = members[blockIdx.x];
    bool *is_marked = flags + blockIdx.x * A.m;

    if (threadIdx.x == 0)
        first_zero = INT_MAX;
    __syncthreads();
    for (dim_t i = threadIdx.x; i < A.m; i += THREADS) {
        is_marked[i] = is_tiny(A(i, i));
        if (equals_zero(A(i, i)))
            atomicMin(&first_zero, static_cast<int>(i));
    }
    __syncthreads();
    if (threadIdx.x == 0)
        statuses[blockIdx.x] = first_zero == INT_MAX ? FLA_SUCCESS : first_zero;
    for (dim_t j = threadIdx.x; j < A.m && first_zero == INT_MAX; j += THREADS) {
        if (is_marked[j])
            scale_up_column(A, is_lower, j);
    }
}

Status batch_examine_pivots(Stream *stream, Triangle A, bool *is_tiny)
{
    const Batch *batch = batch_of(stream);

    return with_element_type(A.tile.type, [&](auto element) {
        using T = decltype(element);
        examine_pivots<T><<<static_cast<unsigned>(batch->count), THREADS, 0, stream->queue>>>(
            {stream, A.tile}, A.uplo == FLA_LOWER_TRIANGULAR, batch->statuses, is_tiny);
        return launch_status();
    });
}

template <typename T>
static __global__ void scale_columns(const Members<T> members, LiveMembers live, bool is_lower,
                                     const bool *flags)
{
    const Matrix<T> A = members[blockIdx.x];

    for (dim_t j = threadIdx.x; j < A.m; j += THREADS) {
        if (flags[blockIdx.x * A.m + j] && live.has(blockIdx.x))
            scale_up_column(A, is_lower, j);
    }
}

Status batch_scale_rows(Stream *stream, Triangle A, const bool *is_tiny)
{
    const LiveMembers live(stream);

    return with_element_type(A.tile.type, [&](auto element) {
        using T = decltype(element);
        scale_columns<T><<<live.count, THREADS, 0, stream->queue>>>(
            {stream, tile_transposed(A.tile)}, live, A.uplo == FLA_UPPER_TRIANGULAR, is_tiny);
        return launch_status();
    });
}

constexpr unsigned SEARCH_THREADS = 256;
constexpr unsigned SEARCH_PIECE = 4 * SEARCH_THREADS; /* items, of a thread block */

/* My first item that fails in that piece, or UINT_MAX. No load waits for another. */
template <typename Items>
static __device__ unsigned first_in_piece(const Items &items, unsigned count, unsigned piece)
{
    unsigned first = UINT_MAX;

#pragma unroll
    for (unsigned k = 0; k < SEARCH_PIECE; k += SEARCH_THREADS) {
        const unsigned item = min(piece * SEARCH_PIECE + k + threadIdx.x, count - 1);

        first = min(first, items.fails(item) ? item : UINT_MAX);
    }
    return first;
}

/*
 * The answer is in host memory, which has no atomic minimum. So a thread block that finds a failure
 * looks back for an earlier one, and only the first writes.
 */
template <typename Items>
static __global__ void __launch_bounds__(SEARCH_THREADS)
    find_first(const Items items, unsigned count, int *failure)
{
    __shared__ unsigned first;
    const unsigned mine = first_in_piece(items, count, blockIdx.x);

    if (threadIdx.x == 0)
        first = UINT_MAX;
    if (!__syncthreads_or(mine != UINT_MAX))
        return;
    atomicMin(&first, mine);
#pragma unroll 1
    for (unsigned piece = blockIdx.x; piece-- > 0;) {
        if (__syncthreads_or(first_in_piece(items, count, piece) != UINT_MAX))
            return;
    }
    __syncthreads();
    if (threadIdx.x == 0)
        items.describe(first, failure);
}

template <typename Items>
static Status launch_search(const Stream *stream, Items items, dim_t count, int failure[2])
{
    find_first<<<static_cast<unsigned>(divide_up(count, SEARCH_PIECE)), SEARCH_THREADS, 0,
                 stream->queue>>>(items, static_cast<unsigned>(count), failure);
    return launch_status();
}

struct Statuses {
    const FLA_Error *at;

    __device__ bool fails(unsigned member) const
    {
        return at[member] != FLA_SUCCESS;
    }

    __device__ void describe(unsigned member, int failure[2]) const
    {
        failure[0] = static_cast<int>(member);
        failure[1] = at[member];
    }
};

Status batch_find_failure(Stream *stream, const FLA_Error *statuses, dim_t count, int failure[2])
{
    return launch_search(stream, Statuses{statuses}, count, failure);
}

/* The elements of a matrix, counted down its columns. */
template <typename T> struct Zeros {
    Matrix<T> A;
    unsigned m;

    __device__ bool fails(unsigned element) const
    {
        return equals_zero(A(element % m, element / m));
    }

    __device__ void describe(unsigned element, int failure[2]) const
    {
        failure[0] = static_cast<int>(element / m);
        failure[1] = static_cast<int>(element % m);
    }
};

Status batch_find_zero(Stream *stream, Tile A, int failure[2])
{
    return with_element_type(A.type, [&](auto element) {
        using T = decltype(element);
        return launch_search(stream, Zeros<T>{Matrix<T>(A), static_cast<unsigned>(A.m)}, A.m * A.n,
                             failure);
    });
}
