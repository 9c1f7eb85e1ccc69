/* How the triangle and the solved rows reach a stripe, and how its own rows leave. */
#ifndef TRIFLAME_BACKENDS_CUDA_TRSM_IO_CUH
#define TRIFLAME_BACKENDS_CUDA_TRSM_IO_CUH

#include "backends/cuda/mailbox.cuh"
#include "backends/cuda/substitution.cuh"

constexpr unsigned BLOCK_ROWS = CUDA_BLOCK_ROWS;
constexpr unsigned LEVELS = BLOCK_ROWS / LEVEL;
constexpr unsigned THREADS = LEVELS * WARP;
constexpr unsigned RECEIVED = 2; /* levels that come from the mailbox at once */

/* A's conjugate is never formed: conj(A) X = B is solved as A conj(X) = conj(B). */
template <typename T> struct System {
    Lower<T> A;
    T alpha;
    Matrix<T> B;
    unsigned bandwidth, segment; /* as in Scope */
    const bool *is_solved;
};

/*
 * Reads a level of A from left to right. One warp cannot hide much arithmetic, so each address is
 * one addition away from the last. Rows past the end repeat the last, and lead to nothing.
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

        /* The lanes ask for both ends of each of a square's runs in memory. */
        const bool by_rows = labs(A.cs) < labs(A.rs);
        const unsigned run = this_lane() / 2;
        const unsigned end = this_lane() % 2 * (LEVEL - 1);

        to_ahead =
            &A(min(top + (by_rows ? run : end), last_row), left + (by_rows ? end : run)) - next[0];
    }

    template <bool IS_WHOLE> __device__ __forceinline__ void read(Square<T> &square)
    {
#pragma unroll
        for (unsigned k = 0; k < LEVEL / 2; k++) {
            const unsigned q = k / 2;
            const unsigned r = k % 2;

            square.at[q][r] = whole_number<T>(0);
            if (IS_WHOLE || below[r] - 4 * q < diagonals)
                square.at[q][r] = read_only(next[r]);
            next[r] += to_next;
        }
        below[0] -= LEVEL;
        below[1] -= LEVEL;
    }

    /* Starts a square on its way to the cache, so many columns on from the next. */
    __device__ __forceinline__ void ask_for(unsigned columns) const
    {
        prefetch(next[0] + to_ahead + columns / 4 * to_next);
    }
};

/* A warp's part of shared memory. Row i of the solution goes to warp i % STRIPE / LEVEL. */
template <typename T, unsigned WIDTH> struct WarpStorage {
    Level<T, WIDTH> solved;
    SmallTriangle<T> triangle;
};

/* A thread's share of some solved rows, on their way from the mailbox to shared memory. */
template <typename T, unsigned WIDTH> struct Receiver {
    static constexpr unsigned ROWS = RECEIVED * LEVEL;
    static constexpr unsigned APART = THREADS / WIDTH;
    static constexpr unsigned COUNT = (ROWS + APART - 1) / APART;
    T values[COUNT];
    const T *first;
    long stride;
    bool has_share;

    __device__ __forceinline__ Receiver(const Matrix<T> &slots, unsigned top, dim_t first_side)
        : first(&slots(top + threadIdx.x / WIDTH, first_side + threadIdx.x % WIDTH)),
          stride(slots.rs),
          has_share(threadIdx.x < ROWS * WIDTH && first_side + threadIdx.x % WIDTH < slots.n)
    {
#pragma unroll
        for (T &value : values)
            value = whole_number<T>(0);
    }

    /* Nothing here uses what it loads, so the warp goes on meanwhile. */
    __device__ __forceinline__ void look()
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
            look();
#pragma unroll
        for (unsigned k = 0; k < COUNT && threadIdx.x < ROWS * WIDTH; k++) {
            const unsigned i = threadIdx.x / WIDTH + k * APART;

            storages[i / LEVEL].solved.at[i % LEVEL][threadIdx.x % WIDTH] = values[k];
        }
        first += ROWS * stride;
    }
};

/* A lane's part in posting a level. Past the mailbox's end, it has none. */
template <typename T, unsigned WIDTH> struct Sender {
    static constexpr unsigned APART = WARP / WIDTH;
    T *first;
    long step;
    bool has_share;

    __device__ __forceinline__ Sender(const Matrix<T> &slots, unsigned top, dim_t left)
        : first(&slots(top + this_lane() / WIDTH, left + this_lane() % WIDTH)),
          step(APART * slots.rs), has_share(top < slots.m && this_lane() < LEVEL * WIDTH &&
                                            left + this_lane() % WIDTH < slots.n)
    {
    }

    __device__ __forceinline__ void send(const Level<T, WIDTH> &X) const
    {
        constexpr unsigned COUNT = (LEVEL + APART - 1) / APART;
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
