/*
 * A large Cholesky in one launch, as A = U^T U. A thread block subtracts from its tile of U the
 * products of the tiles above it. It then factors a diagonal tile, or solves any other tile with
 * the diagonal tile's factor, strip by strip as that appears.
 */
#include "backends/cuda/small_chol.cuh"
#include "backends/cuda/tiled/pipeline.cuh"
#include "backends/cuda/tiled/progress.cuh"
#include "backends/cuda/tiled/solve_strip.cuh"

namespace
{

/* What the factorization of a diagonal tile needs, once its products are over. */
struct DiagonalStorage {
    Stage strip; /* of U, and its transpose */
    RowPanel unfactored;
    SharedTile<double, STEP> squares[WARPS];
};

struct Shared {
    union {
        Pipeline::Ring ring;
        DiagonalStorage diagonal;
    };
    SmallTriangle<double> triangles[WARPS];
};

static_assert(sizeof(DiagonalStorage) <= sizeof(Pipeline::Ring::stages), "the barriers stay");

/*
 * Each warp finds 16 columns of a strip of U. To spare a barrier, each also factors the strip's
 * square on the diagonal for itself. Lane i returns the pivot of row i.
 */
__device__ __forceinline__ double factor_strip(unsigned strip, unsigned warp,
                                               DiagonalStorage &storage)
{
    const bool is_in_square = this_lane() < STEP;
    const unsigned k = this_lane() % STEP;
    const unsigned j = (is_in_square ? strip : warp) * STEP + k;
    double u[STEP];

#pragma unroll
    for (unsigned i = 0; i < STEP; i++)
        u[i] = storage.unfactored[i][j];
    factor_columns(u, storage.squares[warp]);

    const double pivot = storage.squares[warp].at[k][k];

    if (!is_in_square) {
#pragma unroll
        for (unsigned i = 0; i < STEP; i++)
            storage.strip.A[j][i] = storage.strip.X[i][j] = u[i];
        if (warp == strip)
            storage.strip.X[k][j] = sqrt(pivot);
    }
    return pivot;
}

/* Calls finished(strip) in all threads, once they have written their parts of it. */
template <typename Finished>
__device__ __forceinline__ void factor_tile(Accumulator &sums, TileView U, DiagonalStorage &storage,
                                            unsigned first_row, int *report, Finished finished)
{
    const unsigned warp = from_lane(threadIdx.x / WARP, 0);

    __syncthreads();
#pragma unroll 1
    for (unsigned strip = 0; static_cast<int>(strip * STEP) < U.m; strip++) {
        const TileView rows = U.below(strip * STEP);

        sums.store(strip, storage.unfactored);
        __syncthreads();
        if (warp >= strip) {
            const double pivot = factor_strip(strip, warp, storage);

            if (warp == strip)
                check_pivots(pivot, min(rows.m, int{STEP}), first_row + strip * STEP, report);
        }
        __syncthreads();
        if (sums.has_strip(strip))
            write_columns(storage.strip.X, sums.left(), rows, strip * STEP);
        sums.subtract(storage.strip, strip + 1, (sums.left() + WARP) / STEP);
        finished(strip);
    }
}

/* The tiles take their tickets by rows. */
__global__ void __launch_bounds__(THREADS, 1)
    factor_tiles(Progress progress, Matrix<double> U, unsigned side, unsigned first_row, int *pivot)
{
    Shared &shared = *static_cast<Shared *>(dynamic_shared_memory());
    Pipeline pipeline(shared.ring);
    unsigned row = 0;
    unsigned column = progress.take_ticket();

    while (column >= side)
        column -= side - ++row;

    const TileView mine = TileView::of(U, row, column);
    PanelLoader<ColumnPanel> above_diagonal(TileView::of(U, 0, row).transposed());
    PanelLoader<RowPanel> above_me(TileView::of(U, 0, column));
    Accumulator sums;
    const auto finished = [&](unsigned strip) {
        if (sums.has_strip(strip))
            progress.publish(column, sums.quarter, row * STEPS + strip + 1);
    };

    sums.read(mine, row == column);
    pipeline.run(
        row * STEPS, [&] { return progress.finished(row, column); },
        [&](Stage &stage, unsigned) {
            above_diagonal.load(stage.A);
            above_me.load(stage.X);
        },
        [&](const Stage &stage, unsigned) { sums.subtract(stage); });
    if (row == column)
        return factor_tile(sums, mine, shared.diagonal, first_row + row * TILE, pivot, finished);
    pipeline.run(
        STEPS, [&] { return progress.finished(row, row) - row * STEPS; },
        [&](Stage &stage, unsigned strip) { above_diagonal.load(stage.A, strip); },
        [&](Stage &stage, unsigned strip) {
            SmallTriangle<double> &triangle = shared.triangles[threadIdx.x / WARP];
            Fragment<double> square;

            if (sums.has_strip(strip)) {
                square.each(
                    [&](double &a, unsigned i, unsigned j) { a = stage.A[strip * STEP + i][j]; });
                triangle.take(square, STEP);
            }
            solve_strip(sums, strip, triangle, stage, mine);
            finished(strip);
        });
}

} // namespace

Status cuda_tiled_chol(Stream *stream, Triangle A, dim_t first_row, int *pivot)
{
    const Matrix<double> U(A.uplo == FLA_UPPER_TRIANGULAR ? A.tile : tile_transposed(A.tile));
    const dim_t side = divide_up(U.m, TILE);

    return launch_on_tiles<Shared>(stream, side * (side + 1) / 2, side, factor_tiles, U,
                                   static_cast<unsigned>(side), static_cast<unsigned>(first_row),
                                   pivot);
}
