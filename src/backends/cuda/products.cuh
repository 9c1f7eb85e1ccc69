/* A warp's share of a product: 16 rows of C -= A X, taken 16 columns of A at a time. */
#ifndef TRIFLAME_BACKENDS_CUDA_PRODUCTS_CUH
#define TRIFLAME_BACKENDS_CUDA_PRODUCTS_CUH

#include "backends/cuda/elements.cuh"
#include "backends/cuda/instructions.cuh"

constexpr unsigned WARP_ROWS = 16; /* the rows of one warp */

/* A lane's place in a grid of 8 by 4, which tiles whatever the warp holds. */
static __device__ __forceinline__ unsigned lane_row()
{
    return this_lane() / 4;
}

static __device__ __forceinline__ unsigned lane_column()
{
    return this_lane() % 4;
}

/* A square tile of A in a warp's registers. Its loads coalesce in either layout of A. */
template <typename T> struct Fragment {
    T at[WARP_ROWS / 4][2];

    /* Calls visit(element, i, j) on this lane's part. */
    template <typename Visitor> __device__ __forceinline__ void each(Visitor visit)
    {
#pragma unroll
        for (unsigned k = 0; k < WARP_ROWS / 2; k++)
            visit(at[k / 2][k % 2], lane_row() + k % 2 * 8, lane_column() + k / 2 * 4);
    }
};

/* A warp's rows of X in shared memory. The padding avoids bank conflicts. */
template <typename T, unsigned WIDTH> struct alignas(16) SharedTile {
    T at[WARP_ROWS][WIDTH == 1 ? 1 : WIDTH + 4];
};

/* A warp's rows in global memory, clipped to the edges of the matrix. */
template <typename T> struct GlobalTile {
    T *corner;
    long rs, cs;
    unsigned m, n;

    __device__ GlobalTile(const Matrix<T> &A, unsigned top, dim_t left, unsigned width)
        : corner(&A(top, left)), rs(A.rs), cs(A.cs),
          m(top < A.m ? min(WARP_ROWS, static_cast<unsigned>(A.m) - top) : 0),
          n(left + width <= A.n ? width : static_cast<unsigned>(A.n - left))
    {
    }

    __device__ T read(unsigned i, unsigned j) const
    {
        return i < m && j < n ? corner[i * rs + j * cs] : whole_number<T>(0);
    }

    /* Neighbouring lanes follow the layout of the tile, so that the stores coalesce. */
    template <unsigned WIDTH>
    __device__ __forceinline__ void write(const SharedTile<T, WIDTH> &X, bool conj,
                                          bool only_upper = false) const
    {
        const bool by_rows = WIDTH == 1 || labs(cs) < labs(rs);
        const unsigned di = by_rows ? WARP / WIDTH : 0;
        const unsigned dj = by_rows ? 0 : WARP / WARP_ROWS;
        const long step = di * rs + dj * cs;
        unsigned i = by_rows ? this_lane() / WIDTH : this_lane() % WARP_ROWS;
        unsigned j = by_rows ? this_lane() % WIDTH : this_lane() / WARP_ROWS;
        T *element = corner + i * rs + j * cs;

#pragma unroll
        for (unsigned k = 0; k < WARP_ROWS * WIDTH; k += WARP, i += di, j += dj, element += step) {
            const T x = conjugate_if(conj, X.at[i % WARP_ROWS][j]);

            if (i < m && j < n && (i <= j || !only_upper))
                *element = x;
        }
    }
};

/* C in plain arithmetic. Each lane sums over its own columns of A, and they are added up last. */
template <typename T, unsigned WIDTH> struct PlainSums {
    T at[WIDTH][2];

    template <typename Element> __device__ __forceinline__ explicit PlainSums(Element element)
    {
#pragma unroll
        for (unsigned j = 0; j < WIDTH; j += 4) {
#pragma unroll
            for (unsigned r = 0; r < 2; r++) {
                const T mine = element(lane_row() + 8 * r, j + lane_column());

#pragma unroll
                for (unsigned t = 0; t < 4 && j + t < WIDTH; t++)
                    at[j + t][r] = t == lane_column() ? mine : whole_number<T>(0);
            }
        }
    }

    __device__ __forceinline__ void subtract(const Fragment<T> &A, const SharedTile<T, WIDTH> &X)
    {
#pragma unroll
        for (unsigned q = 0; q < WARP_ROWS / 4; q++) {
            const T *row = X.at[lane_column() + 4 * q];

#pragma unroll
            for (unsigned k = 0; k < 2 * WIDTH; k++)
                subtract_product(at[k / 2][k % 2], A.at[q][k % 2], row[k / 2]);
        }
    }

    /*
     * A lane keeps one of two sums. It swaps the other for its partner's part of the one it keeps.
     */
    static __device__ __forceinline__ T exchange(T first, T second, unsigned partner)
    {
        const bool keeps_second = this_lane() & partner;

        return (keeps_second ? second : first) +
               from_lane(keeps_second ? first : second, this_lane() ^ partner);
    }

    /* The row whose sums a lane ends up with, and a lane that ends up with a row's. */
    static __device__ unsigned my_row()
    {
        return lane_row() + lane_column() % 2 * 8;
    }

    static constexpr __device__ unsigned lane_of(unsigned row)
    {
        return row % 8 * 4 + row / 8;
    }

    /* The total in my row and column j. Half of the lanes get column j + 1, if there is one. */
    __device__ __forceinline__ T total(unsigned j) const
    {
        const T left = exchange(at[j][0], at[j][1], 1);

        return exchange(left, j + 1 < WIDTH ? exchange(at[j + 1][0], at[j + 1][1], 1) : left, 2);
    }

    __device__ __forceinline__ void store(SharedTile<T, WIDTH> &C) const
    {
#pragma unroll
        for (unsigned j = 0; j < WIDTH; j += 2) {
            const T sum = total(j);

            if (j + lane_column() / 2 < WIDTH)
                C.at[my_row()][j + lane_column() / 2] = sum;
        }
    }
};

/* C on the tensor cores, in double precision, with real and imaginary parts apart. */
template <typename T, unsigned WIDTH> struct TensorSums {
    static constexpr bool IS_COMPLEX = !std::is_same_v<T, double>;
    double real[WIDTH / 8][4], imag[WIDTH / 8][4];

    template <typename Visitor> static __device__ __forceinline__ void each(Visitor visit)
    {
#pragma unroll
        for (unsigned k = 0; k < WIDTH / 2; k++)
            visit(k / 4, k % 4, lane_row() + k / 2 % 2 * 8, k / 4 * 8 + 2 * lane_column() + k % 2);
    }

    template <typename Element> __device__ __forceinline__ explicit TensorSums(Element element)
    {
        each([&](unsigned p, unsigned k, unsigned i, unsigned j) {
            const T c = element(i, j);

            real[p][k] = real_part(c);
            if constexpr (IS_COMPLEX)
                imag[p][k] = c.imag;
        });
    }

    __device__ __forceinline__ void subtract(const Fragment<T> &A, const SharedTile<T, WIDTH> &X)
    {
#pragma unroll
        for (unsigned k = 0; k < WARP_ROWS / 4 * (WIDTH / 8); k++) {
            const unsigned q = k / (WIDTH / 8);
            const unsigned p = k % (WIDTH / 8);
            const T(&a)[2] = A.at[q];
            const T x = X.at[lane_column() + 4 * q][lane_row() + 8 * p];

            multiply_add_16x8x4(real[p], real_part(a[0]), real_part(a[1]), -real_part(x));
            if constexpr (IS_COMPLEX) {
                multiply_add_16x8x4(imag[p], a[0].real, a[1].real, -x.imag);
                multiply_add_16x8x4(real[p], a[0].imag, a[1].imag, x.imag);
                multiply_add_16x8x4(imag[p], a[0].imag, a[1].imag, -x.real);
            }
        }
    }

    __device__ __forceinline__ void store(SharedTile<T, WIDTH> &C) const
    {
        each([&](unsigned p, unsigned k, unsigned i, unsigned j) {
            if constexpr (IS_COMPLEX)
                C.at[i][j] = {real[p][k], imag[p][k]};
            else
                C.at[i][j] = real[p][k];
        });
    }
};

/* Made from element(i, j), which must take columns past the last. */
template <typename T, unsigned WIDTH>
using Sums = std::conditional_t<HAS_DOUBLE_TENSOR_CORES && std::is_same_v<RealOf<T>, double> &&
                                    WIDTH % 8 == 0,
                                TensorSums<T, WIDTH>, PlainSums<T, WIDTH>>;

#endif
