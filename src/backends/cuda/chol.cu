/*
 * Cholesky in one launch, as A = U^H U, with a warp for each square of U. It subtracts the products
 * of the squares above it as they reach the mailbox. Then it factors its own, on the diagonal, or
 * solves with the factor that comes from there.
 */
#include "backends/cuda/mailbox.cuh"
#include "backends/cuda/substitution.cuh"

constexpr unsigned SQUARE = LEVEL * LEVEL;
constexpr unsigned DOZE = 500; /* nanoseconds: a small part of what a level takes */

/*
 * The mailbox has a row for each square of U, packed by columns. That holds the square's adjoint in
 * the order of a warp's registers, so that it comes and goes in whole cache lines.
 */
template <typename T> static __device__ T *my_slots(const Matrix<T> &U, unsigned top, unsigned left)
{
    return &U(left / LEVEL * (left / LEVEL + 1) / 2 + top / LEVEL, this_lane());
}

template <typename T> static __device__ __forceinline__ void send(const Level<T, LEVEL> &X, T *slot)
{
    Square<T> square;

    square.each([&](T &u, unsigned i, unsigned j) { u = conjugate(X.at[j][i]); });
    square.each([&](T u, unsigned, unsigned) {
        post(*slot, u);
        slot += WARP;
    });
}

/* The squares of one column of U, on their way from the mailbox. */
template <typename T> struct ColumnOfU {
    const T *first;
    Square<T> square;

    __device__ __forceinline__ void look()
    {
        const T *slot = first;

        square.each([&](T &u, unsigned, unsigned) {
            u = peek(*slot);
            slot += WARP;
        });
    }

    /*
     * Waits for the square, and moves on to the one below. A warp with `slack` levels to go before
     * it is needed dozes meanwhile, to leave the cache to those that have none.
     */
    __device__ __forceinline__ Square<T> receive(unsigned slack)
    {
        for (;;) {
            bool absent = false;

            square.each([&](T u, unsigned, unsigned) { absent |= is_absent(u); });
            if (!__any_sync(WHOLE_WARP, absent))
                break;
            while (slack > 0 && this_lane() == 0 && is_absent(peek(*first)))
                __nanosleep(slack * DOZE);
            __syncwarp();
            look();
        }
        first += SQUARE;
        return square;
    }
};

/* To an ulp or so, for any positive x. The library's has branches, which nothing can overlap. */
template <typename Real> static __device__ __forceinline__ Real reciprocal_root(Real x)
{
    const Real scale = x < static_cast<Real>(0x1p-60) ? static_cast<Real>(0x1p30) : 1;
    const Real scaled = x * (scale * scale);
    const Real rough = rough_reciprocal_root(scaled);
    const Real error = fma(-scaled * rough, rough, Real{1});
    const Real root = rough * scale;

    return isinf(x) ? 0 : fma(root * error, fma(error, Real{0.375}, Real{0.5}), root);
}

/*
 * With a column to a lane. Each row goes round before it is scaled, together with its pivot.
 * Returns the first row whose pivot is not positive, or LEVEL.
 */
template <typename T> static __device__ __forceinline__ unsigned factor(Level<T, LEVEL> &A)
{
    const unsigned j = this_lane() % LEVEL;
    const bool writes = this_lane() < LEVEL;
    T u[LEVEL];

    __syncwarp();
#pragma unroll
    for (unsigned i = 0; i < LEVEL; i++)
        u[i] = A.at[i][j];
    __syncwarp();
#pragma unroll
    for (unsigned k = 0; k < LEVEL; k++) {
        if (writes)
            A.at[k][j] = u[k];
        __syncwarp();

        const RealOf<T> scale = reciprocal_root(real_part(A.at[k][k]));

        u[k] = u[k] * scale;
#pragma unroll
        for (unsigned i = k + 1; i < LEVEL; i++)
            subtract_product(u[i], conjugate(A.at[k][i]), u[k] * scale);
    }

    const RealOf<T> pivot = real_part(A.at[j][j]);

    __syncwarp();
    if (writes) {
#pragma unroll
        for (unsigned i = 0; i < LEVEL; i++)
            A.at[i][j] = u[i];
        set_to_real(A.at[j][j], sqrt(pivot));
    }
    __syncwarp();
    return __ffs(__ballot_sync(WHOLE_WARP, !writes || !(pivot > 0))) - 1;
}

/* The pivot is in host memory. Later squares fail too, but only after they have seen this one. */
static __device__ void report_failure(volatile int *pivot, unsigned row)
{
    if (this_lane() == 0 && *pivot == FLA_SUCCESS)
        *pivot = static_cast<int>(row);
    __threadfence_system();
    __syncwarp();
}

/* With one square, there is no mailbox. */
template <typename T>
static __global__ void __launch_bounds__(WARP)
    factor_upper(const Matrix<T> A, const Mailbox<T> U, unsigned first_row, int *pivot)
{
    __shared__ Level<T, LEVEL> X;
    __shared__ SmallTriangle<T> triangle;
    const unsigned ticket = from_lane(U.last_ticket && this_lane() == 0 ? U.take_ticket() : 0, 0);
    const unsigned top = ticket / gridDim.x * LEVEL;
    const unsigned left = ticket % gridDim.x * LEVEL;

    if (top > left)
        return;

    const Patch<T> mine(A, top, left, LEVEL);
    ColumnOfU<T> above_diagonal = {my_slots(U.slots, 0, top), {}};
    ColumnOfU<T> above_me = {my_slots(U.slots, 0, left), {}};
    Sums<T, LEVEL> sums([&](unsigned i, unsigned j) {
        return top + i <= left + j ? mine.read(i, j) : whole_number<T>(0);
    });

    const auto look_down_to = [&](unsigned k) {
        if (k < top || top < left)
            above_diagonal.look();
        if (k < top && top < left)
            above_me.look();
    };

    look_down_to(0);
    for (unsigned k = LEVEL; k <= top; k += LEVEL) {
        const unsigned slack = (top - k) / LEVEL;
        const Square<T> left_factor = above_diagonal.receive(slack);
        Square<T> right_factor = top < left ? above_me.receive(slack) : left_factor;

        right_factor.each([&](T u, unsigned i, unsigned j) { X.at[j][i] = conjugate(u); });
        look_down_to(k);
        __syncwarp();
        sums.subtract(left_factor, X);
        __syncwarp();
    }

    if (top == left) {
        sums.store(X);

        const unsigned failure = factor(X);

        if (failure < mine.m)
            report_failure(pivot, first_row + top + failure);
    } else {
        Square<T> diagonal = above_diagonal.receive(0);

        triangle.take(diagonal, LEVEL);
        triangle.solve(sums, X);
    }
    if (U.last_ticket)
        send(X, my_slots(U.slots, top, left));
    mine.write(X, false, top == left);
}

/* The transpose of a lower triangle holds conj(A), whose U is the transpose of A's L. */
Status cuda_chol_by_squares(Stream *stream, Triangle A, dim_t first_row, int *pivot)
{
    const Tile upper = A.uplo == FLA_UPPER_TRIANGULAR ? A.tile : tile_transposed(A.tile);
    const auto squares = static_cast<unsigned>(divide_up(upper.m, LEVEL));

    return with_element_type(upper.type, [&](auto element) {
        using T = decltype(element);
        const auto launch = [&](Mailbox<T> U) {
            factor_upper<<<dim3(squares, squares), WARP, 0, stream->queue>>>(
                Matrix<T>(upper), U, static_cast<unsigned>(first_row), pivot);
            return launch_status();
        };

        return squares == 1 ? launch({})
                            : with_mailbox<T>(stream, upper.type, squares * (squares + 1) / 2,
                                              SQUARE, launch);
    });
}
