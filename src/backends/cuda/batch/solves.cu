/*
 * Solves and products with small triangles, in one launch. A group of threads holds a member's
 * triangle and some columns of B in shared memory. Each thread works on one column, unless there
 * are so few that several can share it.
 */
#include "backends/cuda/batch/blocks.cuh"

/* Some columns of B, stored by rows. An odd pitch spreads both ways over the banks. */
template <typename T> struct SharedPanel {
    T *data;
    unsigned m, n, pitch;

    /* Calls visit(mine, theirs). The lanes lie along whichever way B is contiguous. */
    template <typename Visitor>
    __device__ __forceinline__ void each_beside(const Matrix<T> &B, Groups group,
                                                Visitor visit) const
    {
        const bool by_rows = runs_by_rows(B);
        const unsigned along = by_rows ? n : m;
        const unsigned across = by_rows ? m : n;
        const unsigned log2_lanes = min(group.log2_size, 32U - __clz(static_cast<int>(along - 1)));
        const unsigned lines = group.size() >> log2_lanes;
        const unsigned first_line = group.rank() >> log2_lanes;
        const unsigned my_step = by_rows ? lines * pitch : lines;
        const long their_step = lines * (by_rows ? B.rs : B.cs);

#pragma unroll 1
        for (unsigned k = group.rank() - (first_line << log2_lanes); k < along;
             k += 1U << log2_lanes) {
            const unsigned i = by_rows ? first_line : k;
            const unsigned j = by_rows ? k : first_line;
            T *mine = data + i * pitch + j;
            T *theirs = &B(i, j);

#pragma unroll 4
            for (unsigned line = first_line; line < across; line += lines) {
                visit(mine, theirs);
                mine += my_step;
                theirs += their_step;
            }
        }
    }
};

/* The triangle, and a thread's column x of the panel. */
template <typename T, unsigned W> struct Solver {
    using Piece = Vector<T, W>;

    SharedTriangle<T, W> L;
    T *x;
    unsigned pitch;

    __device__ __forceinline__ Piece piece(unsigned I) const
    {
        return Piece::load(x + I * W * pitch, pitch);
    }

    __device__ __forceinline__ void set_piece(unsigned I, const Piece &y) const
    {
        y.store(x + I * W * pitch, pitch);
    }

    /* The block that a sweep with op(L) meets at this step. */
    template <Transposition OP> __device__ unsigned in_order(unsigned step) const
    {
        return OP == PLAIN ? step : L.side() - 1 - step;
    }

    template <Transposition OP> __device__ Block<T, W> &block(unsigned I, unsigned J) const
    {
        return OP == PLAIN ? L(I, J) : L(J, I);
    }

    /* x := inv(op(L)) x. Each step finishes one piece, from those before it. */
    template <Transposition OP> __device__ __forceinline__ void solve() const
    {
#pragma unroll 1
        for (unsigned step = 0; step < L.side(); step++) {
            const unsigned I = in_order<OP>(step);
            Piece y = piece(I);

#pragma unroll 1
            for (unsigned done = 0; done < step; done++)
                y.template subtract<OP>(block<OP>(I, in_order<OP>(done)),
                                        piece(in_order<OP>(done)));
            y.template solve<OP>(L(I, I));
            set_piece(I, y);
        }
    }

    /*
     * The same by several lanes of a warp. All solve a piece, and then each updates some of the
     * rows that are left. The whole warp calls this.
     */
    template <Transposition OP>
    __device__ __forceinline__ void solve_together(unsigned rank, unsigned lanes) const
    {
#pragma unroll 1
        for (unsigned step = 0; step < L.side(); step++) {
            const unsigned J = in_order<OP>(step);
            const unsigned end = OP == PLAIN ? L.order : J * W;
            Piece y = piece(J);

            y.template solve<OP>(L(J, J));
            __syncwarp();
            if (rank == 0)
                set_piece(J, y);
#pragma unroll 1
            for (unsigned i = (OP == PLAIN ? (J + 1) * W : 0) + rank; i < end; i += lanes) {
                T sum = x[i * pitch];

#pragma unroll
                for (unsigned k = 0; k < W; k++)
                    subtract_product(sum, element<OP>(block<OP>(i / W, J), i % W, k), y.at[k]);
                x[i * pitch] = sum;
            }
            __syncwarp();
        }
    }

    /* x := -L x, from the last piece up. */
    __device__ __forceinline__ void multiply_and_negate() const
    {
#pragma unroll 1
        for (unsigned I = L.side(); I-- > 0;) {
            const Piece old = piece(I);
            Piece y = {};

#pragma unroll
            for (unsigned k = 0; k < W * W; k++) {
                if (k % W >= k / W)
                    subtract_product(y.at[k % W], L(I, I)(k % W, k / W), old.at[k / W]);
            }
#pragma unroll 1
            for (unsigned K = 0; K < I; K++)
                y.template subtract<PLAIN>(L(I, K), piece(K));
            set_piece(I, y);
        }
    }
};

/* How the columns of a member's B are dealt out. Each group takes one panel. */
struct Panels {
    unsigned count;
    unsigned log2_width; /* of the threads that have different columns */
    unsigned pitch;
    bool shares_columns; /* among a group's threads; otherwise some may be idle */
};

template <typename T> struct Updates {
    Members<T> A, B;
    LiveMembers live;
    Groups groups;
    Panels panels;
    BatchOperation operation;
    T alpha;
    bool scales; /* or conjugates, before the work */
    bool conj, unit;
};

/* With a conjugated A, the work is done on the conjugate of B. */
template <typename T, unsigned W>
static __global__ void __launch_bounds__(MOST_THREADS, FEWEST_RESIDENT<T>)
    update_members(const Updates<T> work)
{
    const Groups group = work.groups;
    const Panels panels = work.panels;
    const unsigned member = group.member(blockIdx.x / panels.count);
    const bool is_live = work.live.has(member);
    const unsigned width = 1U << panels.log2_width;
    const dim_t left = dim_t{blockIdx.x % panels.count} * width;
    const SharedTriangle<T, W> L(group, work.A.first.m);
    const SharedPanel<T> X = {static_cast<T *>(group.memory()) + L.elements_for(L.order), L.order,
                              static_cast<unsigned>(min(dim_t{width}, work.B.first.n - left)),
                              panels.pitch};
    const unsigned column = group.rank() % width;
    const unsigned rank = group.rank() >> panels.log2_width; /* among the column's threads */
    const unsigned lanes = group.size() >> panels.log2_width;
    const Solver<T, W> solver = {L, X.data + column, X.pitch};
    Matrix<T> B = work.B[member];

    B.data = &B(0, left);
    L.start_loading(work.A[member], work.unit, is_live);
    X.each_beside(B, group, [&](T *mine, const T *theirs) { start_copy(mine, theirs, is_live); });
#pragma unroll 1
    for (unsigned i = L.order + rank; column < X.n && i < L.side() * W; i += lanes)
        solver.x[i * X.pitch] = whole_number<T>(0);
    finish_copies();
    __syncthreads();
    L.invert_pivots(work.unit || !is_live ? 0 : L.order);
#pragma unroll 1
    for (unsigned i = rank; work.scales && column < X.n && i < L.order; i += lanes)
        solver.x[i * X.pitch] = conjugate_if(work.conj, times(work.alpha, solver.x[i * X.pitch]));
    __syncthreads();

    if (W == BLOCK && panels.shares_columns) {
        solver.template solve_together<PLAIN>(rank, lanes);
        if (work.operation == BATCH_CHOL_SOLVE)
            solver.template solve_together<ADJOINT>(rank, lanes);
    } else if (rank == 0 && column < X.n) {
        if (work.operation == BATCH_TRMM)
            solver.multiply_and_negate();
        else
            solver.template solve<PLAIN>();
        if (work.operation == BATCH_CHOL_SOLVE)
            solver.template solve<ADJOINT>();
    }

    __syncthreads();
    if (is_live)
        X.each_beside(B, group,
                      [&](const T *mine, T *theirs) { *theirs = conjugate_if(work.conj, *mine); });
}

/* A panel and the largest triangle must fit in shared memory together. */
static dim_t widest_panel(Tile B)
{
    return 512 / type_size(B.type);
}

static Panels panels_for(BatchOperation operation, Tile B, unsigned fewest_threads)
{
    const dim_t columns = min_dim(B.n, widest_panel(B));
    const unsigned width = 1U << log2_up(columns);
    const bool shares = operation != BATCH_TRMM && B.m > BLOCK && fewest_threads >= 4 * width;

    return {static_cast<unsigned>(divide_up(B.n, width)), log2_up(columns),
            (shares ? width : static_cast<unsigned>(columns)) | 1, shares};
}

Status batch_update_leaf(Stream *stream, BatchOperation operation, Scalar alpha, Triangle A, Tile B)
{
    const auto order = static_cast<unsigned>(B.m);

    if (operation == BATCH_TRMM) /* whose kernel negates the product */
        alpha = {-alpha.real, -alpha.imag};
    return with_blocks_for(B, [&](auto element, auto block) {
        using T = decltype(element);
        using Shared = SharedTriangle<T, block>;
        const unsigned fewest = Shared::group_size_for(order);
        const Panels panels = panels_for(operation, B, fewest);
        const Groups groups = groups_of<T>(max(1U << panels.log2_width, fewest),
                                           Shared::elements_for(order) +
                                               Shared::side_for(order) * block * panels.pitch);
        const Updates<T> work = {{stream, A.tile, Lower<T>(A).matrix},
                                 {stream, B, Lower<T>::beside(A, B)},
                                 LiveMembers(stream),
                                 groups,
                                 panels,
                                 operation,
                                 stored_value<T>(B, alpha),
                                 !is_one(alpha) || A.tile.conj,
                                 A.tile.conj,
                                 A.diag == FLA_UNIT_DIAG};

        return launch_groups(stream, update_members<T, block>, work, groups, panels.count);
    });
}
