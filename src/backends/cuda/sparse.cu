/* A sparse matrix times a row-major block of vectors. */
#include "backends/cuda/reductions.cuh"
#include "base/sparse_layout.h"

constexpr unsigned COLUMNS_EACH = 2; /* of Y, for a thread */
constexpr unsigned ENTRIES = 4;      /* of A, in a batch */

/*
 * A few neighbouring threads share a row, so that each entry makes them read one stretch of X. They
 * fetch a batch of entries at a time, since each read of X has to wait for its column's number.
 */
template <typename T>
static __global__ void __launch_bounds__(REDUCTION_THREADS, REDUCTION_BLOCKS)
    multiply_rows(RealOf<T> alpha, const Sparse *__restrict__ A, dim_t first_row, Matrix<T> X,
                  Matrix<T> Y)
{
    const dim_t i = static_cast<dim_t>(blockIdx.x) * blockDim.y + threadIdx.y;
    const unsigned left = blockIdx.y * COLUMNS_EACH * blockDim.x + threadIdx.x;
    const unsigned width = static_cast<unsigned>(Y.n);

    if (i >= Y.m)
        return;

    const dim_t start = A->starts[first_row + i];
    const unsigned count = static_cast<unsigned>(A->starts[first_row + i + 1] - start);
    const unsigned *columns = sparse_columns(A) + start;
    const T *values = static_cast<const T *>(sparse_values(A)) + start;
    T sums[COLUMNS_EACH];

#pragma unroll
    for (T &sum : sums)
        sum = whole_number<T>(0);
    for (unsigned first = 0; first < count; first += ENTRIES) {
        T a[ENTRIES], x[ENTRIES][COLUMNS_EACH];

#pragma unroll
        for (unsigned e = 0; e < ENTRIES; e++) {
            const unsigned k = min(first + e, count - 1);
            const T *row = X.data + __ldg(columns + k) * X.rs;

            a[e] = read_only(values + k);
#pragma unroll
            for (unsigned c = 0; c < COLUMNS_EACH; c++)
                x[e][c] = read_only(row + min(left + c * blockDim.x, width - 1));
        }
#pragma unroll
        for (unsigned k = 0; k < ENTRIES * COLUMNS_EACH; k++) {
            const unsigned e = k / COLUMNS_EACH;

            if (first + e < count)
                subtract_product(sums[k % COLUMNS_EACH], a[e], x[e][k % COLUMNS_EACH]);
        }
    }
#pragma unroll
    for (unsigned c = 0; c < COLUMNS_EACH; c++) {
        if (left + c * blockDim.x < width)
            Y(i, left + c * blockDim.x) = sums[c] * -alpha;
    }
}

Status cuda_sparse_product(Stream *stream, double alpha, Tile A, dim_t first_row, Tile X, Tile Y)
{
    const dim3 block = block_of_rows(divide_up(Y.n, COLUMNS_EACH));
    const dim3 grid(blocks_for(Y.m, block.y), blocks_for(Y.n, COLUMNS_EACH * block.x));

    return with_element_type(Y.type, [&](auto element) {
        using T = decltype(element);
        multiply_rows<<<grid, block, 0, stream->queue>>>(
            static_cast<RealOf<T>>(alpha), static_cast<const Sparse *>(tile_address(A)), first_row,
            Matrix<T>(X), Matrix<T>(Y));
        return launch_status();
    });
}
