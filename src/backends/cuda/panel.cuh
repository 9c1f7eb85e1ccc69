/*
 * What the panels of LU and QR share. One launch factors a narrow panel, column by column, with a
 * row in each thread's registers. If there are more rows than threads, they stay in memory.
 */
#ifndef TRIFLAME_BACKENDS_CUDA_PANEL_CUH
#define TRIFLAME_BACKENDS_CUDA_PANEL_CUH

#include "backends/cuda/panel_launch.cuh"

/* A row takes up to half of a thread's registers. */
template <typename T> constexpr unsigned PANEL_WIDTH = sizeof(T) > 8 ? 16 : 32;

/*
 * What is left of a row, and then zeros. Registers cannot be indexed, so the row shifts by one
 * place at each step, and the current column is always at[0].
 */
template <typename T> struct alignas(16) Row {
    T at[PANEL_WIDTH<T>];

    /* Subtracts `factor` times the other row, and shifts. */
    __device__ __forceinline__ void eliminate(T factor, const Row &other)
    {
#pragma unroll
        for (unsigned k = 1; k < PANEL_WIDTH<T>; k++) {
            at[k - 1] = at[k];
            subtract_product(at[k - 1], factor, other.at[k]);
        }
        at[PANEL_WIDTH<T> - 1] = whole_number<T>(0);
    }
};

/* This thread's rows of a column-major panel. What lies outside the panel reads as zero. */
template <typename T, bool IN_MEMORY> class PanelRows
{
  public:
    __device__ explicit PanelRows(const Matrix<T> &A)
        : column(A.data), stride(A.cs), height(static_cast<unsigned>(A.m)),
          width(static_cast<unsigned>(A.n))
    {
        if (!IN_MEMORY)
            load(first());
    }

    __device__ unsigned columns_left() const
    {
        return width;
    }

    /* Row i of the column that lies k after the current one. */
    __device__ T &element(unsigned i, unsigned k) const
    {
        return column[i + k * stride];
    }

    /* Calls visit(row, i), for whole warps at a time. */
    template <typename Visit> __device__ __forceinline__ void read(Visit visit)
    {
        if constexpr (IN_MEMORY) {
#pragma unroll 1
            for (unsigned i = first(); i - this_lane() < height; i += threads()) {
                load(i);
                visit(row, i);
            }
        } else {
            visit(row, first());
        }
    }

    /*
     * The visit shifts the row, and returns what its current column becomes. The rows before `top`
     * are left out. Then the next column is the current one.
     */
    template <typename Visit> __device__ __forceinline__ void update(unsigned top, Visit visit)
    {
        read([&](Row<T> &, unsigned i) {
            const T finished = visit(row, i);

            if (i < top || i >= height)
                return;
            element(i, 0) = finished;
#pragma unroll
            for (unsigned k = 1; k < PANEL_WIDTH<T> && IN_MEMORY; k++) {
                if (k < width)
                    element(i, k) = row.at[k - 1];
            }
        });
        column += stride;
        width--;
    }

    /* Row i is one of this thread's. */
    __device__ __forceinline__ void copy(unsigned i, Row<T> &to)
    {
        if (IN_MEMORY)
            load(i);
        to = row;
    }

    static __device__ unsigned first()
    {
        return blockIdx.x * blockDim.x + threadIdx.x;
    }

  private:
    T *column;
    const long stride;
    const unsigned height;
    unsigned width;
    Row<T> row;

    static __device__ unsigned threads()
    {
        return gridDim.x * blockDim.x;
    }

    __device__ __forceinline__ void load(unsigned i)
    {
        const unsigned count = i < height ? width : 0;

#pragma unroll
        for (unsigned k = 0; k < PANEL_WIDTH<T>; k++)
            row.at[k] = k < count ? element(i, k) : whole_number<T>(0);
    }
};

#endif
