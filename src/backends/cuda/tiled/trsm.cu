/*
 * A wide solve in one launch. A thread block subtracts from its tile of X the products of the tiles
 * above it, as they are solved. It then substitutes with the triangle's diagonal tile.
 */
#include "backends/cuda/tiled/pipeline.cuh"
#include "backends/cuda/tiled/progress.cuh"
#include "backends/cuda/tiled/solve_strip.cuh"

namespace
{

/*
 * The tiles of X take their tickets line by line. A line rises by one row in every 2^run_bits
 * columns. Where X is a triangle, that starts the long sums of its first columns early.
 */
struct TileOrder {
    unsigned rows, columns;
    bool is_triangle;
    unsigned run_bits;

    dim_t count() const
    {
        return dim_t{rows} * columns - (is_triangle ? dim_t{columns} * (columns - 1) / 2 : 0);
    }

    /* The row is x, and the column y. */
    __device__ uint2 tile(unsigned ticket) const
    {
        if (!is_triangle)
            return {ticket / columns, ticket % columns};
        for (unsigned line = 0, end = 0;; line++) {
            const unsigned first = line < rows ? 0 : (line + 1 - rows) << run_bits;

            end += end < columns && end + (end >> run_bits) <= line;
            if (ticket < end - first)
                return {line - ((first + ticket) >> run_bits), first + ticket};
            ticket -= end - first;
        }
    }
};

struct Shared {
    Pipeline::Ring ring;
    SmallTriangle<double> triangles[STEPS];
};

/* By the whole block, with a barrier. Each warp takes the square on the diagonal of one strip. */
__device__ __forceinline__ void take_triangles(TileView diagonal, bool is_unit, Shared &shared)
{
    const unsigned strip = threadIdx.x / WARP;
    const TileView rows = diagonal.below(strip * STEP);
    Fragment<double> square;

    square.each([&](double &a, unsigned i, unsigned j) {
        const bool is_stored = static_cast<int>(i) < rows.m && i >= j + is_unit;

        a = is_stored ? rows.corner[i * rows.rs + (strip * STEP + j) * rows.cs] : 0;
    });
    shared.triangles[strip].take(square, is_unit ? 0 : max(rows.m, 0));
    __syncthreads();
}

__global__ void __launch_bounds__(THREADS, 1)
    solve_tiles(Progress progress, TileOrder order, double alpha, Lower<double> A, Matrix<double> X)
{
    Shared &shared = *static_cast<Shared *>(dynamic_shared_memory());
    Pipeline pipeline(shared.ring);
    const uint2 place = order.tile(progress.take_ticket());
    const unsigned row = place.x;
    const unsigned column = place.y;
    const unsigned first = order.is_triangle ? column : 0; /* row of tiles that is not zeros */
    const unsigned strips_above = (row - first) * STEPS;
    const TileView mine = TileView::of(X, row, column);
    PanelLoader<ColumnPanel> a(TileView::of(A.matrix, row, first));
    PanelLoader<RowPanel> x(TileView::of(X, first, column));
    Accumulator sums;

    sums.read(mine);
    take_triangles(TileView::of(A.matrix, row, row), A.unit, shared);
    if (alpha != 1)
        sums.scale(alpha);
    pipeline.run(
        strips_above, [&] { return progress.finished(column, column); },
        [&](Stage &stage, unsigned) {
            a.load(stage.A);
            x.load(stage.X);
        },
        [&](const Stage &stage, unsigned) { sums.subtract(stage); });
    pipeline.run((mine.m + STEP - 1) / STEP, [] { return STEPS; },
                 [&](Stage &stage, unsigned strip) { a.load(stage.A, strip + 1); },
                 [&](Stage &stage, unsigned strip) {
                     solve_strip(sums, strip, shared.triangles[strip], stage, mine);
                     if (sums.has_strip(strip))
                         progress.publish(column, sums.quarter, strips_above + strip + 1);
                 });
}

/* Steep lines shorten the chain of waits, and flat ones share more of A in the cache. */
unsigned run_bits_for(dim_t rows)
{
    return rows <= 40 ? 0 : rows <= 56 ? 1 : rows <= 96 ? 2 : 3;
}

Status launch(Stream *stream, double alpha, Triangle A, Matrix<double> X, bool is_triangle)
{
    const auto rows = static_cast<unsigned>(divide_up(X.m, TILE));
    const auto columns = static_cast<unsigned>(divide_up(X.n, TILE));
    const TileOrder order = {rows, columns, is_triangle, run_bits_for(rows)};

    return launch_on_tiles<Shared>(stream, order.count(), columns, solve_tiles, order, alpha,
                                   Lower<double>(A), X);
}

} // namespace

Status cuda_tiled_trsm(Stream *stream, Scalar alpha, Triangle A, Tile B)
{
    return launch(stream, alpha.real, A, Lower<double>::beside(A, B), false);
}

Status cuda_tiled_trsm_on_triangle(Stream *stream, Triangle A, Tile B)
{
    return launch(stream, 1, A, Lower<double>({B, A.uplo, A.diag}).matrix, true);
}
