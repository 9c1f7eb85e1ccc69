/*
 * Substitution in a thread block. A warp keeps a window of rows of a few right-hand sides in
 * registers, a row to a lane, and passes each solved row round by a shuffle. The triangle comes
 * through shared memory in panels of one warp's width. Nothing is inverted but single numbers, so
 * the backward error is that of plain substitution.
 */
#ifndef TRIFLAME_KERNELS_CUDA_SUBSTITUTION_CUH
#define TRIFLAME_KERNELS_CUDA_SUBSTITUTION_CUH

#include "kernels/cuda/elements.cuh"

constexpr unsigned WARPS = 8;
constexpr unsigned THREADS = WARPS * WARP;
constexpr unsigned SIDES = 2; /* of each warp */

/* The rows of a window: the most whose panel fits the shared memory that every card has. */
template <typename T> constexpr unsigned HEIGHT = sizeof(T) > sizeof(double) ? 64 : 128;
template <typename T> constexpr unsigned LEVELS = HEIGHT<T> / WARP;

template <typename T> using Panel = T[WARP][HEIGHT<T> + 1];

/*
 * A thread's share of a panel, on its way from global to shared memory. Neighbouring threads go the
 * way that A is stored.
 */
template <typename T> struct PanelShare {
    static constexpr unsigned COUNT = HEIGHT<T> * WARP / THREADS;
    T values[COUNT];
    unsigned i, j, di, dj;

    __device__ explicit PanelShare(const Matrix<T> &A)
    {
        const bool down_columns = labs(A.rs) <= labs(A.cs);

        i = down_columns ? threadIdx.x % HEIGHT<T> : threadIdx.x / WARP;
        j = down_columns ? threadIdx.x / HEIGHT<T> : threadIdx.x % WARP;
        di = down_columns ? 0 : WARPS;
        dj = down_columns ? THREADS / HEIGHT<T> : 0;
    }

    /* The panel at (top, left), with zeros but for the `bandwidth` diagonals below the main one. */
    __device__ void load(const Matrix<T> &A, unsigned top, unsigned left, unsigned bandwidth)
    {
        const T *element = &A(top + i, left + j);
        const long step = di * A.rs + dj * A.cs;

#pragma unroll
        for (unsigned k = 0; k < COUNT; k++, element += step) {
            const unsigned row = top + i + k * di;

            values[k] = whole_number<T>(0);
            if (row - (left + j + k * dj) - 1 < bandwidth && row < static_cast<unsigned>(A.m))
                values[k] = *element;
        }
    }

    /* Every thread of the block must call this. */
    __device__ void store(Panel<T> &panel, bool conj) const
    {
        __syncthreads();
#pragma unroll
        for (unsigned k = 0; k < COUNT; k++)
            panel[j + k * dj][i + k * di] = conj ? conjugate(values[k]) : values[k];
        __syncthreads();
    }
};

/* Whether multiplying by 1 / d is as good as dividing: that is neither infinite nor subnormal. */
template <typename T> static __device__ bool has_reciprocal(T d)
{
    const auto limit = static_cast<decltype(magnitude(d))>(
        sizeof magnitude(d) == sizeof(float) ? 0x1p120 : 0x1p1010);

    return magnitude(d) < limit && magnitude(d) * limit > 1;
}

/* Rare and long: one copy keeps the kernels small. */
template <typename T> static __device__ __noinline__ T quotient(T x, T y)
{
    return x / y;
}

/* One row for each lane of a warp: its diagonal element as it is stored, and its right-hand sides.
 */
template <typename T> struct Level {
    T diagonal, x[SIDES];

    /* Nothing here uses what it loads, so the warp goes on while that is on its way. */
    __device__ void load(const Lower<T> &A, const Matrix<T> &B, unsigned top, dim_t first_side)
    {
        const unsigned i = top + threadIdx.x % WARP;

        diagonal = whole_number<T>(1);
        if (i < B.m && !A.unit)
            diagonal = A.matrix(i, i);
#pragma unroll
        for (unsigned s = 0; s < SIDES; s++) {
            x[s] = whole_number<T>(0);
            if (i < B.m && first_side + s < B.n)
                x[s] = B(i, first_side + s);
        }
    }

    __device__ void store(const Matrix<T> &B, unsigned top, dim_t first_side) const
    {
        const unsigned i = top + threadIdx.x % WARP;

#pragma unroll
        for (unsigned s = 0; s < SIDES; s++) {
            if (i < B.m && first_side + s < B.n)
                B(i, first_side + s) = x[s];
        }
    }
};

template <typename T> struct Window {
    Level<T> levels[LEVELS<T>];

    __device__ void load(const Lower<T> &A, T alpha, const Matrix<T> &B, unsigned top,
                         dim_t first_side)
    {
#pragma unroll
        for (unsigned p = 0; p < LEVELS<T>; p++)
            levels[p].load(A, B, top + p * WARP, first_side);
#pragma unroll
        for (unsigned k = 0; k < LEVELS<T> * SIDES; k++)
            levels[k / SIDES].x[k % SIDES] = times(alpha, levels[k / SIDES].x[k % SIDES]);
    }

    /*
     * Subtracts column k of the panel times `solved`, but on the first level only below lane
     * `last`. It has no branches: rows past the end are updated too, and never stored.
     */
    __device__ __forceinline__ void eliminate(const Panel<T> &panel, unsigned k, int last,
                                              const T (&solved)[SIDES])
    {
        const int lane = static_cast<int>(threadIdx.x % WARP);

#pragma unroll
        for (unsigned p = 0; p < LEVELS<T>; p++) {
            const T a = panel[k][p * WARP + lane];

#pragma unroll
            for (unsigned s = 0; s < SIDES; s++) {
                const T updated = levels[p].x[s] - a * solved[s];

                levels[p].x[s] = p > 0 || lane > last ? updated : levels[p].x[s];
            }
        }
    }

    /* `finish` applies the diagonal. */
    template <typename Finish>
    __device__ __forceinline__ void sweep(const Panel<T> &panel, unsigned steps, Finish finish)
    {
#pragma unroll 8
        for (unsigned k = 0; k < steps; k++) {
            T solved[SIDES];

#pragma unroll
            for (unsigned s = 0; s < SIDES; s++)
                solved[s] = from_lane(finish(levels[0].x[s]), k);
            eliminate(panel, k, static_cast<int>(k), solved);
        }
#pragma unroll
        for (unsigned s = 0; s < SIDES; s++)
            levels[0].x[s] = finish(levels[0].x[s]);
    }

    /* Solves the first level, which starts at row `top`, and takes it out of the others. */
    __device__ __forceinline__ void solve_first(const Panel<T> &panel, bool conj,
                                                const Matrix<T> &B, unsigned top, dim_t first_side)
    {
        const unsigned steps = B.m - top < WARP ? static_cast<unsigned>(B.m - top) : WARP;
        const T d = conj ? conjugate(levels[0].diagonal) : levels[0].diagonal;
        const T reciprocal = whole_number<T>(1) / d;

        if (__all_sync(WHOLE_WARP, has_reciprocal(d)))
            sweep(panel, steps, [=](T b) { return b * reciprocal; });
        else
            sweep(panel, steps, [=](T b) { return quotient(b, d); });
        levels[0].store(B, top, first_side);

        /* Registers cannot be indexed, so the levels move up instead. */
#pragma unroll
        for (unsigned p = 1; p < LEVELS<T>; p++)
            levels[p - 1] = levels[p];
    }
};

#endif
