/* The element-by-element kernels that cuBLAS lacks. */
#include "kernels/cuda/elements.cuh"

constexpr unsigned THREADS = 256;
constexpr unsigned MOST_BLOCKS = 4096;

/* The grid strides over the elements, so that no shape can exceed its limits. */
template <typename T, typename Update>
static __global__ void update_band(Band band, Matrix<T> A, Update update)
{
    for (dim_t k = blockIdx.x * THREADS + threadIdx.x; k < A.m * A.n; k += gridDim.x * THREADS) {
        const dim_t i = k % A.m;
        const dim_t j = k / A.m;
        const long below = static_cast<long>(i - j);

        if (band.lowest <= below && below <= band.highest)
            update(A(i, j), i, j);
    }
}

template <typename T, typename Update>
static void launch_update(const Stream *stream, Band band, Tile A, Update update)
{
    const auto blocks = static_cast<unsigned>(min_dim(divide_up(A.m * A.n, THREADS), MOST_BLOCKS));

    update_band<<<blocks, THREADS, 0, stream->queue>>>(band, Matrix<T>(A), update);
}

template <typename T> struct CopyFrom {
    Matrix<T> from;
    bool conj;

    __device__ void operator()(T &element, dim_t i, dim_t j) const
    {
        element = conj ? conjugate(from(i, j)) : from(i, j);
    }
};

template <typename T> struct SetTo {
    T value;

    __device__ void operator()(T &element, dim_t, dim_t) const
    {
        element = value;
    }
};

template <typename T> struct ScaleBy {
    T alpha;

    __device__ void operator()(T &element, dim_t, dim_t) const
    {
        element = times(alpha, element);
    }
};

Status cuda_copy(Stream *stream, Band band, Tile from, Tile to)
{
    return launch_typed(to.type, [&](auto element) {
        using T = decltype(element);
        launch_update<T>(stream, band, to, CopyFrom<T>{Matrix<T>(from), from.conj != to.conj});
    });
}

Status cuda_fill(Stream *stream, Band band, Scalar value, Tile A)
{
    return launch_typed(A.type, [&](auto element) {
        using T = decltype(element);
        launch_update<T>(stream, band, A, SetTo<T>{stored_value<T>(A, value)});
    });
}

Status cuda_scale(Stream *stream, Band band, Scalar alpha, Tile A)
{
    if (is_zero(alpha))
        return cuda_fill(stream, band, zero, A);
    return launch_typed(A.type, [&](auto element) {
        using T = decltype(element);
        launch_update<T>(stream, band, A, ScaleBy<T>{stored_value<T>(A, alpha)});
    });
}

/* One thread block. The pivot is in host memory, so it is written once, and only on a failure. */
template <typename T> static __global__ void find_zero_pivot(Matrix<T> A, int *found, int *pivot)
{
    __shared__ int first;

    if (threadIdx.x == 0)
        first = INT_MAX;
    __syncthreads();
    for (dim_t i = threadIdx.x; i < A.m; i += THREADS) {
        if (equals_zero(A(i, i)))
            atomicMin(&first, static_cast<int>(i));
    }
    __syncthreads();
    if (threadIdx.x == 0)
        *found = first != INT_MAX;
    if (threadIdx.x == 0 && first != INT_MAX)
        *pivot = first;
}

template <typename T> struct CopyUnless {
    Matrix<T> from;
    const int *flag;

    __device__ void operator()(T &element, dim_t i, dim_t j) const
    {
        if (!*flag)
            element = from(i, j);
    }
};

Status cuda_accept_inverse(Stream *stream, Tile inverse, Triangle A, int *pivot)
{
    const Band band = triangle(A.uplo, A.diag);
    void *found = nullptr;

    if (A.diag == FLA_UNIT_DIAG)
        return cuda_copy(stream, band, inverse, A.tile);

    Status status = cuda_routines.reserve(stream, sizeof(int), &found);

    if (!is_ok(status))
        return status;
    status = launch_typed(A.tile.type, [&](auto element) {
        using T = decltype(element);
        find_zero_pivot<<<1, THREADS, 0, stream->queue>>>(Matrix<T>(A.tile),
                                                          static_cast<int *>(found), pivot);
        launch_update<T>(stream, band, A.tile,
                         CopyUnless<T>{Matrix<T>(inverse), static_cast<int *>(found)});
    });
    return first_error(status, cuda_routines.release(stream, found));
}
