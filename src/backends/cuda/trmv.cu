/*
 * x := A x at the speed of memory. Each thread block multiplies one square patch of the triangle,
 * and a second launch adds up the patches of each row, in a fixed order.
 */
#include "backends/cuda/elements.cuh"

constexpr unsigned WARPS = 8;
constexpr unsigned THREADS = WARPS * WARP;
constexpr unsigned PATCH = 128;
constexpr unsigned PER_LANE = PATCH / WARP;

/* Without branches, so that a lane's loads overlap. */
template <typename T> static __device__ T term(const Lower<T> &A, dim_t i, dim_t j, T x)
{
    const bool is_stored = i < A.matrix.m && j + A.unit <= i;
    const T product = conjugate_if(A.conj, is_stored ? A.matrix(i, j) : whole_number<T>(0)) * x;

    return is_stored ? product : i == j ? x : whole_number<T>(0);
}

/* `product` gives the term at (i, j) of the patch. Lanes always run the way that A is stored. */
template <typename T, typename Product>
static __device__ void sum_down_columns(T (&sums)[WARPS][PATCH], Product product)
{
    const unsigned lane = threadIdx.x % WARP;
    const unsigned warp = threadIdx.x / WARP;

#pragma unroll 1
    for (unsigned i = lane; i < PATCH; i += WARP) {
        T sum = whole_number<T>(0);

#pragma unroll
        for (unsigned k = 0; k < PATCH / WARPS; k++)
            sum = sum + product(i, warp + k * WARPS);
        sums[warp][i] = sum;
    }
}

template <typename T, typename Product>
static __device__ void sum_along_rows(T (&sums)[WARPS][PATCH], Product product)
{
    const unsigned lane = threadIdx.x % WARP;

#pragma unroll 4
    for (unsigned i = threadIdx.x / WARP; i < PATCH; i += WARPS) {
        T sum = whole_number<T>(0);

#pragma unroll
        for (unsigned k = 0; k < PER_LANE; k++)
            sum = sum + product(i, lane + k * WARP);
#pragma unroll
        for (unsigned distance = WARP / 2; distance >= WARPS; distance /= 2)
            sum = sum + from_lane(sum, lane ^ distance);
        if (lane < WARPS)
            sums[lane][i] = sum;
    }
}

template <typename T, bool DOWN_COLUMNS>
static __global__ void __launch_bounds__(THREADS)
    multiply_patches(Lower<T> A, Matrix<T> x, Matrix<T> partial)
{
    __shared__ T piece[PATCH];
    __shared__ T sums[WARPS][PATCH];
    const dim_t top = dim_t{blockIdx.x} * PATCH;
    const dim_t left = dim_t{blockIdx.y} * PATCH;

    if (left > top)
        return;
    if (threadIdx.x < PATCH)
        piece[threadIdx.x] =
            left + threadIdx.x < x.m ? x(left + threadIdx.x, 0) : whole_number<T>(0);
    __syncthreads();

    const T *corner = &A.matrix(top, left);
    const auto inside = [&](unsigned i, unsigned j) {
        const T a = corner[i * A.matrix.rs + j * A.matrix.cs];

        return conjugate_if(A.conj, a) * piece[j];
    };
    const auto on_edge = [&](unsigned i, unsigned j) {
        return term(A, top + i, left + j, piece[j]);
    };
    const auto sum_with = [&](auto product) {
        if (DOWN_COLUMNS)
            sum_down_columns(sums, product);
        else
            sum_along_rows(sums, product);
    };

    if (left < top && top + PATCH <= x.m)
        sum_with(inside);
    else
        sum_with(on_edge);
    __syncthreads();

    if (threadIdx.x < PATCH && top + threadIdx.x < x.m) {
        T sum = sums[0][threadIdx.x];

        for (unsigned k = 1; k < WARPS; k++)
            sum = sum + sums[k][threadIdx.x];
        partial(top + threadIdx.x, blockIdx.y) = sum;
    }
}

template <typename T> static __global__ void add_patches(Matrix<T> partial, Matrix<T> x)
{
    const dim_t i = dim_t{blockIdx.x} * PATCH + threadIdx.x;
    T sum = whole_number<T>(0);

    if (i >= x.m)
        return;
#pragma unroll 16
    for (unsigned k = 0; k <= blockIdx.x; k++)
        sum = sum + partial(i, k);
    x(i, 0) = sum;
}

template <typename T>
static Status multiply(Stream *stream, Triangle A, const Matrix<T> &x, const Matrix<T> &partial)
{
    const auto patches = static_cast<unsigned>(partial.n);
    const auto kernel =
        is_column_major(A.tile) ? multiply_patches<T, true> : multiply_patches<T, false>;

    kernel<<<dim3(patches, patches), THREADS, 0, stream->queue>>>(Lower<T>(A), x, partial);
    if (patches > 1)
        add_patches<<<patches, PATCH, 0, stream->queue>>>(partial, x);
    return launch_status();
}

Status cuda_trmv(Stream *stream, Triangle A, Tile x)
{
    return with_element_type(x.type, [&](auto element) {
        using T = decltype(element);
        const Matrix<T> vector = Lower<T>::beside(A, x);

        /* A lone thread block has read all of x before it writes. */
        if (x.m <= PATCH)
            return multiply(stream, A, vector, vector);
        return with_workspace<T>(stream, x.m * divide_up(x.m, PATCH), [&](T *work) {
            return multiply(stream, A, vector,
                            Matrix<T>(tile_packed(x.type, x.m, divide_up(x.m, PATCH), work)));
        });
    });
}
