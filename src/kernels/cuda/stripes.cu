/*
 * A large triangle with few right-hand sides, in one launch (after Hogg, 2013). Each thread block
 * takes a stripe of rows, subtracts the rows above as they are published, and then solves its own.
 * Stripes are handed out by a counter, so a block only ever waits for blocks that are running.
 */
#include "kernels/cuda/substitution.cuh"

template <typename Real> static __device__ Real load_past_cache(const Real &x)
{
    return __ldcg(&x);
}

template <typename Real> static __device__ Complex<Real> load_past_cache(const Complex<Real> &x)
{
    return {__ldcg(&x.real), __ldcg(&x.imag)};
}

/* How many rows of one warp's right-hand sides are solved and stored. */
struct Progress {
    volatile unsigned *rows;
    unsigned seen;

    __device__ void await(unsigned wanted)
    {
        if (seen >= wanted)
            return;
        do
            seen = *rows;
        while (seen < wanted);
        __threadfence();
    }

    __device__ void publish(unsigned solved) const
    {
        __threadfence();
        __syncwarp();
        if (threadIdx.x % WARP == 0)
            *rows = solved;
    }
};

template <typename T>
static __device__ void subtract_solved(Window<T> &window, const Panel<T> &panel, const Matrix<T> &B,
                                       unsigned top, dim_t first_side)
{
    T mine[SIDES];

#pragma unroll
    for (unsigned s = 0; s < SIDES; s++)
        mine[s] = load_past_cache(
            B(top + threadIdx.x % WARP, first_side + s < B.n ? first_side + s : first_side));
#pragma unroll 8
    for (unsigned k = 0; k < WARP; k++) {
        T solved[SIDES];

#pragma unroll
        for (unsigned s = 0; s < SIDES; s++)
            solved[s] = from_lane(mine[s], k);
        window.eliminate(panel, k, -1, solved);
    }
}

/* The counters start as zeros: the next stripe, then each warp's progress. */
template <typename T>
static __global__ void __launch_bounds__(THREADS, 1)
    solve_stripes(Lower<T> A, T alpha, Matrix<T> B, unsigned groups, unsigned *counters)
{
    __shared__ Panel<T> panel;
    __shared__ unsigned ticket;

    if (threadIdx.x == 0)
        ticket = atomicAdd(counters, 1);
    __syncthreads();

    const auto order = static_cast<unsigned>(B.m);
    const unsigned top = ticket / groups * HEIGHT<T>;
    const unsigned warp = ticket % groups * WARPS + threadIdx.x / WARP;
    const dim_t first_side = dim_t{warp} * SIDES;
    Progress progress = {counters + 1 + warp, 0};
    PanelShare<T> next(A.matrix);
    Window<T> window;

    next.load(A.matrix, top, 0, order);
    window.load(A, alpha, B, top, first_side);
#pragma unroll 1
    for (unsigned left = 0; left < top + HEIGHT<T> && left < order; left += WARP) {
        next.store(panel, A.conj);
        if (left + WARP < top + HEIGHT<T>)
            next.load(A.matrix, left < top ? top : left + WARP, left + WARP, order);
        if (first_side >= B.n)
            continue;
        if (left < top) {
            progress.await(left + WARP);
            subtract_solved(window, panel, B, left, first_side);
        } else {
            window.solve_first(panel, A.conj, B, left, first_side);
            progress.publish(left + WARP);
        }
    }
}

Status cuda_solve_by_stripes(Stream *stream, Scalar alpha, Triangle A, Tile B)
{
    const auto groups = static_cast<unsigned>(divide_up(B.n, WARPS * SIDES));
    const auto blocks =
        static_cast<unsigned>(divide_up(B.m, cuda_substitution_order(B.type)) * groups);
    const size_t bytes = (1 + groups * WARPS) * sizeof(unsigned);
    void *counters = nullptr;
    Status status = cuda_routines.reserve(stream, bytes, &counters);

    if (!is_ok(status))
        return status;
    status = from_cuda(cudaMemsetAsync(counters, 0, bytes, stream->queue));
    if (is_ok(status))
        status = launch_typed(B.type, [&](auto element) {
            using T = decltype(element);
            solve_stripes<T><<<blocks, THREADS, 0, stream->queue>>>(
                Lower<T>(A), stored_value<T>(B, alpha), Lower<T>::beside(A, B), groups,
                static_cast<unsigned *>(counters));
        });
    return first_error(status, cuda_routines.release(stream, counters));
}
