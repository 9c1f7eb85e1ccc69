/*
 * Cholesky and the inverses of small members, in one launch. A group of lanes within a warp holds
 * a member in shared memory. Each lane works on one row, so a group takes a few block rows at once.
 */
#include "backends/cuda/batch/blocks.cuh"

template <typename T, unsigned W> struct Factorizer {
    using Row = Vector<T, W>;

    SharedTriangle<T, W> A;
    unsigned r = A.group.rank() % W;       /* my row within a block */
    unsigned down = A.group.rank() / W;    /* my block row, among those taken at once */
    unsigned at_once = A.group.size() / W; /* block rows */

    __device__ __forceinline__ Row row(unsigned I, unsigned J) const
    {
        return Row::load(&A(I, J)(r, 0), W);
    }

    __device__ __forceinline__ void set_row(unsigned I, unsigned J, const Row &x) const
    {
        x.store(&A(I, J)(r, 0), W);
    }

    /* My row of A(I, J), less the products of the columns of L before it. */
    __device__ __forceinline__ Row updated_row(unsigned I, unsigned J) const
    {
        Row x = row(I, J);

#pragma unroll 1
        for (unsigned K = 0; K < J; K++)
            x.template subtract<CONJUGATE>(A(J, K), row(I, K));
        return x;
    }

    /*
     * The first W lanes factor their rows, which are a diagonal block, and the others solve with
     * that factor. Gives the reciprocals of its diagonal, and returns the pivot in my row.
     */
    __device__ __forceinline__ RealOf<T> factor_rows(Row &x, RealOf<T> (&reciprocals)[W]) const
    {
        const unsigned leader = this_lane() - A.group.rank();
        RealOf<T> my_pivot = 0;

#pragma unroll
        for (unsigned k = 0; k < W; k++) {
            my_pivot = r == k ? real_part(x.at[k]) : my_pivot;
            reciprocals[k] = reciprocal_root(from_lane(real_part(x.at[k]), leader + k));
            x.at[k] = x.at[k] * reciprocals[k];
#pragma unroll
            for (unsigned j = k + 1; j < W; j++)
                subtract_product(x.at[j], conjugate(from_lane(x.at[k], leader + j)), x.at[k]);
        }
        return my_pivot;
    }

    /* Left-looking. Returns the first row whose pivot is not positive, or FLA_SUCCESS. */
    __device__ __forceinline__ FLA_Error chol() const
    {
        FLA_Error status = FLA_SUCCESS;

        if (down == 0 && (A.side() - 1) * W + r >= A.order)
            A(A.side() - 1, A.side() - 1)(r, r) = whole_number<T>(1);
        __syncwarp();
#pragma unroll 1
        for (unsigned J = 0; J < A.side(); J++) {
            RealOf<T> reciprocals[W];

#pragma unroll 1
            for (unsigned top = J; top < A.side(); top += at_once) {
                const unsigned I = top + down;
                Row x = I < A.side() ? updated_row(I, J) : Row{};
                RealOf<T> pivot = 1;

                if (top == J)
                    pivot = factor_rows(x, reciprocals);
                else
                    x.template substitute<CONJUGATE>(A(J, J),
                                                     [&](unsigned k) { return reciprocals[k]; });
                if (I < A.side())
                    set_row(I, J, x);
                if (I == J)
                    set_to_real(A(J, J)(r, r), sqrt(pivot));

                const unsigned failures = ballot_among(A.group.size(), I == J && !(pivot > 0));

                if (failures && status == FLA_SUCCESS)
                    status = static_cast<int>(J * W) + __ffs(failures) - 1;
                __syncwarp();
            }
        }
        return status;
    }

    /* My row of X(I, J), where X A = scale I, from the blocks of X to its right. */
    __device__ __forceinline__ Row inverse_row(unsigned I, unsigned J, RealOf<T> scale) const
    {
        Row x;

#pragma unroll
        for (unsigned j = 0; j < W; j++)
            set_to_real(x.at[j], I == J && j == r ? scale : 0);
#pragma unroll 1
        for (unsigned K = J + 1; K <= I; K++)
            x.template subtract<TRANSPOSE>(A(K, J), row(I, K));
        x.template solve<TRANSPOSE>(A(J, J));
        return x;
    }

    /*
     * Solves X A = I from the last row up, since a row needs only the part of A above it. A row
     * whose first quotient might overflow is scaled down, so that no infinity meets a zero of A.
     */
    __device__ __forceinline__ void trinv() const
    {
#pragma unroll 1
        for (int end = static_cast<int>(A.side()); end > 0; end -= static_cast<int>(at_once)) {
            const int I = end - static_cast<int>(at_once - down);
            const bool is_scaled = I >= 0 && is_tiny(A(I, I)(r, r));

#pragma unroll 1
            for (int J = end - 1; J >= 0; J--) {
                const Row x = J <= I ? inverse_row(I, J, is_scaled ? EPSILON<T> : 1) : Row{};

                __syncwarp();
                if (J <= I)
                    set_row(I, J, x);
            }
#pragma unroll 1
            for (int j = 0; is_scaled && j < (I + 1) * static_cast<int>(W); j++)
                A(I, j / W)(r, j % W) = A(I, j / W)(r, j % W) * (1 / EPSILON<T>);
        }
        __syncwarp();
    }

    /* My row of (A^H A)(I, J). */
    __device__ __forceinline__ Row product_row(unsigned I, unsigned J) const
    {
        Row x = {};

#pragma unroll 1
        for (unsigned K = I; K < A.side(); K++) {
            Row y = Row::load(&A(K, I)(0, r), 1);

#pragma unroll
            for (unsigned k = 0; k < W; k++)
                y.at[k] = -conjugate(y.at[k]);
            x.template subtract<TRANSPOSE>(A(K, J), y);
        }
        return x;
    }

    /* From the first row down. It needs zeros above the diagonal, as loading and trinv leave. */
    __device__ __forceinline__ void ttmm() const
    {
#pragma unroll 1
        for (unsigned top = 0; top < A.side(); top += at_once) {
            const unsigned I = top + down;

#pragma unroll 1
            for (unsigned J = 0; J < min(top + at_once, A.side()); J++) {
                const bool has_row = J <= I && I < A.side();
                const Row x = has_row ? product_row(I, J) : Row{};

                __syncwarp();
                if (has_row)
                    set_row(I, J, x);
                if (has_row && I == J)
                    set_to_real(A(I, I)(r, r), real_part(A(I, I)(r, r)));
            }
        }
        __syncwarp();
    }
};

template <typename T> struct Factorizations {
    Members<T> A;
    LiveMembers live;
    Groups groups;
    unsigned steps;
    bool unit, is_reversed;
    FLA_Error *statuses;
    int first_row;
};

/* In a reversed triangle, the caller's first zero is the last. */
template <typename T, unsigned W>
static __device__ FLA_Error first_zero_from_end(const SharedTriangle<T, W> &A)
{
    unsigned i = A.order - 1;

#pragma unroll 1
    while (!equals_zero(A(i / W, i / W)(i % W, i % W)))
        i--;
    return static_cast<int>(A.order - 1 - i);
}

/* A failed inverse is not written. A failed Cholesky is, for the rows before its failure. */
template <typename T, unsigned W>
static __global__ void __launch_bounds__(MOST_THREADS, FEWEST_RESIDENT<T>)
    factor_members(const Factorizations<T> work)
{
    const unsigned member = work.groups.member(blockIdx.x);
    const bool is_live = work.live.has(member);
    const Factorizer<T, W> lane = {{work.groups, work.A.first.m}};
    FLA_Error status = FLA_SUCCESS;

    lane.A.start_loading(work.A[member], work.unit, is_live);
    finish_copies();
    __syncwarp();
    if (work.steps & STEP_CHOL)
        status = lane.chol();
    if (work.steps & STEP_TRINV) {
        const FLA_Error zero_row = lane.A.invert_pivots(work.unit ? 0 : lane.A.order);

        __syncwarp();
        if (status == FLA_SUCCESS && zero_row != FLA_SUCCESS)
            status = work.is_reversed ? first_zero_from_end(lane.A) : zero_row;
        lane.trinv();
    }
    if (work.steps & STEP_TTMM)
        lane.ttmm();
    if (is_live && (status == FLA_SUCCESS || !(work.steps & STEP_TRINV)))
        lane.A.store(work.A[member], work.unit);
    if (is_live && work.groups.rank() == 0)
        work.statuses[member] = status == FLA_SUCCESS ? status : work.first_row + status;
}

Status batch_factor_leaf(Stream *stream, unsigned steps, Triangle A, dim_t first_row)
{
    const auto order = static_cast<unsigned>(A.tile.m);
    LiveMembers live(stream);

    if (steps & STEP_FIRST)
        live.statuses = nullptr;
    return with_blocks_for(A.tile, [&](auto element, auto width) {
        using T = decltype(element);
        using Shared = SharedTriangle<T, width>;
        const Groups groups =
            groups_of<T>(Shared::group_size_for(order), Shared::elements_for(order));
        const Factorizations<T> work = {{stream, A.tile, Lower<T>(A).matrix},
                                        live,
                                        groups,
                                        steps,
                                        A.diag == FLA_UNIT_DIAG,
                                        A.uplo == FLA_UPPER_TRIANGULAR,
                                        batch_of(stream)->statuses,
                                        static_cast<int>(first_row)};

        return launch_groups(stream, factor_members<T, width>, work, groups, 1);
    });
}
