/*
 * A member's lower triangle in shared memory, as square blocks of order W. A thread holds a vector
 * of W numbers in registers, and all the threads of a group multiply theirs by the same block.
 */
#ifndef TRIFLAME_BACKENDS_CUDA_BATCH_BLOCKS_CUH
#define TRIFLAME_BACKENDS_CUDA_BATCH_BLOCKS_CUH

#include "backends/cuda/batch/members.cuh"

/* The order of a block, and the smaller one for a triangle that fits in it. */
constexpr unsigned BLOCK = 8;
constexpr unsigned SMALL_BLOCK = 4;

/* The extra column puts the next block in other banks. */
template <typename T, unsigned W> struct alignas(16) Block {
    T columns[W + 1][W];

    __device__ T &operator()(unsigned i, unsigned j)
    {
        return columns[j][i];
    }

    /* In a diagonal block it holds the reciprocals of the pivots, or zeros if one has none. */
    __device__ T &reciprocal(unsigned i)
    {
        return columns[W][i];
    }
};

enum Transposition {
    PLAIN,
    CONJUGATE,
    TRANSPOSE,
    ADJOINT
};

/* An element of op(A). */
template <Transposition OP, typename T, unsigned W>
__device__ __forceinline__ T element(Block<T, W> &A, unsigned i, unsigned j)
{
    return conjugate_if(OP == CONJUGATE || OP == ADJOINT, OP < TRANSPOSE ? A(i, j) : A(j, i));
}

/* In a thread's registers. */
template <typename T, unsigned W> struct Vector {
    T at[W];

    static __device__ __forceinline__ Vector load(const T *first, unsigned stride)
    {
        Vector x;

#pragma unroll
        for (unsigned i = 0; i < W; i++)
            x.at[i] = first[i * stride];
        return x;
    }

    __device__ __forceinline__ void store(T *first, unsigned stride) const
    {
#pragma unroll
        for (unsigned i = 0; i < W; i++)
            first[i * stride] = at[i];
    }

    /* This -= op(A) y. The elements of A are taken in the order that they are stored. */
    template <Transposition OP>
    __device__ __forceinline__ void subtract(Block<T, W> &A, const Vector &y)
    {
#pragma unroll
        for (unsigned e = 0; e < W * W; e++) {
            const unsigned i = OP < TRANSPOSE ? e % W : e / W;
            const unsigned j = OP < TRANSPOSE ? e / W : e % W;

            subtract_product(at[i], element<OP>(A, i, j), y.at[j]);
        }
    }

    /* This := inv(op(L)) this, where reciprocal(k) is that of the pivot in row k. */
    template <Transposition OP, typename Reciprocal>
    __device__ __forceinline__ void substitute(Block<T, W> &L, Reciprocal reciprocal)
    {
#pragma unroll
        for (unsigned step = 0; step < W; step++) {
            const unsigned k = OP < TRANSPOSE ? step : W - 1 - step;

            at[k] = at[k] * reciprocal(k);
#pragma unroll
            for (unsigned i = 0; i < W; i++) {
                if (OP < TRANSPOSE ? i > k : i < k)
                    subtract_product(at[i], element<OP>(L, i, k), at[k]);
            }
        }
    }

    /* Rare, so it is kept short rather than fast. */
    template <Transposition OP> __device__ __noinline__ void solve_by_division(Block<T, W> &L)
    {
#pragma unroll 1
        for (unsigned step = 0; step < W; step++) {
            const unsigned k = OP < TRANSPOSE ? step : W - 1 - step;

#pragma unroll 1
            for (unsigned done = 0; done < step; done++) {
                const unsigned j = OP < TRANSPOSE ? done : W - 1 - done;

                subtract_product(at[k], element<OP>(L, k, j), at[j]);
            }
            at[k] = at[k] / element<OP>(L, k, k);
        }
    }

    /* This := inv(op(L)) this, for a diagonal block that has its reciprocals. */
    template <Transposition OP> __device__ __forceinline__ void solve(Block<T, W> &L)
    {
        if (equals_zero(L.reciprocal(0))) {
            Vector in_memory = *this;

            in_memory.template solve_by_division<OP>(L);
            *this = in_memory;
        } else {
            substitute<OP>(L, [&](unsigned k) {
                return conjugate_if(OP == CONJUGATE || OP == ADJOINT, L.reciprocal(k));
            });
        }
    }
};

/* The blocks are packed by columns. Beyond the member's order, the triangle is the identity. */
template <typename T, unsigned W> struct SharedTriangle {
    Block<T, W> *blocks;
    unsigned order;
    Groups group;

    /* In blocks. */
    static __host__ __device__ unsigned side_for(unsigned order)
    {
        return W == SMALL_BLOCK ? 1 : (order + W - 1) / W;
    }

    static __host__ __device__ unsigned elements_for(unsigned order)
    {
        return side_for(order) * (side_for(order) + 1) / 2 * (W + 1) * W;
    }

    /* Groups grow with the triangle, so that shared memory has room for enough warps. */
    static unsigned group_size_for(unsigned order)
    {
        constexpr unsigned most_bytes = 256; /* for each lane */
        unsigned size = W;

        while (size < WARP && elements_for(order) * sizeof(T) > size * most_bytes)
            size *= 2;
        return size;
    }

    __device__ SharedTriangle(Groups groups, dim_t m)
        : blocks(static_cast<Block<T, W> *>(groups.memory())), order(static_cast<unsigned>(m)),
          group(groups)
    {
    }

    __device__ unsigned side() const
    {
        return side_for(order);
    }

    __device__ Block<T, W> &operator()(unsigned I, unsigned J) const
    {
        return *static_cast<Block<T, W> *>(
            __builtin_assume_aligned(&blocks[J * (2 * side() - J - 1) / 2 + I], 16));
    }

    /*
     * Calls visit(mine, theirs, is_stored) for each element of the blocks. W lanes take a block
     * together, and lie along whichever way A is contiguous.
     */
    template <typename Visitor>
    __device__ __forceinline__ void each_beside(const Matrix<T> &A, bool unit, Visitor visit) const
    {
        const bool by_rows = runs_by_rows(A);
        const unsigned lane = group.rank() % W;
        const long step = by_rows ? A.rs : A.cs;
        T *const corner = A.data + lane * (by_rows ? A.cs : A.rs);
        const unsigned on_diagonal = by_rows ? ~0U << (lane + unit) : ~(~0U << (lane + !unit));

        for (unsigned I = group.rank() / W, J = 0;; I += group.size() / W) {
            for (; I >= side() && J < side(); I -= side() - J)
                J++;
            if (J == side())
                return;

            const unsigned rows = min(order - I * W, W);
            const unsigned inside = by_rows ? ~(~0U << rows) : lane < rows ? ~0U : 0;
            const unsigned stored = I == J ? inside & on_diagonal : inside;
            T *mine = &(*this)(I, J).columns[0][0] + lane * (by_rows ? W : 1);
            T *theirs = corner + I * W * A.rs + J * W * A.cs;

#pragma unroll
            for (unsigned k = 0; k < W; k++, mine += by_rows ? 1 : W, theirs += step)
                visit(mine, theirs, stored >> k & 1);
        }
    }

    /* The copies end with finish_copies. A group with no member gets zeros. */
    __device__ __forceinline__ void start_loading(const Matrix<T> &A, bool unit, bool is_live) const
    {
        each_beside(A, unit, [&](T *mine, const T *theirs, bool is_stored) {
            start_copy(mine, theirs, is_stored && is_live);
        });
    }

    __device__ __forceinline__ void store(const Matrix<T> &A, bool unit) const
    {
        each_beside(A, unit, [](const T *mine, T *theirs, bool is_stored) {
            const T value = *mine;

            if (is_stored)
                *theirs = value;
        });
    }

    /*
     * Puts ones on the diagonal from row `own_rows` on, and finds the reciprocals. Returns the
     * first row that has a zero there, or FLA_SUCCESS, if the group is within a warp.
     */
    __device__ __forceinline__ FLA_Error invert_pivots(unsigned own_rows) const
    {
        FLA_Error status = FLA_SUCCESS;

        for (unsigned top = 0; top < side() * W; top += group.size()) {
            const unsigned i = top + group.rank();
            Block<T, W> &L = (*this)(i / W, i / W);
            const T pivot = i < own_rows ? L(i % W, i % W) : whole_number<T>(1);
            const bool divides = ballot_among(W, !has_reciprocal(pivot));
            const unsigned zeros = ballot_among(min(group.size(), WARP), equals_zero(pivot));

            if (i < side() * W) {
                L(i % W, i % W) = pivot;
                L.reciprocal(i % W) = divides ? whole_number<T>(0) : reciprocal_of(pivot);
            }
            if (zeros && status == FLA_SUCCESS)
                status = static_cast<int>(top) + __ffs(zeros) - 1;
        }
        return status;
    }
};

/* Calls launch(element, width), whose types give the template arguments for this triangle. */
template <typename Launch> Status with_blocks_for(Tile A, Launch launch)
{
    return with_element_type(A.type, [&](auto element) {
        return A.m <= SMALL_BLOCK ? launch(element, std::integral_constant<unsigned, SMALL_BLOCK>{})
                                  : launch(element, std::integral_constant<unsigned, BLOCK>{});
    });
}

#endif
