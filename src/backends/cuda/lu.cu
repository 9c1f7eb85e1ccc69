/*
 * LU with partial pivoting. Recursion by halves leaves blocks of columns, and each of those is
 * factored from left to right, in narrow panels.
 */
#include "backends/cuda/panel_solve.cuh"
#include "backends/cuda/pivots.cuh"
#include "kernels/recursive_lu.h"

constexpr dim_t BLOCK_COLUMNS = 256;

template <typename T> struct PivotRow {
    Row<T> row;
    Candidate<RealOf<T>> candidate;
};

/* By a whole warp: the place of the best of so many candidates. */
template <typename Candidates>
static __device__ __forceinline__ unsigned place_of_best(unsigned count, Candidates candidate_at)
{
    unsigned place = min(this_lane(), count - 1);
    auto mine = candidate_at(place);

    if (count <= WARP)
        return min((this_lane() < count ? mine : mine.none()).best_lane(), count - 1);
#pragma unroll 1
    for (unsigned k = place + WARP; k < count; k += WARP) {
        place = candidate_at(k).beats(mine) ? k : place;
        mine = candidate_at(place);
    }
    return from_lane(place, mine.best_lane());
}

/* By all threads: the best candidate of the block. */
template <typename Real>
static __device__ __forceinline__ Candidate<Real> best_in_block(Candidate<Real> mine)
{
    __shared__ Candidate<Real> warps_best[PANEL_WARPS];

    if (this_lane() == mine.best_lane())
        warps_best[threadIdx.x / WARP] = mine;
    __syncthreads();
    return warps_best[place_of_best(min(blockDim.x / WARP, WARP),
                                    [](unsigned k) { return warps_best[k]; })];
}

/* Rare, so it is kept out of the loop. */
template <typename T> static __device__ __noinline__ T divide_by_extreme(T element, T pivot)
{
    return equals_zero(pivot) ? element : element / pivot;
}

/* The status is in host memory, so it is touched only on a failure. */
static __device__ void report_zero_pivot(volatile int *failed_row, unsigned row)
{
    if (*failed_row == FLA_SUCCESS)
        *failed_row = static_cast<int>(row);
}

/*
 * Each column of L is stored when it is computed, so it lacks the later swaps. With no `p`, the
 * diagonal is the only candidate.
 */
template <typename T, bool IN_MEMORY>
static __global__ void __launch_bounds__(PANEL_THREADS, 1)
    factor_lu_panel(Channel channel, const Matrix<T> A, int *p, unsigned first_row, int *failed_row)
{
    using Choice = Candidate<RealOf<T>>;
    __shared__ typename Exchange<PivotRow<T>>::Inbox inbox;
    __shared__ PivotRow<T> outbox[2]; /* the block's best row, and the top row */
    const unsigned warp = from_lane(threadIdx.x / WARP, 0);
    PanelRows<T, IN_MEMORY> rows(A);
    Exchange<PivotRow<T>> exchange(channel, inbox);

#pragma unroll 1
    for (unsigned j = 0; rows.columns_left() > 0; j++) {
        const unsigned end = p ? static_cast<unsigned>(A.m) : j + 1;
        Choice mine = Choice::none();

        rows.read([&](const Row<T> &row, unsigned i) {
            const Choice choice = Choice::of(row.at[0], i);

            if (j <= i && i < end && (!IN_MEMORY || choice.beats(mine)))
                mine = choice;
        });

        const Choice best = best_in_block(mine);

        if (mine.row == best.row && mine.row < end)
            rows.copy(mine.row, outbox[0].row);
        if (rows.first() == j)
            rows.copy(j, outbox[1].row);
        if (threadIdx.x == 0)
            outbox[0].candidate = best;
        __syncthreads();

        const PivotRow<T> *posted = outbox;
        unsigned winner = 0;

        if (gridDim.x > 1) {
            if (warp < POSTING_WARPS)
                exchange.post(blockIdx.x, outbox[0]);
            if (warp < POSTING_WARPS && blockIdx.x == 0)
                exchange.post(gridDim.x, outbox[1]);
            posted = exchange.receive();
            winner = place_of_best(gridDim.x, [&](unsigned k) { return posted[k].candidate; });
        }

        const PivotRow<T> &chosen = posted[winner];
        const unsigned pivot_row = chosen.candidate.row;
        const T pivot = chosen.row.at[0];
        const T reciprocal = reciprocal_of(pivot);

        if (blockIdx.x == 0 && warp == 1) {
            if (this_lane() < rows.columns_left())
                rows.element(j, this_lane()) = chosen.row.at[this_lane()];
            if (this_lane() == 0 && p)
                p[j] = static_cast<int>(pivot_row - j);
            if (this_lane() == 0 && equals_zero(pivot))
                report_zero_pivot(failed_row, first_row + j);
        }
        rows.update(j + 1, [&](Row<T> &row, unsigned i) {
            if (i == pivot_row)
                row = posted[gridDim.x].row;

            const T multiplier = has_reciprocal(pivot) ? row.at[0] * reciprocal
                                                       : divide_by_extreme(row.at[0], pivot);

            row.eliminate(multiplier, chosen.row);
            return multiplier;
        });
    }
}

/* Gives each column of A the swaps that it lacks, of the panel that starts at column `left`. */
template <typename T>
static __global__ void swap_in_columns(const Matrix<T> A, unsigned left, unsigned width,
                                       const int *p)
{
    const unsigned i = this_lane();
    const unsigned j = this_column();
    const bool has_swap = i < width && (j < left + i || j >= left + width);
    const unsigned partner = has_swap ? i + static_cast<unsigned>(p[i]) : i;
    unsigned source = i;
    unsigned partners_source = partner;

    if (j >= A.n)
        return;
#pragma unroll
    for (unsigned k = PANEL_WIDTH<T>; k-- > 0;) {
        const unsigned other = from_lane(partner, k);

        source = before_swap(source, k, other);
        partners_source = before_swap(partners_source, k, other);
    }

    const T mine = has_swap ? A(source, j) : whole_number<T>(0);
    const T partners = has_swap ? A(partners_source, j) : mine;

    __syncwarp();
    if (has_swap)
        A(i, j) = mine;
    if (has_swap && partner >= width)
        A(partner, j) = partners;
}

/* The rows of U beside the unit triangle at the left of A. */
template <typename T> static __global__ void solve_for_u(const Matrix<T> A)
{
    if (A.m + this_column() < A.n)
        solve_column(A, 0, RealOf<T>{1}, static_cast<unsigned>(A.m) + this_column());
}

/* A has a factored panel at its left. This updates the rest. */
template <typename T> static Status update_right(Stream *stream, Tile A, dim_t width)
{
    const Tile A12 = tile_part(A, 0, width, width, A.n - width);
    const Tile A21 = tile_part(A, width, 0, A.m - width, width);
    const Tile A22 = tile_part(A, width, width, A21.m, A12.n);
    const Status status =
        launch_on_columns(stream, A12.n, solve_for_u<T>, Matrix<T>(tile_part(A, 0, 0, width, A.n)));

    return is_ok(status) && A22.m > 0 ? cuda_plain_gemm(stream, minus_one, A21, A12, one, A22)
                                      : status;
}

template <typename T>
static Status factor_from_left(Stream *stream, Tile A, int *p, dim_t first_row, int *pivot)
{
    const PanelKernels kernels{factor_lu_panel<T, false>, factor_lu_panel<T, true>};

    return with_panel_launcher<PivotRow<T>>(stream, kernels, A.m, [&](auto &launcher) {
        Status status = status_ok;

        for (dim_t j = 0; j < A.n && is_ok(status); j += PANEL_WIDTH<T>) {
            const dim_t width = min_dim(PANEL_WIDTH<T>, A.n - j);
            const Tile rows = tile_part(A, j, 0, A.m - j, A.n);
            int *panel_pivots = p ? p + j : nullptr;

            status = launcher.launch(rows.m, Matrix<T>(tile_part(rows, 0, j, rows.m, width)),
                                     panel_pivots, static_cast<unsigned>(first_row + j), pivot);
            if (is_ok(status) && p)
                status = launch_on_columns(stream, A.n, swap_in_columns<T>, Matrix<T>(rows),
                                           static_cast<unsigned>(j), static_cast<unsigned>(width),
                                           static_cast<const int *>(panel_pivots));
            if (is_ok(status) && j + width < A.n)
                status = update_right<T>(stream, tile_part(rows, 0, j, rows.m, A.n - j), width);
        }
        return status;
    });
}

static Status factor_block(Stream *stream, Tile A, Tile p, dim_t first_row, int *pivot)
{
    int *pivots = tile_is_empty(p) ? nullptr : static_cast<int *>(tile_address(p));

    return with_element_type(A.type, [&](auto element) {
        return factor_from_left<decltype(element)>(stream, A, pivots, first_row, pivot);
    });
}

Status cuda_lu(Stream *stream, Tile A, Tile p, int *pivot)
{
    return lu_recursive(&cuda_routines, {BLOCK_COLUMNS, factor_block}, stream, A, p, 0, pivot);
}
