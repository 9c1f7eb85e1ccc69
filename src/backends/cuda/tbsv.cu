/*
 * The banded solve. Substitution down a long band is serial. But if the band is nearly diagonally
 * dominant, the effect of early rows on the solution soon decays.
 *
 * So the segments are first solved in parallel and independently. They are then solved again, each
 * starting from the first answer of the segment before it. That result is accepted if the residual
 * at the boundaries is no larger than rounding errors. Otherwise the band is solved from end to
 * end.
 */
#include "backends/cuda/update.cuh"

constexpr dim_t SHORTEST_SEGMENT = 4 * CUDA_BLOCK_ROWS;
constexpr dim_t BANDWIDTHS_TO_DECAY = 64;
constexpr dim_t FEWEST_SEGMENTS = 16; /* so that a try that fails costs little */
constexpr dim_t MOST_RHS = 128;       /* more keep the card busy as they are */
constexpr float BOUNDARY_ULPS = 8;

/* The rows near the top of each segment that reach into the one before. */
template <typename T> struct Boundaries {
    Lower<T> A;
    dim_t bandwidth, segment;

    __device__ bool has_row(dim_t i) const
    {
        return i >= segment && i % segment < bandwidth;
    }

    __device__ T element(dim_t i, dim_t k) const
    {
        return i == k && A.unit ? whole_number<T>(1) : conjugate_if(A.conj, A.matrix(i, k));
    }
};

template <typename T> struct StartFromGuess {
    Boundaries<T> boundaries;
    Matrix<T> B, guess;

    __device__ void operator()(T &x, dim_t i, dim_t j) const
    {
        T b = B(i, j);

        if (boundaries.has_row(i)) {
            for (dim_t k = i - boundaries.bandwidth; k < i - i % boundaries.segment; k++)
                subtract_product(b, boundaries.element(i, k), guess(k, j));
        }
        x = b;
    }
};

/* A row's residual gains A (guess - X), which must be small beside |A| |X|. A NaN fails. */
template <typename T> struct CheckBoundary {
    Boundaries<T> boundaries;
    Matrix<T> X, guess;
    bool *is_solved;

    __device__ void operator()(T &, dim_t i, dim_t j) const
    {
        constexpr RealOf<T> epsilon =
            sizeof(RealOf<T>) == sizeof(float) ? FLT_EPSILON : DBL_EPSILON;
        T gain = whole_number<T>(0);
        RealOf<T> size = 0;

        if (!boundaries.has_row(i))
            return;
        for (dim_t k = i - boundaries.bandwidth; k <= i; k++) {
            const T a = boundaries.element(i, k);

            size += magnitude(a * X(k, j));
            if (k < i - i % boundaries.segment)
                subtract_product(gain, a, X(k, j) - guess(k, j));
        }
        if (!(magnitude(gain) <= BOUNDARY_ULPS * epsilon * size) || isinf(size))
            *is_solved = false;
    }
};

template <typename T> struct CopyIf {
    Matrix<T> from;
    const bool *flag;

    __device__ void operator()(T &element, dim_t i, dim_t j) const
    {
        if (*flag)
            element = from(i, j);
    }
};

/* The workspace is two matrices like B, and a flag. */
template <typename T>
static Status solve_by_segments(Stream *stream, Triangle A, SolveExtent apart, Tile B, T *work)
{
    const Tile guess = tile_packed(B.type, B.m, B.n, work);
    const Tile X = tile_packed(B.type, B.m, B.n, work + B.m * B.n);
    const auto ordered = [&](Tile tile) { return Lower<T>::beside(A, tile); };
    const Boundaries<T> boundaries = {Lower<T>(A), apart.bandwidth, apart.segment};
    bool *is_solved = reinterpret_cast<bool *>(work + 2 * B.m * B.n);
    Status status = from_cuda(cudaMemsetAsync(is_solved, true, sizeof(bool), stream->queue));

    if (is_ok(status))
        status = cuda_copy(stream, everything, B, guess);
    if (is_ok(status))
        status = cuda_trsm_in_one_launch(stream, one, A, apart, guess);
    if (is_ok(status))
        status = update_band(stream, everything, ordered(X),
                             StartFromGuess<T>{boundaries, ordered(B), ordered(guess)});
    if (is_ok(status))
        status = cuda_trsm_in_one_launch(stream, one, A, apart, X);
    if (is_ok(status))
        status = update_band(stream, everything, ordered(X),
                             CheckBoundary<T>{boundaries, ordered(X), ordered(guess), is_solved});
    if (is_ok(status))
        status = update_band(stream, everything, Matrix<T>(B), CopyIf<T>{Matrix<T>(X), is_solved});
    if (is_ok(status))
        status = cuda_trsm_in_one_launch(stream, one, A, {apart.bandwidth, B.m, is_solved}, B);
    return status;
}

static Status solve_band(Stream *stream, Triangle A, dim_t bandwidth, Tile B)
{
    const dim_t segment =
        max_dim(SHORTEST_SEGMENT,
                divide_up(BANDWIDTHS_TO_DECAY * bandwidth, CUDA_BLOCK_ROWS) * CUDA_BLOCK_ROWS);
    const size_t band_bytes = (bandwidth + 1) * B.m * type_size(B.type);

    if (B.m < FEWEST_SEGMENTS * segment || B.n > MOST_RHS ||
        3 * tile_bytes(B) > CUDA_WORKSPACE_BYTES + (band_bytes + tile_bytes(B)) / 2)
        return cuda_trsm_in_one_launch(stream, one, A, {bandwidth, B.m, nullptr}, B);
    return with_element_type(B.type, [&](auto element) {
        using T = decltype(element);
        return with_workspace<T>(stream, 2 * B.m * B.n + 1, [&](T *work) {
            return solve_by_segments(stream, A, {bandwidth, segment, nullptr}, B, work);
        });
    });
}

/* Band storage as a square tile, of which only the band may be touched. */
static Triangle as_dense(char trans, Triangle AB)
{
    Triangle A = AB;

    A.tile.offset +=
        AB.uplo == FLA_LOWER_TRIANGULAR ? 0 : (AB.tile.m - 1) * type_size(AB.tile.type);
    A.tile.m = AB.tile.n;
    A.tile.rs = 1;
    A.tile.cs = static_cast<dim_t>(blas_ld(AB.tile)) - 1;
    if (trans == 'N')
        return A;
    return trans == 'T' ? triangle_transposed(A) : triangle_adjoint(A);
}

template <typename T> struct DivideByDiagonal {
    Matrix<T> A;
    bool conj;

    __device__ void operator()(T &element, dim_t i, dim_t) const
    {
        element = element / conjugate_if(conj, A(i, i));
    }
};

/* The general solve multiplies by the zeros beside a band, which would spread a NaN. */
static Status solve_diagonal(Stream *stream, Triangle A, Tile B)
{
    if (A.diag == FLA_UNIT_DIAG)
        return status_ok;
    return with_element_type(B.type, [&](auto element) {
        using T = decltype(element);
        return update_band(stream, everything, Matrix<T>(B),
                           DivideByDiagonal<T>{Matrix<T>(A.tile), A.tile.conj});
    });
}

Status cuda_tbsv(Stream *stream, char trans, Triangle AB, Tile X)
{
    const Triangle A = as_dense(trans, AB);
    const dim_t bandwidth = AB.tile.m - 1;
    const dim_t most = tile_bytes(X) <= CUDA_WORKSPACE_BYTES ? X.n : divide_up(X.n, 2);
    Status status = status_ok;

    if (bandwidth == 0)
        return solve_diagonal(stream, A, X);
    for (dim_t j = 0; j < X.n && is_ok(status); j += most)
        status = solve_band(stream, A, bandwidth, tile_part(X, 0, j, X.m, min_dim(most, X.n - j)));
    return status;
}
