/*
 * Substitution with one warp's diagonal tile, with a right-hand side in each lane. Only single
 * numbers are inverted, so the backward error is that of the textbook's loop.
 */
#ifndef TRIFLAME_BACKENDS_CUDA_SUBSTITUTION_CUH
#define TRIFLAME_BACKENDS_CUDA_SUBSTITUTION_CUH

#include "backends/cuda/products.cuh"

/* A lower triangle in shared memory, packed by columns. Every call is made by a whole warp. */
template <typename T> struct alignas(16) SmallTriangle {
    T packed[WARP_ROWS * (WARP_ROWS + 1) / 2];
    bool divides; /* or else the diagonal holds reciprocals */

    static constexpr __device__ unsigned place(unsigned i, unsigned j)
    {
        return j * (2 * WARP_ROWS - j - 1) / 2 + i;
    }

    /* Only the first `own_diagonal` rows have theirs from A; the others get ones. */
    __device__ __forceinline__ void take(Fragment<T> &A, unsigned own_diagonal)
    {
        const unsigned k = this_lane() % WARP_ROWS;

        A.each([&](T a, unsigned i, unsigned j) {
            if (i >= j)
                packed[place(i, j)] = a;
        });
        __syncwarp();

        const T d = k < own_diagonal ? packed[place(k, k)] : whole_number<T>(1);
        const bool is_extreme = !__all_sync(WHOLE_WARP, has_reciprocal(d));

        __syncwarp();
        if (this_lane() < WARP_ROWS)
            packed[place(k, k)] = is_extreme ? d : reciprocal_of(d);
        if (this_lane() == 0)
            divides = is_extreme;
        __syncwarp();
    }

    /* Rare, so it is kept short rather than fast. */
    __device__ __noinline__ void solve_by_division(T *x, unsigned stride) const
    {
#pragma unroll 1
        for (unsigned k = 0; k < WARP_ROWS; k++) {
            x[k * stride] = x[k * stride] / packed[place(k, k)];
#pragma unroll 1
            for (unsigned i = k + 1; i < WARP_ROWS; i++)
                subtract_product(x[i * stride], packed[place(i, k)], x[k * stride]);
        }
    }

    __device__ __forceinline__ void solve_by_reciprocals(T *column, unsigned stride) const
    {
        T x[WARP_ROWS];

#pragma unroll
        for (unsigned i = 0; i < WARP_ROWS; i++)
            x[i] = column[i * stride];
#pragma unroll
        for (unsigned k = 0; k < WARP_ROWS; k++) {
            x[k] = x[k] * packed[place(k, k)];
#pragma unroll
            for (unsigned i = k + 1; i < WARP_ROWS; i++)
                subtract_product(x[i], packed[place(i, k)], x[k]);
        }
#pragma unroll
        for (unsigned i = 0; i < WARP_ROWS; i++)
            column[i * stride] = x[i];
    }

    /*
     * For one right-hand side, each lane has a row. All lanes solve four rows, then update theirs.
     */
    __device__ __forceinline__ void solve_vector(const PlainSums<T, 1> &sums,
                                                 SharedTile<T, 1> &X) const
    {
        const unsigned row = sums.my_row();
        T b = sums.total(0);
        T x[WARP_ROWS];

#pragma unroll
        for (unsigned first = 0; first < WARP_ROWS; first += 4) {
#pragma unroll
            for (unsigned k = first; k < first + 4; k++)
                x[k] = from_lane(b, sums.lane_of(k));
#pragma unroll
            for (unsigned k = first; k < first + 4; k++) {
                x[k] = x[k] * packed[place(k, k)];
#pragma unroll
                for (unsigned i = k + 1; i < first + 4; i++)
                    subtract_product(x[i], packed[place(i, k)], x[k]);
                subtract_product(b, packed[place(row, k)], x[k]);
            }
        }
#pragma unroll
        for (unsigned i = 0; i < WARP_ROWS && this_lane() == 0; i++)
            X.at[i][0] = x[i];
    }

    /* X := inv(the triangle) sums. */
    template <unsigned WIDTH>
    __device__ __forceinline__ void solve(const Sums<T, WIDTH> &sums, SharedTile<T, WIDTH> &X) const
    {
        constexpr unsigned stride = sizeof X.at[0] / sizeof(T);

        if constexpr (WIDTH == 1) {
            if (!divides) {
                solve_vector(sums, X);
                return __syncwarp();
            }
        }
        sums.store(X);
        __syncwarp();
        if (this_lane() < WIDTH && divides)
            solve_by_division(&X.at[0][this_lane()], stride);
        else if (this_lane() < WIDTH && WIDTH > 1)
            solve_by_reciprocals(&X.at[0][this_lane()], stride);
        __syncwarp();
    }
};

#endif
