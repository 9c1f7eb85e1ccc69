/*
 * The inverse, as the solution of a system, so that its residual is that of a solve. Here A is the
 * transpose of the caller's triangle, and the system is A X = I. A panel of X needs only the
 * columns of A from its own on, so each overwrites its part of A before the next. The comments
 * describe a lower A. An upper one is the same, with rows and columns counted from the last.
 */
#include "backends/cuda/elements.cuh"
#include "kernels/recursive.h"

constexpr unsigned THREADS = 512;
constexpr unsigned SQUARE = 32;
constexpr unsigned SQUARE_WARPS = 4;
constexpr unsigned SQUARE_THREADS = SQUARE * SQUARE_WARPS;

/* The zeros of X are skipped in strips this wide, which still fill the card. */
constexpr dim_t STRIP = 512;

/* A narrower panel has too few tiles to fill the card. */
constexpr dim_t NARROWEST_TILED_PANEL = 1920;

/* Where a call says that its triangle is singular. */
struct Singularity {
    bool *flag; /* NULL with a unit diagonal */
    int *pivot; /* on the host, and written only on a failure; NULL if there is nothing to find */
};

/* By one thread block. */
template <typename T>
static __device__ void find_zero_pivot(const Lower<T> &A, bool is_reversed, Singularity found)
{
    __shared__ int first;
    const dim_t order = A.matrix.m;

    if (threadIdx.x == 0)
        first = INT_MAX;
    __syncthreads();
#pragma unroll 4
    for (dim_t i = threadIdx.x; i < order; i += THREADS) {
        if (equals_zero(A.matrix(i, i)))
            atomicMin(&first, static_cast<int>(is_reversed ? order - 1 - i : i));
    }
    __syncthreads();
    if (threadIdx.x == 0)
        *found.flag = first != INT_MAX;
    if (threadIdx.x == 0 && first != INT_MAX)
        *found.pivot = first;
}

/*
 * X := the identity, but for the strips that are skipped. A thread block takes a column. A column
 * whose first quotient might overflow is scaled down, so that no infinity is multiplied by the
 * zeros of A. The first block also looks for a zero pivot, which saves a launch.
 */
template <typename T>
static __global__ void __launch_bounds__(THREADS)
    start_panel(Lower<T> A, Matrix<T> X, T *scales, Singularity singularity)
{
    const dim_t j = blockIdx.x;

    for (dim_t i = j / STRIP * STRIP + threadIdx.x; i < X.m; i += THREADS) {
        T x = whole_number<T>(i == j);

        if (i == j && !A.unit && is_tiny(A.matrix(j, j)))
            set_to_real(x, EPSILON<T>);
        if (i == j)
            scales[j] = x;
        X(i, j) = x;
    }
    if (j == 0 && singularity.pivot)
        find_zero_pivot(A, X.rs < 0, singularity);
}

/*
 * Writes a solved panel over A, unless that is singular. A thread block takes a square through
 * shared memory, so that it reads and writes whole lines whichever way A is stored.
 */
template <typename T>
static __global__ void __launch_bounds__(SQUARE_THREADS)
    accept_panel(Matrix<T> X, const T *scales, const bool *is_singular, Lower<T> A)
{
    __shared__ T square[SQUARE][SQUARE + 1];
    const dim_t top = dim_t{blockIdx.x} * SQUARE;
    const dim_t left = dim_t{blockIdx.y} * SQUARE;
    const bool by_rows = labs(A.matrix.cs) < labs(A.matrix.rs);

    if (top < left || (is_singular && *is_singular))
        return;
#pragma unroll
    for (unsigned k = 0; k < SQUARE; k += SQUARE_WARPS) {
        if (top + threadIdx.x < X.m && left + threadIdx.y + k < X.n)
            square[threadIdx.y + k][threadIdx.x] = X(top + threadIdx.x, left + threadIdx.y + k);
    }
    __syncthreads();
    for (unsigned k = threadIdx.y; k < SQUARE; k += SQUARE_WARPS) {
        const dim_t i = top + (by_rows ? k : threadIdx.x);
        const dim_t j = left + (by_rows ? threadIdx.x : k);

        if (i < X.m && j < X.n && i >= j + A.unit) {
            const T x = square[j - left][i - top];

            A.matrix(i, j) = magnitude(scales[j]) < 1 ? x / scales[j] : x;
        }
    }
}

/* tile_part, counted in the order of a solve with this triangle. */
static Tile part_in_order(FLA_Uplo uplo, Tile A, dim_t i, dim_t j, dim_t m, dim_t n)
{
    return uplo == FLA_LOWER_TRIANGULAR ? tile_part(A, i, j, m, n)
                                        : tile_part(A, A.m - i - m, A.n - j - n, m, n);
}

/* X2 -= A X1, where X1 has zeros above the diagonal that ends in its last column. */
static Status subtract_solved(Stream *stream, FLA_Uplo uplo, Tile A, Tile X1, Tile X2)
{
    const dim_t full_columns = X1.n - X1.m;
    Status status = status_ok;

    for (dim_t k = 0; k < X1.m && is_ok(status); k += STRIP) {
        const dim_t first = k == 0 ? 0 : full_columns + k;
        const dim_t width = min_dim(full_columns + k + STRIP, X1.n) - first;

        status = cuda_routines.gemm(stream, minus_one, part_in_order(uplo, A, 0, k, A.m, A.n - k),
                                    part_in_order(uplo, X1, k, first, X1.m - k, width), one,
                                    part_in_order(uplo, X2, 0, first, X2.m, width));
    }
    return status;
}

/* Forward substitution on rows that stop at the diagonal. */
static Status solve_rows(Stream *stream, Triangle A, Tile X)
{
    if (X.m <= STRIP)
        return cuda_trsm(stream, FLA_LEFT, one, A, X);

    const Split a = split_for_solve(A, half_in_leaves(A, STRIP));
    const Tile X1 = part_in_order(A.uplo, X, 0, 0, a.first.tile.m, X.n - a.second.tile.m);
    const Tile X2 = part_in_order(A.uplo, X, X1.m, 0, a.second.tile.m, X.n);
    Status status = solve_rows(stream, a.first, X1);

    if (is_ok(status))
        status = subtract_solved(stream, A.uplo, a.between, X1, X2);
    return is_ok(status) ? solve_rows(stream, a.second, X2) : status;
}

/* The same on a panel, which is full below its first square. */
static Status solve_panel(Stream *stream, Triangle A, Tile X)
{
    if (X.n >= NARROWEST_TILED_PANEL && cuda_has_tiled_kernels(X.type))
        return cuda_tiled_trsm_on_triangle(stream, A, X);

    const Split a = split_for_solve(A, X.n);
    const Tile X1 = part_in_order(A.uplo, X, 0, 0, X.n, X.n);
    const Tile X2 = part_in_order(A.uplo, X, X.n, 0, X.m - X.n, X.n);
    Status status = solve_rows(stream, a.first, X1);

    if (!is_ok(status) || tile_is_empty(X2))
        return status;
    status = subtract_solved(stream, A.uplo, a.between, X1, X2);
    return is_ok(status) ? cuda_trsm(stream, FLA_LEFT, one, a.second, X2) : status;
}

/* A panel's columns start on 32 bytes, whatever the order, since cuBLAS is faster then. */
static Tile panel_of(Triangle A, dim_t room, void *memory)
{
    const dim_t stride = divide_up(A.tile.m, 8) * 8;
    const dim_t fitting = room / stride;
    const dim_t width =
        fitting >= A.tile.m ? A.tile.m : fitting / CUDA_BLOCK_ROWS * CUDA_BLOCK_ROWS;

    return part_in_order(A.uplo, tile_packed(A.tile.type, stride, width, memory), 0, 0, A.tile.m,
                         width);
}

/* Overwrites the first columns of A with those of its inverse, as many as the panel X has. */
template <typename T>
static Status invert_panel(Stream *stream, Triangle A, Tile X, T *scales, Singularity singularity)
{
    const Matrix<T> panel = Lower<T>({X, A.uplo, A.diag}).matrix;
    const Lower<T> columns({part_in_order(A.uplo, A.tile, 0, 0, X.m, X.n), A.uplo, A.diag});
    const dim3 squares(static_cast<unsigned>(divide_up(X.m, SQUARE)),
                       static_cast<unsigned>(divide_up(X.n, SQUARE)));

    start_panel<<<static_cast<unsigned>(X.n), THREADS, 0, stream->queue>>>(Lower<T>(A), panel,
                                                                           scales, singularity);

    Status status = launch_status();

    if (is_ok(status))
        status = solve_panel(stream, A, X);
    if (!is_ok(status))
        return status;
    accept_panel<<<squares, dim3(SQUARE, SQUARE_WARPS), 0, stream->queue>>>(
        panel, scales, singularity.flag, columns);
    return launch_status();
}

/* The workspace has `room` elements for a panel, then one for each column, and one for a flag. */
template <typename T>
static Status invert(Stream *stream, Triangle A, dim_t room, T *work, int *pivot)
{
    T *scales = work + room;
    Singularity singularity = {};
    Status status = status_ok;

    if (A.diag != FLA_UNIT_DIAG)
        singularity = {reinterpret_cast<bool *>(scales + A.tile.n), pivot};
    while (is_ok(status) && !tile_is_empty(A.tile)) {
        const Tile X = panel_of(A, room, work);

        status = invert_panel(stream, A, X, scales, singularity);
        singularity.pivot = nullptr;
        A = split_for_solve(A, X.n).second;
    }
    return status;
}

Status cuda_trinv(Stream *stream, Triangle A, int *pivot)
{
    const size_t size = type_size(A.tile.type);
    const dim_t order = divide_up(A.tile.m, 8) * 8;
    const dim_t room =
        min_dim(order * order, max_dim(CUDA_WORKSPACE_BYTES / size, order * order / 4));

    return with_element_type(A.tile.type, [&](auto element) {
        using T = decltype(element);
        return with_workspace<T>(stream, room + order + 1, [&](T *work) {
            return invert(stream, triangle_transposed(A), room, work, pivot);
        });
    });
}
