/* Sums and maxima down the columns of a multivector, in double precision and in a fixed order. */
#ifndef TRIFLAME_BACKENDS_CUDA_REDUCTIONS_CUH
#define TRIFLAME_BACKENDS_CUDA_REDUCTIONS_CUH

#include "backends/cuda/elements.cuh"

constexpr unsigned REDUCTION_THREADS = 256;

/* The blocks on one multiprocessor. With more, the compiler would serialize the loads. */
constexpr unsigned REDUCTION_BLOCKS = 4;

/* A block with so many threads along each row, and as many rows as that leaves room for. */
static inline dim3 block_of_rows(dim_t lanes)
{
    const unsigned across = static_cast<unsigned>(min_dim(lanes, REDUCTION_THREADS));

    return dim3(across, REDUCTION_THREADS / across);
}

static inline unsigned blocks_for(dim_t count, dim_t each)
{
    return static_cast<unsigned>(divide_up(count, each));
}

/* Zero is the identity of both. */
struct Sum {
    __device__ double operator()(double a, double b) const
    {
        return a + b;
    }
};

struct LargerOrNan {
    __device__ double operator()(double a, double b) const
    {
        return a > b || isnan(a) ? a : b;
    }
};

template <typename Real> struct ElementsOf {
    Matrix<Real> A;

    __device__ auto column(dim_t j) const
    {
        return [=](dim_t i) { return static_cast<double>(A(i, j)); };
    }
};

/* Each row of the grid reduces its part of a column's m terms into its row of the results. */
template <typename Join, typename Terms, typename Real>
static __global__ void __launch_bounds__(REDUCTION_THREADS, REDUCTION_BLOCKS)
    reduce_partially(dim_t m, Terms terms, Matrix<Real> results)
{
    constexpr unsigned BATCH = 8; /* loads in flight */
    __shared__ double parts[REDUCTION_THREADS];
    const dim_t j = blockIdx.x * blockDim.x + threadIdx.x;
    const auto term_at = terms.column(min(j, results.n - 1));
    const Join join;
    double result = 0;

    for (dim_t top = blockIdx.y * BATCH * blockDim.y + threadIdx.y; top < m;
         top += gridDim.y * BATCH * blockDim.y) {
        double batch[BATCH];

#pragma unroll
        for (unsigned k = 0; k < BATCH; k++)
            batch[k] = term_at(min(top + k * blockDim.y, m - 1));
#pragma unroll
        for (unsigned k = 0; k < BATCH; k++)
            result = join(result, top + k * blockDim.y < m ? batch[k] : 0);
    }
    parts[threadIdx.y * blockDim.x + threadIdx.x] = result;
    __syncthreads();
    if (threadIdx.y > 0 || j >= results.n)
        return;
    for (unsigned y = 1; y < blockDim.y; y++)
        result = join(result, parts[y * blockDim.x + threadIdx.x]);
    results(blockIdx.y, j) = static_cast<Real>(result);
}

/* The one row of `result` := the reduction of a row-major matrix of partial results. */
template <typename Join, typename Part, typename Real>
Status reduce_parts(Stream *stream, const Matrix<Part> &parts, const Matrix<Real> &result)
{
    const dim3 block = block_of_rows(4);

    reduce_partially<Join><<<blocks_for(result.n, block.x), block, 0, stream->queue>>>(
        parts.m, ElementsOf<Part>{parts}, result);
    return launch_status();
}

/* result(0, j) := the reduction of terms.column(j)(i) over the rows of X, which the terms read. */
template <typename Join, typename Terms>
Status reduce_columns(Stream *stream, Tile X, Terms terms, Tile result)
{
    constexpr dim_t most_partials = 2048;
    const dim3 block = block_of_rows(tile_runs_by_rows(X) ? X.n : 1);
    const unsigned across = blocks_for(X.n, block.x);
    const unsigned partials =
        blocks_for(min_dim(divide_up(X.m, 8 * block.y) * across, most_partials), across);

    return with_workspace<double>(stream, partials * X.n, [&](double *memory) {
        const Matrix<double> parts(tile_transposed(tile_packed(FLA_DOUBLE, X.n, partials, memory)));

        reduce_partially<Join>
            <<<dim3(across, partials), block, 0, stream->queue>>>(X.m, terms, parts);

        const Status status = launch_status();

        return is_ok(status) ? reduce_parts<Join>(stream, parts, Matrix<double>(result)) : status;
    });
}

#endif
