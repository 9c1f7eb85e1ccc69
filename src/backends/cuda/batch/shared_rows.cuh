/* A general member in shared memory, stored by rows so that a thread moves its own in packets. */
#ifndef TRIFLAME_BACKENDS_CUDA_BATCH_SHARED_ROWS_CUH
#define TRIFLAME_BACKENDS_CUDA_BATCH_SHARED_ROWS_CUH

#include "backends/cuda/batch/row_threads.cuh"

/* The elements of a row that a thread holds. More would not fit the registers of 1024 threads. */
static constexpr unsigned width_for(size_t element_bytes)
{
    return element_bytes < 16 ? 8 : 4;
}

template <typename T> constexpr unsigned WIDTH = width_for(sizeof(T));

/* What one instruction can move. */
template <typename T> struct alignas(16) Packet {
    static constexpr unsigned SIZE = 16 / sizeof(T);

    T at[SIZE];
};

/* W elements of a row. */
template <typename T> struct Piece {
    static constexpr unsigned W = WIDTH<T>;
    static constexpr unsigned SIZE = Packet<T>::SIZE;

    Packet<T> packets[W / SIZE];

    __device__ __forceinline__ T &operator[](unsigned j)
    {
        return packets[j / SIZE].at[j % SIZE];
    }

    /* Copies the packets that have the elements from `first` on. */
    __device__ __forceinline__ void take(const Piece &other, unsigned first)
    {
#pragma unroll
        for (unsigned k = first / SIZE; k < W / SIZE; k++)
            packets[k] = other.packets[k];
    }
};

/*
 * A member, by rows. Each row has one more packet, which puts the next row in other banks and holds
 * the pivot of its step. What lies beyond column n is computed on, but never used.
 */
template <typename T> struct SharedRows {
    static constexpr unsigned W = WIDTH<T>;

    char *memory;
    unsigned m, n, pitch;

    static __host__ __device__ unsigned pitch_for(unsigned columns)
    {
        return (columns + W - 1) / W * sizeof(Piece<T>) + sizeof(Packet<T>);
    }

    __device__ T &operator()(unsigned i, unsigned j) const
    {
        return reinterpret_cast<T *>(memory + i * pitch + sizeof(Packet<T>))[j];
    }

    __device__ Packet<T> &packet(unsigned i, unsigned j) const
    {
        return reinterpret_cast<Packet<T> &>((*this)(i, j));
    }

    __device__ Piece<T> &piece(unsigned i, unsigned j) const
    {
        return reinterpret_cast<Piece<T> &>((*this)(i, j));
    }

    /* The row that step k has swapped with row k. */
    __device__ unsigned &pivot(unsigned k) const
    {
        return *reinterpret_cast<unsigned *>(memory + k * pitch);
    }

    /* Calls visit(mine, theirs) for each element, with the lanes along the rows. */
    template <typename Visitor>
    __device__ __forceinline__ void each_by_rows(const Matrix<T> &A, RowThreads threads,
                                                 Visitor visit) const
    {
        const unsigned log2_lanes = min(threads.log2_lanes, 32U - __clz(static_cast<int>(n - 1)));
        const unsigned top = threads.rank() >> log2_lanes;
        const unsigned rows = threads.size >> log2_lanes;

#pragma unroll 1
        for (unsigned j = threads.rank() - (top << log2_lanes); j < n; j += 1U << log2_lanes) {
            T *theirs = &A(top, j);

#pragma unroll 2
            for (unsigned i = top; i < m; i += rows, theirs += rows * A.rs)
                visit(&(*this)(i, j), theirs);
        }
    }

    __device__ __forceinline__ void load(const Matrix<T> &A, RowThreads threads) const
    {
        if (runs_by_rows(A)) {
            each_by_rows(A, threads,
                         [](T *mine, const T *theirs) { start_copy(mine, theirs, true); });
        } else if (threads.rank() < m) {
            const T *theirs = &A(threads.rank(), 0);

#pragma unroll 4
            for (unsigned j = 0; j < n; j++, theirs += A.cs)
                start_copy(&(*this)(threads.rank(), j), theirs, true);
        }
        finish_copies();
    }

    __device__ __forceinline__ void store(const Matrix<T> &A, RowThreads threads) const
    {
        if (runs_by_rows(A)) {
            each_by_rows(A, threads, [](const T *mine, T *theirs) { *theirs = *mine; });
        } else if (threads.rank() < m) {
            T *theirs = &A(threads.rank(), 0);

#pragma unroll 1
            for (unsigned left = 0; left < n; left += W) {
                Piece<T> x = piece(threads.rank(), left);

#pragma unroll
                for (unsigned j = 0; j < W; j++, theirs += A.cs) {
                    if (left + j < n)
                        *theirs = x[j];
                }
            }
        }
    }
};

#endif
