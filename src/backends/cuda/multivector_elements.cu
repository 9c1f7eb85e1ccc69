/* The routines on multivectors that work element by element. */
#include "backends/cuda/reductions.cuh"
#include "backends/cuda/update.cuh"
#include "base/noise.h"

template <typename Real> static __device__ double widened(Real x)
{
    return x;
}

template <typename Real> static __device__ Complex<double> widened(Complex<Real> x)
{
    return {x.real, x.imag};
}

template <typename Real> static __device__ void set_rounded(Real &x, double value)
{
    x = static_cast<Real>(value);
}

template <typename Real> static __device__ void set_rounded(Real &x, Complex<double> value)
{
    set_rounded(x, value.real);
}

template <typename Real> static __device__ void set_rounded(Complex<Real> &x, Complex<double> value)
{
    set_rounded(x.real, value.real);
    set_rounded(x.imag, value.imag);
}

template <typename T> struct ResidualSquares {
    Matrix<T> S;
    Matrix<double> weights;

    /* A plain column is a residual with a theta of zero, so that a warp does not diverge. */
    __device__ auto column(dim_t j) const
    {
        const bool is_residual = j + weights.m >= S.n;
        const double theta = is_residual ? weights(j + weights.m - S.n, 0) : 0;
        const dim_t other = is_residual ? j - weights.m : j;

        return [=](dim_t i) {
            const auto r = widened(S(i, j)) - widened(S(i, other)) * theta;

            return real_part(conjugate(r) * r);
        };
    }
};

Status cuda_residual_squares(Stream *stream, Tile S, Tile weights, Tile sums)
{
    return with_element_type(S.type, [&](auto element) {
        using T = decltype(element);
        return reduce_columns<Sum>(stream, S,
                                   ResidualSquares<T>{Matrix<T>(S), Matrix<double>(weights)}, sums);
    });
}

constexpr unsigned ROWS_EACH = 4;

/* Columns move left or stay, so a block goes from left to right, and reads before it writes. */
template <typename T>
static __global__ void __launch_bounds__(REDUCTION_THREADS, REDUCTION_BLOCKS)
    form_directions(const double *d, Matrix<double> weights, Matrix<T> pair, dim_t first)
{
    const dim_t top = static_cast<dim_t>(blockIdx.x) * ROWS_EACH * blockDim.y + threadIdx.y;

    for (dim_t left = 0; left < weights.m; left += blockDim.x) {
        const dim_t j = min(left + threadIdx.x, weights.m - 1);
        const dim_t of_ax = pair.n - weights.m + j;
        T directions[ROWS_EACH];

#pragma unroll
        for (unsigned k = 0; k < ROWS_EACH; k++) {
            const dim_t i = min(top + k * blockDim.y, pair.m - 1);
            const auto r =
                widened(pair(i, of_ax)) - widened(pair(i, of_ax - pair.n / 2)) * weights(j, 0);

            set_rounded(directions[k], r * weights(j, 1) * (d ? d[i] : 1.0));
        }
        __syncthreads();
#pragma unroll
        for (unsigned k = 0; k < ROWS_EACH; k++) {
            if (top + k * blockDim.y < pair.m && left + threadIdx.x < weights.m)
                pair(top + k * blockDim.y, first + j) = directions[k];
        }
    }
}

Status cuda_directions(Stream *stream, Tile d, Tile weights, Tile pair, dim_t first)
{
    const dim3 block = block_of_rows(weights.m);

    return with_element_type(pair.type, [&](auto element) {
        form_directions<<<blocks_for(pair.m, ROWS_EACH * block.y), block, 0, stream->queue>>>(
            d.memory ? static_cast<const double *>(tile_address(d)) : nullptr,
            Matrix<double>(weights), Matrix<decltype(element)>(pair), first);
        return launch_status();
    });
}

template <typename T> struct LargestParts {
    Matrix<T> X;

    static __device__ double of(double x)
    {
        return fabs(x);
    }

    static __device__ double of(Complex<double> x)
    {
        return LargerOrNan()(fabs(x.real), fabs(x.imag));
    }

    __device__ auto column(dim_t j) const
    {
        return [=](dim_t i) { return of(widened(X(i, j))); };
    }
};

Status cuda_largest_parts(Stream *stream, Tile X, Tile sizes)
{
    return with_element_type(X.type, [&](auto element) {
        using T = decltype(element);
        return reduce_columns<LargerOrNan>(stream, X, LargestParts<T>{Matrix<T>(X)}, sizes);
    });
}

struct SetToNoise {
    uint64_t seed;
    dim_t m, first;

    template <typename T> __device__ void operator()(T &element, dim_t i, dim_t j) const
    {
        const Scalar x = noise_at(seed, m, i, first + j);

        set_rounded(element, Complex<double>{x.real, x.imag});
    }
};

Status cuda_noise(Stream *stream, unsigned long seed, dim_t first, Tile X)
{
    return with_element_type(X.type, [&](auto element) {
        return update_band(stream, everything, Matrix<decltype(element)>(X),
                           SetToNoise{seed, X.m, first});
    });
}

template <typename T> struct MoveRows {
    const unsigned *places;
    Matrix<T> shuffled;
    bool gathers;

    __device__ void operator()(T &element, dim_t i, dim_t j) const
    {
        if (gathers)
            element = shuffled(places[i], j);
        else
            shuffled(places[i], j) = element;
    }
};

static Status move_rows(Stream *stream, Tile places, Tile ordered, Tile shuffled, bool gathers)
{
    return with_element_type(ordered.type, [&](auto element) {
        using T = decltype(element);
        return update_band(stream, everything, Matrix<T>(ordered),
                           MoveRows<T>{static_cast<const unsigned *>(tile_address(places)),
                                       Matrix<T>(shuffled), gathers});
    });
}

Status cuda_scatter(Stream *stream, Tile places, Tile from, Tile to)
{
    return move_rows(stream, places, from, to, false);
}

Status cuda_gather(Stream *stream, Tile places, Tile from, Tile to)
{
    return move_rows(stream, places, to, from, true);
}
