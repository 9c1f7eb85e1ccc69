#include "backends/cpu/simd/workspace.h"

#include "base/services.h"

enum {
    STRIP_BYTES = 16 << 10 /* so much of a packed B stays in the first-level cache */
};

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
static dim_t strip_width(const GroupKernels *kernels, Tile B)
{
    const dim_t column_bytes = B.m * type_size(B.type) * (dim_t)kernels->lanes;
    long least = kernels->block;

    while (tile_runs_by_rows(B) && least * parts_of(B.type) % kernels->lanes != 0)
        least += kernels->block;
    return min_dim(B.n, max_dim(1, STRIP_BYTES / column_bytes / (dim_t)least) * (dim_t)least);
}

/* In vectors, between the rows of L and the columns of X. An odd one uses all of a cache's sets. */
static long line_step(Tile A)
{
    return parts_of(A.type) * (long)A.m | 1;
}

/* The rows of L, the roots, the pivots and the columns of X follow each other. */
static void place_matrices(BatchWorkspace *self, const Batch *batch)
{
    const Tile A = batch->A.tile;
    const long n = self->n;
    const long parts = parts_of(A.type);
    const long step = line_step(A);
    const long bytes = vector_bytes(self->kernels, A.type);
    char *memory = self->memory;

    self->L = (Strided){memory, step, parts, A.conj};
    self->roots = (Strided){memory + n * step * bytes, parts, step, false};
    self->pivots = (int *)(memory + (n + 1) * step * bytes);
    self->X = (Strided){memory + (n + 2) * step * bytes, parts, step, false};
    self->mirrored_L = backwards(self->L, n, true, bytes);
    if (!has_row_swaps(batch->operation))
        self->mirrored_L =
            strided_transposed(self->mirrored_L, batch->operation == BATCH_CHOL_SOLVE);
    self->reversed_X = backwards(self->X, n, false, bytes);
    if (batch->A.diag == FLA_UNIT_DIAG)
        self->kernels->set_diagonal(&self->L, n, NULL);
}

/* The view of L that is indexed as A is. */
static Strided packed_triangle(const BatchWorkspace *self, const Batch *batch, long bytes)
{
    const bool transposes = batch->operation == BATCH_TRINV;
    const bool is_lower = (batch->A.uplo == FLA_LOWER_TRIANGULAR) != transposes;
    const Strided T = is_lower ? self->L : backwards(self->L, self->n, true, bytes);

    return transposes ? strided_transposed(T, false) : T;
}

/* The maps follow the spare vector. */
static void make_maps(BatchWorkspace *self, const Batch *batch, Tile strip, Tile last_strip,
                      char *spare)
{
    const Triangle A = batch->A;
    const long lanes = self->kernels->lanes;
    const long bytes = vector_bytes(self->kernels, A.tile.type);
    const Packed L = {packed_triangle(self, batch, bytes), lanes, spare};
    const Packed X = {A.uplo == FLA_LOWER_TRIANGULAR ? self->X : self->reversed_X, lanes, spare};
    char *memory = spare + bytes;

    memset(spare, 0, (size_t)bytes);
    self->triangle = packing_map(A.tile, batch->a_stride, band_of_a(batch), &L, memory);
    self->next.A = prefetcher_for(A.tile, batch->a_stride, lanes);
    if (tile_is_empty(strip))
        return;
    memory += packing_map_bytes(A.tile, lanes);
    self->strip = packing_map(strip, batch->b_stride, everything, &X, memory);
    memory += packing_map_bytes(strip, lanes);
    self->last_strip = packing_map(last_strip, batch->b_stride, everything, &X, memory);
    self->next.B = prefetcher_for(strip, batch->b_stride, lanes);
}

bool open_batch_workspace(BatchWorkspace *self, const GroupKernels *kernels, const Batch *batch)
{
    const Tile A = batch->A.tile;
    const bool has_b = !writes_a(batch->operation);
    const Tile strip = has_b ? tile_part(batch->B, 0, 0, A.m, strip_width(kernels, batch->B))
                             : tile_part(A, 0, 0, A.m, 0);
    const Tile last_strip = tile_part(strip, 0, 0, A.m, has_b ? batch->B.n % strip.n : 0);
    const size_t bytes = (size_t)vector_bytes(kernels, A.type);
    const size_t matrix_bytes = (A.m + 2 + strip.n) * (size_t)line_step(A) * bytes;
    const size_t map_bytes = packing_map_bytes(A, kernels->lanes) +
                             packing_map_bytes(strip, kernels->lanes) +
                             packing_map_bytes(last_strip, kernels->lanes);

    *self = (BatchWorkspace){kernels, allocate_aligned(matrix_bytes + bytes + map_bytes),
                             .n = (long)A.m, .strip_width = (long)strip.n};
    if (!self->memory)
        return false;
    place_matrices(self, batch);
    make_maps(self, batch, strip, last_strip, (char *)self->memory + matrix_bytes);
    return true;
}

void close_batch_workspace(BatchWorkspace *self)
{
    free(self->memory);
}
