#include "backends/cpu/batch.h"

#include "backends/cpu/cpu.h"
#include "base/elements.h"
#include "base/services.h"

enum {
    STRIP_BYTES = 16 << 10 /* so much of a packed B stays in the first-level cache */
};

const InstructionSet *const instruction_sets[] = {
#ifdef __x86_64__
    &avx512_instructions, &avx2_instructions,
#endif
    &baseline_instructions, NULL};

/* What the groups of one batch share. B is packed in strips of columns. */
typedef struct Workspace {
    const GroupKernels *kernels;
    void *memory;
    long n, strip_width;
    Strided L, roots, X;
    Strided mirrored_L, reversed_X; /* J L^T J and J X, where J reverses the rows */
    PackingMap triangle, strip, last_strip;
} Workspace;

/* One member that has left its group: it fails, or has an extreme diagonal. */
static Status run_singly(const Batch *member)
{
    const Triangle A = member->A;
    const Arguments arguments = {member->alpha, .uplo = A.uplo, .diag = A.diag};
    const Arguments adjoint = {one, .uplo = other_uplo(A.uplo), .diag = A.diag};
    const Tile tiles[] = {A.tile, member->B};
    int pivot = FLA_SUCCESS;
    const KernelContext context = {.routines = tuned_routines(), .pivot = &pivot};
    Status status = status_ok;

    if (!writes_a(member->operation)) {
        status = trsm_kernel.run(&context, &arguments, tiles);
        if (is_ok(status) && member->operation == BATCH_CHOL_SOLVE)
            status = trsm_kernel.run(&context, &adjoint, (Tile[]){tile_adjoint(A.tile), member->B});
        return status;
    }
    if (member->operation != BATCH_TRINV)
        status = chol_kernel.run(&context, &arguments, tiles);
    if (is_ok(status) && pivot == FLA_SUCCESS && member->operation != BATCH_CHOL)
        status = trinv_kernel.run(&context, &arguments, tiles);
    if (is_ok(status) && pivot == FLA_SUCCESS && member->operation == BATCH_SPDINV)
        status = ttmm_kernel.run(&context, &arguments, tiles);
    *member->statuses = pivot;
    return status;
}

static long vector_bytes(const GroupKernels *kernels, FLA_Datatype type)
{
    return kernels->lanes * (long)type_size(real_type(type));
}

/* The same packed matrix, from its last row upwards, and if asked from its last column too. */
static Strided backwards(Strided A, long n, bool goes_left, long bytes)
{
    const long last = (n - 1) * (A.down + (goes_left ? A.across : 0));

    return (Strided){(char *)A.first + last * bytes, -A.down, goes_left ? -A.across : A.across,
                     A.conj};
}

/* Whole blocks, and whole windows if B lies by rows. */
static long strip_width(const GroupKernels *kernels, Tile B)
{
    const long column_bytes = (long)(B.m * type_size(B.type)) * kernels->lanes;
    long least = kernels->block;

    while (tile_runs_by_rows(B) && least * (is_complex(B.type) ? 2 : 1) % kernels->lanes != 0)
        least += kernels->block;
    return (long)min_dim(B.n,
                         max_dim(1, (dim_t)(STRIP_BYTES / column_bytes / least)) * (dim_t)least);
}

/*
 * The kernels know only lower triangles. An upper one is packed in reverse, and B with it. Trinv
 * solves X A = I as A^T X^T = I, so it packs the transpose.
 */
static Strided as_member(const Workspace *work, const Batch *batch, long bytes)
{
    const bool transposes = batch->operation == BATCH_TRINV;
    const bool is_lower = (batch->A.uplo == FLA_LOWER_TRIANGULAR) != transposes;
    const Strided T = is_lower ? work->L : backwards(work->L, work->n, true, bytes);

    return transposes ? strided_transposed(T, false) : T;
}

static bool open_workspace(Workspace *work, const GroupKernels *kernels, const Batch *batch)
{
    const Tile A = batch->A.tile;
    const long n = (long)A.m;
    const long parts = is_complex(A.type) ? 2 : 1;
    const long bytes = vector_bytes(kernels, A.type);
    const long step = parts * n | 1; /* an odd one spreads the rows over the cache's sets */
    const long width = writes_a(batch->operation) ? 0 : strip_width(kernels, batch->B);
    const Tile strip = tile_part(width > 0 ? batch->B : A, 0, 0, A.m, (dim_t)width);
    const Tile last_strip = tile_part(strip, 0, 0, A.m, width > 0 ? batch->B.n % strip.n : 0);
    const size_t number_bytes = (size_t)(((n + width + 1) * step + 1) * bytes);
    const size_t triangle_bytes = packing_map_bytes(A, kernels->lanes);
    const size_t strip_bytes = packing_map_bytes(strip, kernels->lanes);
    char *memory = allocate_aligned(number_bytes + triangle_bytes + strip_bytes +
                                    packing_map_bytes(last_strip, kernels->lanes));

    if (!memory)
        return false;
    *work = (Workspace){kernels, memory, n, width, .L = {memory, step, parts, A.conj}};
    work->roots = (Strided){memory + n * step * bytes, parts, step, false};
    work->X = (Strided){memory + (n + 1) * step * bytes, parts, step, false};
    work->mirrored_L = strided_transposed(backwards(work->L, n, true, bytes),
                                          batch->operation == BATCH_CHOL_SOLVE);
    work->reversed_X = backwards(work->X, n, false, bytes);

    char *maps = memory + number_bytes;
    Packed packed = {as_member(work, batch, bytes), kernels->lanes, maps - bytes};

    memset(packed.spare, 0, (size_t)bytes);
    work->triangle = packing_map(A, triangle(batch->A.uplo, batch->A.diag), &packed, maps);
    packed.matrix = batch->A.uplo == FLA_LOWER_TRIANGULAR ? work->X : work->reversed_X;
    work->strip = packing_map(strip, everything, &packed, maps + triangle_bytes);
    work->last_strip =
        packing_map(last_strip, everything, &packed, maps + triangle_bytes + strip_bytes);
    if (batch->A.diag == FLA_UNIT_DIAG)
        kernels->set_diagonal(&work->L, n, NULL);
    return true;
}

static Group group_of(Tile first, dim_t stride, long members, long lanes)
{
    const long step = (long)(stride * type_size(first.type));
    Group group = {.first = tile_address(first), .ahead = lanes * step};

    for (long l = 0; l < lanes; l++)
        group.offsets[l] = (l < members ? l : members - 1) * step;
    group.is_interleaved = stride == 1 && members == lanes && !is_complex(first.type);
    return group;
}

/* Packs A, and does all that does not involve B. Returns the lanes that must run singly. */
static LaneSet work_on_triangles(const Workspace *work, const Batch *batch, const Group *A)
{
    const GroupKernels *kernels = work->kernels;
    LaneSet leaving = 0;

    kernels->pack(&work->triangle, A);
    if (batch->operation == BATCH_CHOL || batch->operation == BATCH_SPDINV)
        leaving = kernels->chol(&work->L, work->n, &work->roots);
    else if (batch->operation != BATCH_TRMM && batch->A.diag == FLA_NONUNIT_DIAG)
        leaving = kernels->invert_diagonal(&work->L, work->n);

    if (batch->operation == BATCH_CHOL) {
        kernels->set_diagonal(&work->L, work->n, &work->roots);
    } else if (batch->operation == BATCH_TRINV) {
        kernels->trinv(&work->L, work->n);
    } else if (batch->operation == BATCH_SPDINV) {
        kernels->trinv(&work->mirrored_L, work->n);
        kernels->ttmm(&work->L, work->n);
    }
    return leaving;
}

static void update_strips(const Workspace *work, const Batch *batch, Group *B, LaneSet lanes)
{
    const GroupKernels *kernels = work->kernels;
    char *const first = B->first;

    for (dim_t j = 0; j < batch->B.n; j += (dim_t)work->strip_width) {
        const long columns = (long)min_dim((dim_t)work->strip_width, batch->B.n - j);
        const PackingMap *map = columns == work->strip_width ? &work->strip : &work->last_strip;

        B->first = first + j * batch->B.cs * type_size(batch->B.type);
        kernels->pack(map, B);
        if (batch->operation == BATCH_TRMM)
            kernels->trmm(&work->L, work->n, &work->X, columns);
        if (!is_one(batch->alpha))
            kernels->scale(&batch->alpha, work->n, &work->X, columns);
        if (batch->operation != BATCH_TRMM)
            kernels->trsm(&work->L, work->n, &work->X, columns);
        if (batch->operation == BATCH_CHOL_SOLVE)
            kernels->trsm(&work->mirrored_L, work->n, &work->reversed_X, columns);
        kernels->unpack(map, B, lanes);
    }
    B->first = first;
}

/* The batch is a whole number of groups, or less than one. */
static Status run_groups(const Workspace *work, const Batch *batch)
{
    const long lanes = work->kernels->lanes;
    const long members = (long)min_dim(batch->count, (dim_t)lanes);
    const LaneSet all = (1U << members) - 1;
    const bool is_output = writes_a(batch->operation);
    Group A = group_of(batch->A.tile, batch->a_stride, members, lanes);
    Group B = is_output ? A : group_of(batch->B, batch->b_stride, members, lanes);
    LaneSet leaving = 0;
    Status status = status_ok;

    for (dim_t first = 0; first < batch->count && is_ok(status); first += (dim_t)lanes) {
        if (first == 0 || batch->a_stride != 0)
            leaving = work_on_triangles(work, batch, &A) & all;
        if (is_output)
            work->kernels->unpack(&work->triangle, &A, all & ~leaving);
        else
            update_strips(work, batch, &B, all & ~leaving);
        for (LaneSet rest = leaving; rest != 0 && is_ok(status); rest &= rest - 1) {
            const Batch member = batch_part(*batch, first + (dim_t)__builtin_ctz(rest), 1);

            status = run_singly(&member);
        }
        A.first += A.ahead;
        B.first += B.ahead;
    }
    return status;
}

Status run_batch_with(const InstructionSet *set, const Batch *batch)
{
    const GroupKernels *kernels = set->kernels[type_index(batch->A.tile.type)];
    const dim_t rest = batch->count % (dim_t)kernels->lanes;
    const Batch parts[] = {batch_part(*batch, 0, batch->count - rest),
                           batch_part(*batch, batch->count - rest, rest)};
    Workspace work;
    Status status = status_ok;

    if (is_zero(batch->alpha)) {
        for (dim_t k = 0; k < batch->count; k++)
            tile_fill(everything, zero, batch_part(*batch, k, 1).B);
        return status_ok;
    }
    if (!open_workspace(&work, kernels, batch))
        return (Status){FLA_OUT_OF_MEMORY, "no memory to pack a group of members"};
    for (dim_t k = 0; writes_a(batch->operation) && k < batch->count; k++)
        batch->statuses[k] = FLA_SUCCESS;
    for (int k = 0; k < 2 && is_ok(status); k++) {
        if (parts[k].count > 0)
            status = run_groups(&work, &parts[k]);
    }
    free(work.memory);
    return status;
}

static const InstructionSet *widest_available(void)
{
    const InstructionSet *const *set = instruction_sets;

    while (set[1] && !(*set)->is_available())
        set++;
    return *set;
}

static bool suits(const Batch *batch)
{
    return batch->A.tile.m <= (widest_available() == &baseline_instructions ? 8 : 64);
}

static Status run(Stream *stream, const Batch *batch)
{
    (void)stream;
    return run_batch_with(widest_available(), batch);
}

const BatchRoutines cpu_batch_routines = {.suits = suits, .run = run};
