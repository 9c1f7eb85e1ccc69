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

/* One thread block, so that the answer in host memory is written once. */
static __global__ void __launch_bounds__(1024)
    find_failure(const FLA_Error *statuses, unsigned count, int *failure)
{
    __shared__ unsigned first;
    unsigned mine = UINT_MAX;

    if (threadIdx.x == 0)
        first = UINT_MAX;
    __syncthreads();
#pragma unroll 16
    for (unsigned k = threadIdx.x; k < count; k += 1024)
        mine = min(mine, statuses[k] == FLA_SUCCESS ? UINT_MAX : k);
    if (mine != UINT_MAX)
        atomicMin(&first, mine);
    __syncthreads();
    if (threadIdx.x == 0 && first != UINT_MAX) {
        failure[0] = static_cast<int>(first);
        failure[1] = statuses[first];
    }
}

Status batch_find_failure(Stream *stream, const FLA_Error *statuses, dim_t count, int failure[2])
{
    find_failure<<<1, 1024, 0, stream->queue>>>(statuses, static_cast<unsigned>(count), failure);
    return launch_status();
}
