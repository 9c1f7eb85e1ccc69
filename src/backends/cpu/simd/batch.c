#include "backends/cpu/simd/batch.h"

#include "backends/cpu/cpu.h"
#include "backends/cpu/simd/workspace.h"
#include "base/elements.h"
#include "kernels/batch_member.h"

enum {
    FEW_COLUMNS = 8,
    LONGEST_COLUMN_FOR_FEW = 768, /* of A, in bytes */
    LEAD_BYTES = 8 << 10          /* of A, by which a solve in place prefetches */
};

/* Packs A, and does all that does not involve B. Returns the lanes that fail or have an extreme
 * diagonal, which must run singly. */
static LaneSet work_on_triangles(BatchWorkspace *work, const Batch *batch, const Group *A)
{
    const GroupKernels *kernels = work->kernels;
    LaneSet leaving = 0;

    prefetch_group(&work->next.A, (uintptr_t)A->first + (uintptr_t)(kernels->lanes * A->stride));
    kernels->pack(&work->next, &work->triangle, A);
    if (batch->operation == BATCH_CHOL || batch->operation == BATCH_SPDINV)
        leaving = kernels->chol(&work->next, &work->L, work->n, &work->roots);
    else if (batch->operation == BATCH_LU)
        leaving = kernels->lu(&work->next, &work->L, work->n, work->pivots);
    else if (batch->operation != BATCH_TRMM && batch->A.diag == FLA_NONUNIT_DIAG)
        leaving = kernels->invert_diagonal(&work->L, work->n);

    if (batch->operation == BATCH_CHOL) {
        kernels->set_diagonal(&work->L, work->n, &work->roots);
    } else if (batch->operation == BATCH_TRINV) {
        kernels->trinv(&work->next, &work->L, work->n);
    } else if (batch->operation == BATCH_SPDINV) {
        kernels->trinv(&work->next, &work->mirrored_L, work->n);
        kernels->ttmm(&work->next, &work->L, work->n);
    }
    return leaving;
}

/* The roots keep the reciprocals of U's diagonal, while L has ones there. */
static void solve_with_lu(BatchWorkspace *work, long columns)
{
    const GroupKernels *kernels = work->kernels;
    const Strided diagonal = {work->L.first, work->L.down + work->L.across, 0, false};
    const Strided roots_as_diagonal = {work->roots.first, work->roots.down, 0, false};

    kernels->swap_rows(work->pivots, work->n, &work->X, columns);
    kernels->set_diagonal(&roots_as_diagonal, work->n, &diagonal);
    kernels->set_diagonal(&work->L, work->n, NULL);
    kernels->trsm(&work->next, &work->L, work->n, &work->X, columns);
    kernels->set_diagonal(&work->L, work->n, &work->roots);
    kernels->trsm(&work->next, &work->mirrored_L, work->n, &work->reversed_X, columns);
}

static void update_strip(BatchWorkspace *work, const Batch *batch, const Group *B, long columns)
{
    const GroupKernels *kernels = work->kernels;
    const PackingMap *map = columns == work->strip_width ? &work->strip : &work->last_strip;

    kernels->pack(&work->next, map, B);
    if (batch->operation == BATCH_TRMM)
        kernels->trmm(&work->next, &work->L, work->n, &work->X, columns);
    if (!is_one(batch->alpha))
        kernels->scale(&batch->alpha, work->n, &work->X, columns);
    if (batch->operation == BATCH_LU_SOLVE)
        solve_with_lu(work, columns);
    else if (batch->operation != BATCH_TRMM)
        kernels->trsm(&work->next, &work->L, work->n, &work->X, columns);
    if (batch->operation == BATCH_CHOL_SOLVE)
        kernels->trsm(&work->next, &work->mirrored_L, work->n, &work->reversed_X, columns);
    kernels->unpack(&work->next, map, B);
}

static void update_strips(BatchWorkspace *work, const Batch *batch, Group B)
{
    const dim_t width = (dim_t)work->strip_width;
    const dim_t column_bytes = batch->B.cs * type_size(batch->B.type);
    const uintptr_t next_group = (uintptr_t)B.first + (uintptr_t)(work->kernels->lanes * B.stride);

    for (dim_t j = 0; j < batch->B.n; j += width) {
        const Group strip = {B.first + j * column_bytes, B.stride, B.lanes};

        prefetch_group(&work->next.B, j + width < batch->B.n
                                          ? (uintptr_t)strip.first + width * column_bytes
                                          : next_group);
        update_strip(work, batch, &strip, (long)min_dim(width, batch->B.n - j));
    }
}

static Group group_at(const Tile *first, dim_t stride, dim_t member, LaneSet lanes)
{
    const dim_t bytes = stride * type_size(first->type);

    return (Group){(char *)tile_address(*first) + member * bytes, (long)bytes, lanes};
}

/* Between the workspace and the members from `first` on. A lane that is absent swaps nothing. */
static void move_pivots(BatchWorkspace *work, const Batch *batch, dim_t first, LaneSet present)
{
    const long lanes = work->kernels->lanes;
    int *const pivots = (int *)tile_address(batch->p) + first * batch->p_stride;

    for (long l = 0; l < lanes; l++) {
        for (long k = 0; k < work->n; k++) {
            const dim_t theirs = (dim_t)l * batch->p_stride + (dim_t)k * batch->p.rs;

            if (batch->operation == BATCH_LU_SOLVE)
                work->pivots[k * lanes + l] = has_lane(present, l) ? pivots[theirs] : 0;
            else if (has_lane(present, l))
                pivots[theirs] = work->pivots[k * lanes + l];
        }
    }
}

/* By the single kernels, which take any diagonal. */
static Status run_alone(const Batch *batch, dim_t k)
{
    const Batch member = batch_part(*batch, k, 1);

    return run_member((KernelContext){.routines = tuned_routines()}, NULL, &member, NULL);
}

static Status run_groups(BatchWorkspace *work, const Batch *batch)
{
    const dim_t lanes = (dim_t)work->kernels->lanes;
    LaneSet leaving = 0;
    Status status = status_ok;

    for (dim_t first = 0; first < batch->count && is_ok(status); first += lanes) {
        const LaneSet present = first_lanes((long)min_dim(batch->count - first, lanes));
        Group A = group_at(&batch->A.tile, batch->a_stride, first, present);

        if (first == 0 || batch->a_stride != 0)
            leaving = work_on_triangles(work, batch, &A);
        A.lanes &= ~leaving;
        if (has_row_swaps(batch->operation))
            move_pivots(work, batch, first, A.lanes);
        if (writes_a(batch->operation))
            work->kernels->unpack(&work->next, &work->triangle, &A);
        else
            update_strips(work, batch, group_at(&batch->B, batch->b_stride, first, A.lanes));
        for (LaneSet rest = leaving & present; rest != 0 && is_ok(status); rest &= rest - 1)
            status = run_alone(batch, first + (dim_t)__builtin_ctz(rest));
    }
    return status;
}

/* Substitution within a vector is slow. It pays only beside enough other work, or enough memory. */
static bool gains_in_place(Tile B)
{
    if (B.n == 1)
        return B.m * type_size(B.type) >= 256;
    return B.n % COLUMNS_AT_ONCE == 0 && B.m >= 16 && B.type == FLA_DOUBLE;
}

/* Whole vectors must lie down the columns of B, and along one side of A. A shared A is packed. */
static bool solves_in_place(const GroupKernels *kernels, const Batch *batch)
{
    const Tile A = batch->A.tile;

    return (batch->operation == BATCH_TRSM || batch->operation == BATCH_CHOL_SOLVE) &&
           kernels->solve_member && A.m <= LARGEST_MEMBER_SOLVE &&
           A.m % (dim_t)kernels->lanes == 0 && (A.rs == 1 || A.cs == 1) && batch->B.rs == 1 &&
           batch->a_stride != 0 && gains_in_place(batch->B);
}

static Status solve_in_place(const GroupKernels *kernels, const Batch *batch)
{
    const Tile A = batch->A.tile;
    const size_t size = type_size(A.type);
    const dim_t lead = divide_up(LEAD_BYTES, tile_bytes(A));
    MemberSolve solve = {{tile_address(A), (long)A.rs, (long)A.cs, false},
                         {tile_address(batch->B), 1, (long)batch->B.cs, false},
                         (long)A.m,
                         (long)batch->B.n,
                         batch->alpha.real,
                         batch->A.uplo == FLA_LOWER_TRIANGULAR,
                         batch->A.diag == FLA_UNIT_DIAG,
                         batch->operation == BATCH_CHOL_SOLVE,
                         lead * batch->a_stride * size,
                         lead * batch->b_stride * size};
    Status status = status_ok;

    for (dim_t k = 0; k < batch->count && is_ok(status); k++) {
        solve.A.first = (char *)tile_address(A) + k * batch->a_stride * size;
        solve.B.first = (char *)tile_address(batch->B) + k * batch->b_stride * size;
        if (!kernels->solve_member(&solve))
            status = run_alone(batch, k);
    }
    return status;
}

Status run_batch_with(const InstructionSet *set, const Batch *batch)
{
    const GroupKernels *kernels = set->kernels[type_index(batch->A.tile.type)];
    BatchWorkspace work;

    if (is_zero(batch->alpha)) {
        for (dim_t k = 0; k < batch->count; k++)
            tile_fill(everything, zero, batch_part(*batch, k, 1).B);
        return status_ok;
    }
    if (solves_in_place(kernels, batch))
        return solve_in_place(kernels, batch);
    if (!open_batch_workspace(&work, kernels, batch))
        return (Status){FLA_OUT_OF_MEMORY, "no memory to pack a group of members"};
    for (dim_t k = 0; writes_a(batch->operation) && k < batch->count; k++)
        batch->statuses[k] = FLA_SUCCESS;

    const Status status = run_groups(&work, batch);

    close_batch_workspace(&work);
    return status;
}

/* With few columns the work is all in moving A, which the single kernels need not do. */
static bool suits(const Batch *batch)
{
    const BatchLimits *limits = &widest_available()->limits;
    const Tile A = batch->A.tile;

    if (has_row_swaps(batch->operation) && (A.m != A.n || A.m > limits->lu_order))
        return false;
    if (writes_a(batch->operation))
        return A.m <= limits->order;
    return A.m <= limits->order_with_b && batch->B.n <= limits->columns &&
           (batch->B.n >= FEW_COLUMNS || A.m * type_size(A.type) <= LONGEST_COLUMN_FOR_FEW);
}

static Status run(Stream *stream, const Batch *batch)
{
    (void)stream;
    return run_batch_with(widest_available(), batch);
}

const BatchRoutines cpu_batch_routines = {.suits = suits, .run = run};
