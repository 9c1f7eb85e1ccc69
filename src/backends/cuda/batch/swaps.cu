/* Row swaps in every member, with the lanes along whichever way the members are contiguous. */
#include "backends/cuda/batch/row_threads.cuh"
#include "backends/cuda/pivots.cuh"

constexpr unsigned AT_ONCE = 8;        /* elements that a thread has in flight */
constexpr unsigned STRIP_COLUMNS = 64; /* the most that a thread block takes */

template <typename T> struct Swaps {
    Members<T> A;
    Members<int> p;
    RowThreads threads;
    unsigned count, strips;
};

static __device__ __forceinline__ bool is_within(unsigned m, unsigned step, int pivot)
{
    return static_cast<unsigned>(pivot) < m - step;
}

/* Each thread follows one row through all the swaps, so that an element moves at most once. */
template <typename T>
static __global__ void __launch_bounds__(MOST_LU_ROWS) swap_by_columns(const Swaps<T> work)
{
    __shared__ unsigned all_others[MOST_LU_ROWS];
    const RowThreads threads = work.threads;
    const unsigned member = blockIdx.x / work.strips * threads.members() + threads.member();
    const unsigned i = threads.rank();
    const Matrix<T> A = work.A[member];
    const bool has_row = member < work.count && i < A.m;
    const auto steps = static_cast<unsigned>(work.p.first.m);
    const dim_t left = dim_t{blockIdx.x % work.strips} * STRIP_COLUMNS;
    unsigned *const others = &all_others[threadIdx.x - i]; /* the row that each step takes */
    const int pivot = has_row && i < steps ? work.p[member](i, 0) : 0;
    unsigned to = i;

    others[i] = is_within(static_cast<unsigned>(A.m), i, pivot) ? i + pivot : i;
    threads.synchronize();
#pragma unroll 4
    for (unsigned k = 0; k < steps; k++)
        to = before_swap(to, k, others[k]);

    const T *source = &A(i, left);
    T *target = &A(to, left);
    const bool moves = has_row && to != i;

#pragma unroll 1
    for (auto rest = static_cast<int>(min(dim_t{STRIP_COLUMNS}, A.n - left)); rest > 0;
         rest -= AT_ONCE) {
        T values[AT_ONCE];

#pragma unroll
        for (int e = 0; e < static_cast<int>(AT_ONCE); e++, source += A.cs)
            values[e] = moves && e < rest ? *source : T{};
        threads.synchronize();
#pragma unroll
        for (int e = 0; e < static_cast<int>(AT_ONCE); e++, target += A.cs) {
            if (moves && e < rest)
                *target = values[e];
        }
    }
}

/* Each thread makes all the swaps in one column. */
template <typename T> static __global__ void swap_by_rows(const Swaps<T> work)
{
    const RowThreads threads = work.threads;
    const unsigned member = blockIdx.x / work.strips * threads.members() + threads.member();
    const dim_t j = dim_t{blockIdx.x % work.strips} * STRIP_COLUMNS + threads.rank();
    const Matrix<T> A = work.A[member];
    const Matrix<int> p = work.p[member];
    const auto m = static_cast<unsigned>(A.m);

    if (member >= work.count || j >= A.n)
        return;
#pragma unroll 1
    for (unsigned k = 0; k < p.m; k++) {
        T &other = A(is_within(m, k, p(k, 0)) ? k + p(k, 0) : k, j);
        const T value = other;

        other = A(k, j);
        A(k, j) = value;
    }
}

template <typename T> static Status launch(Stream *stream, Tile p, Tile A)
{
    const bool by_rows = tile_runs_by_rows(A) && A.n >= AT_ONCE;
    const RowThreads threads(by_rows ? min_dim(A.n, STRIP_COLUMNS) : A.m);
    const Swaps<T> work = {{stream, A},
                           {stream, p},
                           threads,
                           static_cast<unsigned>(batch_of(stream)->count),
                           static_cast<unsigned>(divide_up(A.n, STRIP_COLUMNS))};
    void (*const kernel)(Swaps<T>) = by_rows ? swap_by_rows<T> : swap_by_columns<T>;

    kernel<<<threads.blocks_for(work.count) * work.strips, threads.in_block(), 0, stream->queue>>>(
        work);
    return launch_status();
}

/* Only the size of an element matters. */
template <typename Launch> static Status with_element_size(FLA_Datatype type, Launch launch)
{
    if (type == FLA_DOUBLE_COMPLEX)
        return launch(Complex<double>{});
    return type == FLA_FLOAT ? launch(float{}) : launch(double{});
}

Status batch_swap_rows(Stream *stream, Tile p, Tile A)
{
    return with_element_size(A.type,
                             [&](auto element) { return launch<decltype(element)>(stream, p, A); });
}

/* A member's threads are within a warp. A number with all its bits set is NaN in every type. */
template <typename T> static __global__ void mark_bad_pivots(const Swaps<T> work)
{
    const RowThreads threads = work.threads;
    const unsigned member = blockIdx.x * threads.members() + threads.member();
    const Matrix<T> B = work.A[member];
    const auto m = static_cast<unsigned>(B.m);
    bool is_bad = false;

#pragma unroll 1
    for (unsigned k = threads.rank(); k < m && member < work.count; k += threads.size)
        is_bad |= !is_within(m, k, work.p[member](k, 0));
    if (!ballot_among(threads.size, is_bad))
        return;
#pragma unroll 1
    for (dim_t j = 0; j < B.n; j++) {
#pragma unroll 1
        for (unsigned i = threads.rank(); i < m; i += threads.size)
            memset(&B(i, j), 0xff, sizeof(T));
    }
}

Status batch_mark_bad_pivots(Stream *stream, Tile p, Tile B)
{
    const RowThreads threads(min_dim(B.m, WARP));
    const auto count = static_cast<unsigned>(batch_of(stream)->count);

    return with_element_size(B.type, [&](auto element) {
        mark_bad_pivots<decltype(element)>
            <<<threads.blocks_for(count), threads.in_block(), 0, stream->queue>>>(
                {{stream, B}, {stream, p}, threads, count, 1});
        return launch_status();
    });
}
