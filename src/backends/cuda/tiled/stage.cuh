/*
 * The tiled kernels give each thread block a square tile of the result, in double precision. It
 * takes its products in steps of 16 terms. A stage holds the factors of one step in shared memory.
 */
#ifndef TRIFLAME_BACKENDS_CUDA_TILED_STAGE_CUH
#define TRIFLAME_BACKENDS_CUDA_TILED_STAGE_CUH

#include "backends/cuda/products.cuh"

constexpr unsigned TILE = CUDA_BLOCK_ROWS;
constexpr unsigned STEP = WARP_ROWS, STEPS = TILE / STEP;
constexpr unsigned WARPS = STEPS, THREADS = WARPS * WARP;

/* The padding avoids bank conflicts, whichever way a matrix is stored. */
using ColumnPanel = double[TILE][STEP + 2];
using RowPanel = double[STEP][TILE + 2];

struct alignas(16) Stage {
    ColumnPanel A;
    RowPanel X;
};

/* A tile in global memory, clipped to the edges of its matrix. */
struct TileView {
    double *corner;
    long rs, cs;
    int m, n;

    /* Tile (i, j), counted in tiles. */
    static __device__ __forceinline__ TileView of(const Matrix<double> &A, dim_t i, dim_t j)
    {
        return {&A(i * TILE, j * TILE), A.rs, A.cs,
                static_cast<int>(min(A.m - i * TILE, dim_t{TILE})),
                static_cast<int>(min(A.n - j * TILE, dim_t{TILE}))};
    }

    __device__ __forceinline__ TileView transposed() const
    {
        return {corner, cs, rs, n, m};
    }

    __device__ __forceinline__ TileView below(unsigned rows) const
    {
        return {corner + rows * rs, rs, cs, m - static_cast<int>(rows), n};
    }

    __device__ __forceinline__ bool is_by_rows() const
    {
        return labs(cs) < labs(rs);
    }
};

/*
 * A thread's part in copying one panel after another, from a tile onwards: column panels from left
 * to right, or row panels downwards. It takes one element in each of a panel's squares.
 */
template <typename Panel> struct PanelLoader {
    static constexpr bool IS_ROW = std::is_same_v<Panel, RowPanel>;
    static constexpr unsigned STRIDE = std::extent_v<Panel, 1>;
    const double *next;
    long to_next_square, to_next_panel;
    unsigned place;
    int to_edge;

    __device__ __forceinline__ explicit PanelLoader(TileView first)
    {
        const unsigned t = threadIdx.x;
        const unsigned i = first.is_by_rows() ? t / STEP : t % 8 + t / 16 % 2 * 8;
        const unsigned j = first.is_by_rows() ? t % STEP : t / 8 % 2 + t / WARP * 2;

        next = first.corner + i * first.rs + j * first.cs;
        to_next_square = STEP * (IS_ROW ? first.cs : first.rs);
        to_next_panel = STEP * (IS_ROW ? first.rs : first.cs);
        place = i * STRIDE + j;
        to_edge = IS_ROW ? first.n - static_cast<int>(j) : first.m - static_cast<int>(i);
    }

    /* Starts to copy the next panel, but for its first squares. Beyond the edge it has zeros. */
    __device__ __forceinline__ void load(Panel &panel, unsigned skipped = 0)
    {
        const double *from = next;

#pragma unroll
        for (unsigned k = 0; k < STEPS; k++, from = opaque(from + to_next_square)) {
            if (k >= skipped)
                start_copy(&panel[0][0] + place + k * STEP * (IS_ROW ? 1 : STRIDE), from,
                           static_cast<int>(k * STEP) < to_edge);
        }
        next += to_next_panel;
    }
};

/*
 * A warp writes 32 columns of a panel, from column `left` on, to the first rows of a tile. It
 * leaves out what lies below the diagonal that starts in column `diagonal`.
 */
static __device__ __forceinline__ void write_columns(const RowPanel &X, unsigned left, TileView to,
                                                     int diagonal = -static_cast<int>(STEP))
{
    const bool by_rows = to.is_by_rows(); /* a lane takes a column, or else half of a row */
    const int i = by_rows ? 0 : this_lane() % STEP;
    const int j = left + (by_rows ? this_lane() : this_lane() / STEP);
    const int first = by_rows ? 0 : (i + diagonal - j + 1) / 2;
    const int end = i >= to.m || j >= to.n ? 0
                    : by_rows              ? min(to.m, j - diagonal + 1)
                                           : (to.n - j + 1) / 2;
    const long stride = by_rows ? to.rs : 2 * to.cs;
    double *element = to.corner + i * to.rs + j * to.cs;
    double values[STEP];

#pragma unroll
    for (unsigned k = 0; k < STEP; k++)
        values[k] = (&X[i][j])[k * (by_rows ? std::extent_v<RowPanel, 1> : 2)];
#pragma unroll
    for (int k = 0; k < static_cast<int>(STEP); k++, element = opaque(element + stride)) {
        if (first <= k && k < end)
            __stcg(element, values[k]);
    }
}

#endif
