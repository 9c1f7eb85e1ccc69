/*
 * LU of a small member, or of a panel of a larger one, in one launch. It is held in shared memory,
 * and factored W columns at a time. Each thread has a row of those columns in its registers.
 */
#include "backends/cuda/batch/shared_rows.cuh"
#include "backends/cuda/pivots.cuh"

/* Whether mine is the best of the thread block. All its threads call this, which is a barrier. */
template <typename Real>
static __device__ __forceinline__ bool is_best_in_block(Candidate<Real> mine)
{
    __shared__ Candidate<Real> best_of[WARP];
    const bool has_any = __any_sync(WHOLE_WARP, mine.row != Candidate<Real>::none().row);
    const unsigned lane = has_any ? mine.best_lane() : 0;

    if (this_lane() == lane)
        best_of[threadIdx.x / WARP] = mine;
    __syncthreads();

    const Candidate<Real> other = best_of[min(this_lane(), blockDim.x / WARP - 1)];

    return !__any_sync(WHOLE_WARP, other.beats(best_of[threadIdx.x / WARP])) && this_lane() == lane;
}

/* For a pivot that has no reciprocal. A zero leaves its column as it is. */
template <typename T> static __device__ __noinline__ T careful_quotient(T x, T pivot)
{
    return equals_zero(pivot) ? x : x / pivot;
}

template <typename T> static __device__ __forceinline__ T multiplier_of(T x, T pivot)
{
    const T product = x * reciprocal_of(pivot); /* which need not wait for the test */

    return has_reciprocal(pivot) ? product : careful_quotient(x, pivot);
}

/* The work on the W columns from `left` on, of which the first `steps` have a pivot. */
template <typename T> struct Eliminator {
    static constexpr unsigned W = WIDTH<T>;

    SharedRows<T> A;
    RowThreads threads;
    unsigned left, steps;

    __device__ __forceinline__ Candidate<RealOf<T>> candidate(unsigned j, Piece<T> &x,
                                                              int position) const
    {
        return position >= static_cast<int>(left + j) ? Candidate<RealOf<T>>::of(x[j], position)
                                                      : Candidate<RealOf<T>>::none();
    }

    /*
     * These two find the pivot of step left + j, and give every thread that row and its position.
     * They return whether it is my row.
     */
    __device__ __forceinline__ bool share_in_warp(unsigned j, Piece<T> &x, int position,
                                                  Piece<T> &u, int &theirs) const
    {
        const unsigned best = candidate(j, x, position).best_lanes(threads.log2_lanes);
        const unsigned up_to_my_run = WHOLE_WARP >> (WARP - 1 - (this_lane() | (threads.size - 1)));
        const unsigned lane = WARP - 1 - __clz(static_cast<int>(best & up_to_my_run));

        theirs = from_lane(position, lane);
#pragma unroll
        for (unsigned c = j; c < W; c++)
            u[c] = from_lane(x[c], lane);
        return lane == this_lane();
    }

    __device__ __forceinline__ bool share_in_block(unsigned j, Piece<T> &x, int position,
                                                   Piece<T> &u, int &theirs) const
    {
        const unsigned k = left + j;
        const bool is_mine = is_best_in_block(candidate(j, x, position));

        if (is_mine) {
            A.piece(k, left).take(x, j);
            A.pivot(k) = position;
        }
        __syncthreads();
        u.take(A.piece(k, left), j);
        theirs = static_cast<int>(A.pivot(k));
        return is_mine;
    }

    /* Step left + j. No row moves: a swap changes only the positions that two threads have. */
    __device__ __forceinline__ void eliminate(unsigned j, Piece<T> &x, int &position,
                                              int &swapped) const
    {
        const auto k = static_cast<int>(left + j);
        Piece<T> u;
        int theirs = 0;
        const bool is_pivot = threads.spans_warps ? share_in_block(j, x, position, u, theirs)
                                                  : share_in_warp(j, x, position, u, theirs);
        const T multiplier = multiplier_of(x[j], u[j]);

        swapped = is_pivot ? position : swapped;
        position = is_pivot ? k : position == k ? theirs : position;
        if (position > k) {
            x[j] = multiplier;
#pragma unroll
            for (unsigned c = j + 1; c < W; c++)
                subtract_product(x[c], multiplier, u[c]);
        }
    }

    __device__ __forceinline__ void factor_columns() const
    {
        const bool has_row = left <= threads.rank() && threads.rank() < A.m;
        int position = has_row ? static_cast<int>(threads.rank()) : -1;
        int swapped = 0;
        Piece<T> x = {};

        if (has_row)
            x = A.piece(position, left);
#pragma unroll
        for (unsigned j = 0; j < W; j++) {
            if (j == 0 || j < steps)
                eliminate(j, x, position, swapped);
        }
        threads.synchronize();
        if (has_row) {
            A.piece(position, left) = x;
            A.pivot(position) = swapped;
        }
    }

    /* Gives one of the other columns the swaps, and if it is on the right its part of U. */
    __device__ __forceinline__ void finish_column(unsigned j) const
    {
        T u[W];

#pragma unroll
        for (unsigned k = 0; k < W; k++) {
            if (k >= steps)
                return;

            T &other = A(A.pivot(left + k), j);

            u[k] = other;
            other = A(left + k, j);
            if (j > left) {
                Piece<T> l = A.piece(left + k, left);

#pragma unroll
                for (unsigned c = 0; c < k; c++)
                    subtract_product(u[k], l[c], u[c]);
            }
            A(left + k, j) = u[k];
        }
    }

    /* A22 -= L21 U12, in row i. */
    __device__ __forceinline__ void update_row(unsigned i) const
    {
        Piece<T> l = A.piece(i, left);

#pragma unroll 2
        for (unsigned j = left + W; j < A.n; j += Packet<T>::SIZE) {
            Packet<T> x = A.packet(i, j);

#pragma unroll
            for (unsigned k = 0; k < W; k++) {
                const Packet<T> u = A.packet(left + k, j);

#pragma unroll
                for (unsigned e = 0; e < Packet<T>::SIZE; e++)
                    subtract_product(x.at[e], l[k], u.at[e]);
            }
            A.packet(i, j) = x;
        }
    }

    /* A thread goes on to the next columns with the row that it has updated. */
    __device__ __forceinline__ void run() const
    {
        factor_columns();
        threads.synchronize();
#pragma unroll 1
        for (unsigned j = threads.rank(); j < A.n; j += threads.size) {
            if (j - left >= W)
                finish_column(j);
        }
        threads.synchronize();
        if (left + W <= threads.rank() && threads.rank() < A.m)
            update_row(threads.rank());
    }
};

/* No panel has more columns than rows. */
template <typename T> struct Panels {
    Members<T> A;
    Members<int> p;
    RowThreads threads;
    unsigned count;
    FLA_Error *statuses;
    unsigned first_row;
};

/* As an unsigned number, FLA_SUCCESS comes after every row. */
template <typename T, bool SPANS_WARPS>
static __global__ void __launch_bounds__(MOST_LU_ROWS) factor_panels(const Panels<T> work)
{
    const RowThreads threads = work.threads.template given<SPANS_WARPS>();
    const unsigned member = blockIdx.x * threads.members() + threads.member();
    const bool is_live = member < work.count;
    const auto m = static_cast<unsigned>(work.A.first.m);
    const auto n = static_cast<unsigned>(work.A.first.n);
    const unsigned pitch = SharedRows<T>::pitch_for(n);
    const SharedRows<T> A = {
        static_cast<char *>(dynamic_shared_memory()) + threads.member() * m * pitch, m, n, pitch};
    const unsigned k = threads.rank();

    A.load(work.A[is_live ? member : work.count - 1], threads);
    threads.synchronize();
#pragma unroll 1
    for (unsigned left = 0; left < n; left += WIDTH<T>)
        Eliminator<T>{A, threads, left, n - left}.run();
    if (is_live && k == 0 && work.first_row == 0)
        work.statuses[member] = FLA_SUCCESS;
    threads.synchronize();
    if (!is_live)
        return;
    A.store(work.A[member], threads);
    if (k < n)
        work.p[member](k, 0) = static_cast<int>(A.pivot(k) - k);
    if (k < n && equals_zero(A(k, k)))
        atomicMin(reinterpret_cast<unsigned *>(&work.statuses[member]), work.first_row + k);
}

/* A thread block has so many tiny panels, each of which one thread factors in shared memory. */
constexpr unsigned TINY_PANELS = 64;
constexpr unsigned MOST_TINY_ROWS = 5;

/* A packed panel of m rows. Returns the first row with a zero pivot, or FLA_SUCCESS. */
template <typename T>
static __device__ __forceinline__ FLA_Error factor_alone(T *A, unsigned m, unsigned n,
                                                         const Matrix<int> &p)
{
    FLA_Error status = FLA_SUCCESS;

#pragma unroll 1
    for (unsigned k = 0; k < n; k++) {
        T *const column = A + k * m;
        auto best = Candidate<RealOf<T>>::of(column[k], k);

#pragma unroll 1
        for (unsigned i = k + 1; i < m; i++) {
            const auto other = Candidate<RealOf<T>>::of(column[i], i);

            best = other.size > best.size ? other : best;
        }
        p(k, 0) = static_cast<int>(best.row - k);
#pragma unroll 1
        for (T *x = A; x < A + n * m; x += m) {
            const T saved = x[k];

            x[k] = x[best.row];
            x[best.row] = saved;
        }

        const T pivot = column[k];

        status = status == FLA_SUCCESS && equals_zero(pivot) ? static_cast<int>(k) : status;
#pragma unroll 1
        for (unsigned i = k + 1; i < m; i++) {
            const T multiplier = column[i] = multiplier_of(column[i], pivot);

#pragma unroll 1
            for (T *x = column + m; x < A + n * m; x += m)
                subtract_product(x[i], multiplier, x[k]);
        }
    }
    return status;
}

/* In the copies, a thread keeps to one element, so that neighbours read neighbouring ones. */
template <typename T>
static __global__ void __launch_bounds__(TINY_PANELS) factor_tiny_panels(const Panels<T> work)
{
    const auto m = static_cast<unsigned>(work.A.first.m);
    const auto n = static_cast<unsigned>(work.A.first.n);
    const unsigned pitch = m * n | 1;
    const unsigned first = blockIdx.x * TINY_PANELS;
    const unsigned count = min(work.count - first, TINY_PANELS);
    T *const panels = static_cast<T *>(dynamic_shared_memory());
    const unsigned at_once = TINY_PANELS / (m * n);
    const unsigned start = threadIdx.x / (m * n);
    const unsigned e = threadIdx.x % (m * n);
    const auto each = [&](auto visit) {
        T *theirs = &work.A[first + start](e % m, e / m);

#pragma unroll 4
        for (unsigned k = start < at_once ? start : count; k < count; k += at_once) {
            visit(&panels[k * pitch + e], theirs);
            theirs += at_once * work.A.stride;
        }
    };

    each([](T *mine, const T *theirs) { start_copy(mine, theirs, true); });
    finish_copies();
    __syncthreads();
    if (threadIdx.x < count) {
        const unsigned member = first + threadIdx.x;
        const FLA_Error row = factor_alone(&panels[threadIdx.x * pitch], m, n, work.p[member]);

        if (work.first_row == 0)
            work.statuses[member] = row;
        else if (row != FLA_SUCCESS && work.statuses[member] == FLA_SUCCESS)
            work.statuses[member] = static_cast<int>(work.first_row) + row;
    }
    __syncthreads();
    each([](const T *mine, T *theirs) { *theirs = *mine; });
}

template <typename T> static Status launch_tiny(Stream *stream, const Panels<T> &work)
{
    const auto blocks = static_cast<unsigned>(divide_up(work.count, TINY_PANELS));
    const size_t bytes = TINY_PANELS * (work.A.first.m * work.A.first.n | 1) * sizeof(T);

    factor_tiny_panels<<<blocks, TINY_PANELS, bytes, stream->queue>>>(work);
    return launch_status();
}

/* The dynamic shared memory that a thread block can have on the current device. */
static cudaError_t find_shared_bytes(int *bytes)
{
    int device = 0;
    cudaError_t error = cudaGetDevice(&device);

    if (!error)
        error = cudaDeviceGetAttribute(bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, device);
    *bytes -= static_cast<int>(WARP * sizeof(Candidate<double>));
    return error;
}

dim_t widest_batch_panel(FLA_Datatype type, dim_t rows)
{
    int bytes = 0;

    if (rows > MOST_LU_ROWS || find_shared_bytes(&bytes) != cudaSuccess)
        return 0;

    const dim_t pitch = bytes / (rows * RowThreads(rows).members());
    const dim_t width = width_for(type_size(type));

    return (pitch - sizeof(Packet<float>)) / (width * type_size(type)) * width;
}

template <typename T> static Status launch(Stream *stream, const Panels<T> &work)
{
    const Matrix<T> A = work.A.first;
    const size_t bytes =
        work.threads.members() * A.m * SharedRows<T>::pitch_for(static_cast<unsigned>(A.n));
    void (*const kernel)(Panels<T>) =
        work.threads.spans_warps ? factor_panels<T, true> : factor_panels<T, false>;
    int most_bytes = 0;
    cudaError_t error = find_shared_bytes(&most_bytes);

    if (!error)
        error =
            cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, most_bytes);
    if (error)
        return from_cuda(error);
    kernel<<<work.threads.blocks_for(work.count), work.threads.in_block(), bytes, stream->queue>>>(
        work);
    return launch_status();
}

Status batch_lu_panel(Stream *stream, Tile A, Tile p, dim_t first_row, FLA_Error *statuses)
{
    return with_element_type(A.type, [&](auto element) {
        using T = decltype(element);
        const Panels<T> work = {{stream, A},     {stream, p},
                                RowThreads(A.m), static_cast<unsigned>(batch_of(stream)->count),
                                statuses,        static_cast<unsigned>(first_row)};

        return A.m <= MOST_TINY_ROWS ? launch_tiny(stream, work) : launch(stream, work);
    });
}
