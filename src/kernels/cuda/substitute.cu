/*
 * Substitution with a small triangle: the leaf of trsm and trinv, where cuBLAS is slowest.
 *
 * A warp keeps a few right-hand sides in registers, a row to a lane, and passes each solved row
 * round by a shuffle. The triangle comes through shared memory in panels of one warp's width.
 * Nothing is inverted but single numbers, so the backward error is that of plain substitution.
 */
#include "kernels/cuda/elements.cuh"

constexpr unsigned WARPS = 8;
constexpr unsigned THREADS = WARPS * WARP;
constexpr unsigned SIDES = 2; /* of each warp */

/* The largest order whose panel fits the shared memory that every card has. */
template <typename T> constexpr unsigned ORDER = sizeof(T) > sizeof(double) ? 64 : 128;
template <typename T> constexpr unsigned PANELS = ORDER<T> / WARP;

template <typename T> using Panel = T[WARP][ORDER<T> + 1];

/*
 * A thread's share of the panel below diagonal element `top`, on its way from global to shared
 * memory. Neighbouring threads go the way that A is stored.
 */
template <typename T> struct PanelShare {
    static constexpr unsigned COUNT = ORDER<T> * WARP / THREADS;
    T values[COUNT];
    unsigned i, j, di, dj;

    __device__ explicit PanelShare(const Matrix<T> &A)
    {
        const bool down_columns = labs(A.rs) <= labs(A.cs);

        i = down_columns ? threadIdx.x % ORDER<T> : threadIdx.x / WARP;
        j = down_columns ? threadIdx.x / ORDER<T> : threadIdx.x % WARP;
        di = down_columns ? 0 : WARPS;
        dj = down_columns ? THREADS / ORDER<T> : 0;
    }

    __device__ void load(const Matrix<T> &A, unsigned top)
    {
        const T *element = &A(top + i, top + j);
        const long step = di * A.rs + dj * A.cs;

#pragma unroll
        for (unsigned k = 0; k < COUNT; k++, element += step) {
            values[k] = whole_number<T>(0);
            if (j + k * dj < i + k * di && top + i + k * di < static_cast<unsigned>(A.m))
                values[k] = *element;
        }
    }

    __device__ void store(Panel<T> &panel, bool conj) const
    {
#pragma unroll
        for (unsigned k = 0; k < COUNT; k++)
            panel[j + k * dj][i + k * di] = conj ? conjugate(values[k]) : values[k];
    }
};

/* Whether multiplying by 1 / d is as good as dividing: that is neither infinite nor subnormal. */
template <typename T> static __device__ bool has_reciprocal(T d)
{
    const auto limit = static_cast<decltype(magnitude(d))>(
        sizeof magnitude(d) == sizeof(float) ? 0x1p120 : 0x1p1010);

    return magnitude(d) < limit && magnitude(d) * limit > 1;
}

/* Rare or outside the inner loop, and long: one copy keeps the kernel small. */
template <typename T> static __device__ __noinline__ T quotient(T x, T y)
{
    return x / y;
}

/* Solves the rows in x[0], and takes them out of those below. `finish` applies the diagonal. */
template <typename T, typename Finish>
static __device__ __forceinline__ void sweep(T (&x)[PANELS<T>][SIDES], unsigned rows_left,
                                             const Panel<T> &panel, Finish finish)
{
    const unsigned lane = threadIdx.x % WARP;
    const unsigned steps = rows_left < WARP ? rows_left : WARP;

    /* No branches: rows past the end are updated too, and never stored. */
#pragma unroll 4
    for (unsigned k = 0; k < steps; k++) {
        T a[PANELS<T>];

#pragma unroll
        for (unsigned p = 0; p < PANELS<T>; p++)
            a[p] = panel[k][p * WARP + lane];
#pragma unroll
        for (unsigned s = 0; s < SIDES; s++) {
            const T solved = from_lane(finish(x[0][s]), k);
            const T updated = x[0][s] - a[0] * solved;

            x[0][s] = lane > k ? updated : x[0][s];
#pragma unroll
            for (unsigned p = 1; p < PANELS<T>; p++)
                x[p][s] = x[p][s] - a[p] * solved;
        }
    }
#pragma unroll
    for (unsigned s = 0; s < SIDES; s++)
        x[0][s] = finish(x[0][s]);
}

template <typename T>
static __global__ void __launch_bounds__(THREADS, 2) solve_lower(Lower<T> A, T alpha, Matrix<T> B)
{
    __shared__ Panel<T> panel;
    const auto order = static_cast<unsigned>(B.m);
    const unsigned lane = threadIdx.x % WARP;
    const dim_t first_side = (dim_t{blockIdx.x} * WARPS + threadIdx.x / WARP) * SIDES;
    PanelShare<T> next(A.matrix);
    T x[PANELS<T>][SIDES];
    T diagonal[PANELS<T>];

    next.load(A.matrix, 0);
#pragma unroll
    for (unsigned p = 0; p < PANELS<T>; p++) {
        const unsigned i = p * WARP + lane;

        diagonal[p] = whole_number<T>(1);
        if (i < order && !A.unit)
            diagonal[p] = A.conj ? conjugate(A.matrix(i, i)) : A.matrix(i, i);
#pragma unroll
        for (unsigned s = 0; s < SIDES; s++) {
            x[p][s] = whole_number<T>(0);
            if (i < order && first_side + s < B.n)
                x[p][s] = times(alpha, B(i, first_side + s));
        }
    }

#pragma unroll 1
    for (unsigned top = 0; top < order; top += WARP) {
        const T d = diagonal[0];
        const T reciprocal = quotient(whole_number<T>(1), d);

        __syncthreads();
        next.store(panel, A.conj);
        __syncthreads();
        next.load(A.matrix, top + WARP);

        if (__all_sync(WHOLE_WARP, has_reciprocal(d)))
            sweep(x, order - top, panel, [=](T b) { return b * reciprocal; });
        else
            sweep(x, order - top, panel, [=](T b) { return quotient(b, d); });

            /* Registers cannot be indexed, so the rows move up instead. */
#pragma unroll
        for (unsigned s = 0; s < SIDES; s++) {
            if (top + lane < order && first_side + s < B.n)
                B(top + lane, first_side + s) = x[0][s];
        }
#pragma unroll
        for (unsigned p = 1; p < PANELS<T>; p++) {
            diagonal[p - 1] = diagonal[p];
#pragma unroll
            for (unsigned s = 0; s < SIDES; s++)
                x[p - 1][s] = x[p][s];
        }
    }
}

dim_t cuda_substitution_order(FLA_Datatype type)
{
    return type == FLA_DOUBLE_COMPLEX ? ORDER<Complex<double>> : ORDER<double>;
}

Status cuda_substitute(Stream *stream, FLA_Side side, Scalar alpha, Triangle A, Tile B)
{
    if (side == FLA_RIGHT) {
        A = triangle_transposed(A);
        B = tile_transposed(B);
    }
    return launch_typed(B.type, [&](auto element) {
        using T = decltype(element);
        solve_lower<<<static_cast<unsigned>(divide_up(B.n, WARPS * SIDES)), THREADS, 0,
                      stream->queue>>>(Lower<T>(A), stored_value<T>(B, alpha),
                                       Lower<T>::beside(A, B));
    });
}
