/*
 * Cholesky in one launch, as A = U^H U, with a warp for each square tile of U. The warp subtracts
 * the products of the tiles above its own as they reach the mailbox. It then factors a diagonal
 * tile, or solves any other tile with the diagonal tile's factor.
 */
#include "backends/cuda/mailbox.cuh"
#include "backends/cuda/small_chol.cuh"
#include "backends/cuda/substitution.cuh"

constexpr unsigned FRAGMENT_SIZE = WARP_ROWS * WARP_ROWS;
constexpr unsigned BACKOFF = 500; /* nanoseconds: a small part of the time for one tile */

/*
 * The mailbox has a row for each tile of U, packed by columns. The row holds the tile's adjoint in
 * the order of a warp's registers, so that it moves in whole cache lines.
 */
template <typename T> static __device__ T *my_slots(const Matrix<T> &U, unsigned top, unsigned left)
{
    return &U(left / WARP_ROWS * (left / WARP_ROWS + 1) / 2 + top / WARP_ROWS, this_lane());
}

template <typename T>
static __device__ __forceinline__ void send(const SharedTile<T, WARP_ROWS> &X, T *slot)
{
    Fragment<T> fragment;

    fragment.each([&](T &u, unsigned i, unsigned j) { u = conjugate(X.at[j][i]); });
    fragment.each([&](T u, unsigned, unsigned) {
        post(*slot, u);
        slot += WARP;
    });
}

/* Receives the tiles of one block column of U from the mailbox. */
template <typename T> struct ColumnOfU {
    const T *first;
    Fragment<T> fragment;

    __device__ __forceinline__ void poll()
    {
        const T *slot = first;

        fragment.each([&](T &u, unsigned, unsigned) {
            u = peek(*slot);
            slot += WARP;
        });
    }

    /*
     * Waits for the tile, and moves on to the one below. A warp that is not needed for another
     * `slack` tiles sleeps between polls, which leaves the cache to the warps that are needed now.
     */
    __device__ __forceinline__ Fragment<T> receive(unsigned slack)
    {
        for (;;) {
            bool absent = false;

            fragment.each([&](T u, unsigned, unsigned) { absent |= is_absent(u); });
            if (!__any_sync(WHOLE_WARP, absent))
                break;
            while (slack > 0 && this_lane() == 0 && is_absent(peek(*first)))
                __nanosleep(slack * BACKOFF);
            __syncwarp();
            poll();
        }
        first += FRAGMENT_SIZE;
        return fragment;
    }
};

/* Each lane holds one column. Lane i returns the pivot of row i. */
template <typename T>
static __device__ __forceinline__ RealOf<T> factor(SharedTile<T, WARP_ROWS> &A)
{
    const unsigned j = this_lane() % WARP_ROWS;
    T u[WARP_ROWS];

    __syncwarp();
#pragma unroll
    for (unsigned i = 0; i < WARP_ROWS; i++)
        u[i] = A.at[i][j];
    __syncwarp();
    factor_columns(u, A);

    const RealOf<T> pivot = real_part(A.at[j][j]);

    __syncwarp();
    if (this_lane() < WARP_ROWS) {
#pragma unroll
        for (unsigned i = 0; i < WARP_ROWS; i++)
            A.at[i][j] = u[i];
        set_to_real(A.at[j][j], sqrt(pivot));
    }
    __syncwarp();
    return pivot;
}

/* With one tile, there is no mailbox. */
template <typename T>
static __global__ void __launch_bounds__(WARP)
    factor_upper(const Matrix<T> A, const Mailbox<T> U, unsigned first_row, int *pivot)
{
    __shared__ SharedTile<T, WARP_ROWS> X;
    __shared__ SmallTriangle<T> triangle;
    const unsigned ticket = from_lane(U.last_ticket && this_lane() == 0 ? U.take_ticket() : 0, 0);
    const unsigned top = ticket / gridDim.x * WARP_ROWS;
    const unsigned left = ticket % gridDim.x * WARP_ROWS;

    if (top > left)
        return;

    const GlobalTile<T> mine(A, top, left, WARP_ROWS);
    ColumnOfU<T> above_diagonal = {my_slots(U.slots, 0, top), {}};
    ColumnOfU<T> above_me = {my_slots(U.slots, 0, left), {}};
    Sums<T, WARP_ROWS> sums([&](unsigned i, unsigned j) {
        return top + i <= left + j ? mine.read(i, j) : whole_number<T>(0);
    });

    const auto poll_down_to = [&](unsigned k) {
        if (k < top || top < left)
            above_diagonal.poll();
        if (k < top && top < left)
            above_me.poll();
    };

    poll_down_to(0);
    for (unsigned k = WARP_ROWS; k <= top; k += WARP_ROWS) {
        const unsigned slack = (top - k) / WARP_ROWS;
        const Fragment<T> left_factor = above_diagonal.receive(slack);
        Fragment<T> right_factor = top < left ? above_me.receive(slack) : left_factor;

        right_factor.each([&](T u, unsigned i, unsigned j) { X.at[j][i] = conjugate(u); });
        poll_down_to(k);
        __syncwarp();
        sums.subtract(left_factor, X);
        __syncwarp();
    }

    if (top == left) {
        sums.store(X);
        check_pivots(factor(X), mine.m, first_row + top, pivot);
    } else {
        Fragment<T> diagonal = above_diagonal.receive(0);

        triangle.take(diagonal, WARP_ROWS);
        triangle.solve(sums, X);
    }
    if (U.last_ticket)
        send(X, my_slots(U.slots, top, left));
    mine.write(X, false, top == left);
}

/* The transpose of a lower triangle holds conj(A), whose U is the transpose of A's L. */
Status cuda_chol_in_one_launch(Stream *stream, Triangle A, dim_t first_row, int *pivot)
{
    const Tile upper = A.uplo == FLA_UPPER_TRIANGULAR ? A.tile : tile_transposed(A.tile);
    const auto tiles = static_cast<unsigned>(divide_up(upper.m, WARP_ROWS));

    return with_element_type(upper.type, [&](auto element) {
        using T = decltype(element);
        const auto launch = [&](Mailbox<T> U) {
            factor_upper<<<dim3(tiles, tiles), WARP, 0, stream->queue>>>(
                Matrix<T>(upper), U, static_cast<unsigned>(first_row), pivot);
            return launch_status();
        };

        return tiles == 1 ? launch({})
                          : with_mailbox<T>(stream, upper.type, tiles * (tiles + 1) / 2,
                                            FRAGMENT_SIZE, launch);
    });
}
