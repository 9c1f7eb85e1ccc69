/* How a thread block reads the triangle and the solved rows, and publishes its own rows. */
#ifndef TRIFLAME_BACKENDS_CUDA_TRSM_IO_CUH
#define TRIFLAME_BACKENDS_CUDA_TRSM_IO_CUH

#include "backends/cuda/mailbox.cuh"
#include "backends/cuda/substitution.cuh"

constexpr unsigned BLOCK_ROWS = CUDA_BLOCK_ROWS;
constexpr unsigned BLOCK_WARPS = BLOCK_ROWS / WARP_ROWS;
constexpr unsigned THREADS = BLOCK_WARPS * WARP;
constexpr unsigned RECEIVED = 2; /* the warps whose rows come from the mailbox at once */

/* A's conjugate is never formed: conj(A) X = B is solved as A conj(X) = conj(B). */
template <typename T> struct System {
    Lower<T> A;
    T alpha;
    Matrix<T> B;
    unsigned bandwidth, segment; /* as in SolveExtent */
    const bool *is_solved;
};

/*
 * Reads a warp's rows of A from left to right. One warp cannot hide much arithmetic, so each
 * address is one addition away from the last. Rows past the end repeat the last row, and are not
 * stored.
 */
template <typename T> struct Reader {
    const T *next[2];
    long to_next, to_ahead;
    unsigned below[2]; /* how far `next` is from the first diagonal that is stored */
    unsigned diagonals;

    __device__ __forceinline__ Reader(const System<T> &system, unsigned top, unsigned left)
    {
        const Matrix<T> &A = system.A.matrix;
        const unsigned last_row = static_cast<unsigned>(A.m) - 1;

#pragma unroll
        for (unsigned r = 0; r < 2; r++) {
            const unsigned i = min(top + lane_row() + 8 * r, last_row);

            next[r] = &A(i, left + lane_column());
            below[r] = i - (left + lane_column()) - system.A.unit;
        }
        to_next = 4 * A.cs;
        diagonals = system.bandwidth + 1 - system.A.unit;

        /* The lanes prefetch both ends of each contiguous run of a fragment. */
        const bool by_rows = labs(A.cs) < labs(A.rs);
        const unsigned run = this_lane() / 2;
        const unsigned end = this_lane() % 2 * (WARP_ROWS - 1);

        to_ahead =
            &A(min(top + (by_rows ? run : end), last_row), left + (by_rows ? end : run)) - next[0];
    }

    template <bool IS_WHOLE> __device__ __forceinline__ void read(Fragment<T> &fragment)
    {
#pragma unroll
        for (unsigned k = 0; k < WARP_ROWS / 2; k++) {
            const unsigned q = k / 2;
            const unsigned r = k % 2;

            fragment.at[q][r] = whole_number<T>(0);
            if (IS_WHOLE || below[r] - 4 * q < diagonals)
                fragment.at[q][r] = read_only(next[r]);
            next[r] += to_next;
        }
        below[0] -= WARP_ROWS;
        below[1] -= WARP_ROWS;
    }

    /* Prefetches the fragment that lies so many columns after the next one. */
    __device__ __forceinline__ void prefetch_ahead(unsigned columns) const
    {
        prefetch(next[0] + to_ahead + columns / 4 * to_next);
    }
};

/* A warp's part of shared memory. Row i of the solution goes to warp i % BLOCK_ROWS / WARP_ROWS. */
template <typename T, unsigned WIDTH> struct WarpStorage {
    SharedTile<T, WIDTH> solved;
    SmallTriangle<T> triangle;
};

/* A thread's share of some solved rows, on their way from the mailbox to shared memory. */
template <typename T, unsigned WIDTH> struct Receiver {
    static constexpr unsigned ROWS = RECEIVED * WARP_ROWS;
    static constexpr unsigned APART = THREADS / WIDTH;
    static constexpr unsigned COUNT = (ROWS + APART - 1) / APART;
    T values[COUNT];
    const T *first;
    long stride;
    bool has_share;

    __device__ __forceinline__ Receiver(const Matrix<T> &slots, unsigned top, dim_t first_rhs)
        : first(&slots(top + threadIdx.x / WIDTH, first_rhs + threadIdx.x % WIDTH)),
          stride(slots.rs),
          has_share(threadIdx.x < ROWS * WIDTH && first_rhs + threadIdx.x % WIDTH < slots.n)
    {
#pragma unroll
        for (T &value : values)
            value = whole_number<T>(0);
    }

    /* Nothing here uses what it loads, so the warp goes on meanwhile. */
    __device__ __forceinline__ void poll()
    {
#pragma unroll
        for (unsigned k = 0; k < COUNT && has_share; k++)
            values[k] = peek(first[k * APART * stride]);
    }

    __device__ __forceinline__ bool is_complete() const
    {
        bool complete = true;

#pragma unroll
        for (const T &value : values)
            complete &= !is_absent(value);
        return complete;
    }

    /* Waits for the rows, stores them, and moves on to the next. */
    __device__ __forceinline__ void receive(WarpStorage<T, WIDTH> *storages)
    {
        while (!is_complete())
            poll();
#pragma unroll
        for (unsigned k = 0; k < COUNT && threadIdx.x < ROWS * WIDTH; k++) {
            const unsigned i = threadIdx.x / WIDTH + k * APART;

            storages[i / WARP_ROWS].solved.at[i % WARP_ROWS][threadIdx.x % WIDTH] = values[k];
        }
        first += ROWS * stride;
    }
};

/* A lane's part in posting its warp's rows. Rows past the end of the mailbox are not posted. */
template <typename T, unsigned WIDTH> struct Sender {
    static constexpr unsigned APART = WARP / WIDTH;
    T *first;
    long step;
    bool has_share;

    __device__ __forceinline__ Sender(const Matrix<T> &slots, unsigned top, dim_t left)
        : first(&slots(top + this_lane() / WIDTH, left + this_lane() % WIDTH)),
          step(APART * slots.rs), has_share(top < slots.m && this_lane() < WARP_ROWS * WIDTH &&
                                            left + this_lane() % WIDTH < slots.n)
    {
    }

    __device__ __forceinline__ void send(const SharedTile<T, WIDTH> &X) const
    {
        constexpr unsigned COUNT = (WARP_ROWS + APART - 1) / APART;
        T values[COUNT];
        T *slot = first;

        if (!has_share)
            return;
#pragma unroll
        for (unsigned k = 0; k < COUNT; k++)
            values[k] = X.at[this_lane() / WIDTH + k * APART][this_lane() % WIDTH];
#pragma unroll
        for (unsigned k = 0; k < COUNT; k++, slot += step)
            post(*slot, values[k]);
    }
};

#endif
