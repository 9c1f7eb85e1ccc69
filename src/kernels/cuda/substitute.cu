/* Solves in which one window reaches all that a row touches: a small triangle, or a narrow band. */
#include "kernels/cuda/substitution.cuh"

/* With SLIDES, more rows enter the window as it moves down, and alpha must be 1. */
template <typename T, bool SLIDES>
static __global__ void __launch_bounds__(THREADS, SLIDES ? 1 : 2)
    solve_lower(Lower<T> A, unsigned bandwidth, T alpha, Matrix<T> B)
{
    __shared__ Panel<T> panel;
    const dim_t first_side = (dim_t{blockIdx.x} * WARPS + threadIdx.x / WARP) * SIDES;
    PanelShare<T> next(A.matrix);
    Window<T> window;

    next.load(A.matrix, 0, 0, bandwidth);
    window.load(A, alpha, B, 0, first_side);
#pragma unroll 1
    for (unsigned top = 0; top < B.m; top += WARP) {
        Level<T> entering;

        next.store(panel, A.conj);
        next.load(A.matrix, top + WARP, top + WARP, bandwidth);
        if (first_side >= B.n)
            continue;
        if (SLIDES)
            entering.load(A, B, top + HEIGHT<T>, first_side);
        window.solve_first(panel, A.conj, B, top, first_side);
        if (SLIDES)
            window.levels[LEVELS<T> - 1] = entering;
    }
}

template <bool SLIDES>
static Status launch_solve(Stream *stream, Scalar alpha, Triangle A, dim_t bandwidth, Tile B)
{
    return launch_typed(B.type, [&](auto element) {
        using T = decltype(element);
        const auto blocks = static_cast<unsigned>(divide_up(B.n, WARPS * SIDES));

        solve_lower<T, SLIDES><<<blocks, THREADS, 0, stream->queue>>>(
            Lower<T>(A), static_cast<unsigned>(bandwidth), stored_value<T>(B, alpha),
            Lower<T>::beside(A, B));
    });
}

dim_t cuda_substitution_order(FLA_Datatype type)
{
    return type == FLA_DOUBLE_COMPLEX ? HEIGHT<Complex<double>> : HEIGHT<double>;
}

dim_t cuda_substitution_bandwidth(FLA_Datatype type)
{
    return cuda_substitution_order(type) - WARP;
}

Status cuda_substitute(Stream *stream, FLA_Side side, Scalar alpha, Triangle A, Tile B)
{
    if (side == FLA_RIGHT)
        return launch_solve<false>(stream, alpha, triangle_transposed(A), A.tile.m,
                                   tile_transposed(B));
    return launch_solve<false>(stream, alpha, A, A.tile.m, B);
}

Status cuda_substitute_band(Stream *stream, Triangle A, dim_t bandwidth, Tile B)
{
    return launch_solve<true>(stream, one, A, bandwidth, B);
}
