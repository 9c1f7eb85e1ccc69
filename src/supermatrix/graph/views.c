#include "supermatrix/graph/views.h"

#include "backends/cpu/cpu.h"
#include "base/elements.h"
#include "base/leaves.h"
#include "base/overlap.h"
#include "base/services.h"
#include "base/task_guard.h"

static bool is_hierarchical(FLA_Obj A)
{
    return A.base && !is_leaf(A);
}

static bool needs_packing(FLA_Obj A)
{
    return is_hierarchical(A) && !A.base->hierarchy->over_array;
}

static void pack_leaf(Tile leaf, dim_t i, dim_t j, void *packed)
{
    tile_copy(everything, leaf, tile_part(*(const Tile *)packed, i, j, leaf.m, leaf.n));
}

static void unpack_leaf(Tile leaf, dim_t i, dim_t j, void *packed)
{
    tile_copy(everything, tile_part(*(const Tile *)packed, i, j, leaf.m, leaf.n), leaf);
}

/* The tile has no memory if a copy cannot be allocated. */
static Tile flatten(FLA_Obj A, FLASH_Access access)
{
    if (!needs_packing(A))
        return tile_with_flags(footprint(A), A.flags);

    Tile packed = tile_packed(A.base->datatype, scalar_rows(A), scalar_columns(A), NULL);

    packed.memory = allocate_aligned(tile_bytes(packed));
    if (packed.memory && access != WRITE)
        for_each_leaf(A, pack_leaf, &packed);
    return packed;
}

/* The kernel must not free a matrix that it has a copy of. */
static bool is_under_views(void *context, Tile memory)
{
    const Operands *views = context;

    for (const FLA_Obj *A = views->objects; A < views->objects + views->count; A++) {
        if (is_hierarchical(*A) && tiles_overlap(footprint(*A), memory) != DISJOINT)
            return true;
    }
    return false;
}

/* A copy is unpacked even if the kernel fails, so that the result is the same as over an array. */
Status run_on_views(KernelContext context, const void *arguments, const FLA_Obj views[],
                    Tile tiles[], dim_t first_row)
{
    Operands operands = {context.kernel->operands, views, context.kernel->access};
    TaskGuard guard = {.is_in_use = is_under_views, .context = &operands};
    Status status = {FLA_OUT_OF_MEMORY, "no memory for a packed copy of a view"};
    bool has_all = true;

    for (unsigned k = 0; k < operands.count; k++) {
        if (is_hierarchical(views[k]))
            tiles[k] = flatten(views[k], operands.access[k]);
        has_all &= tiles[k].memory != NULL;
    }
    if (has_all) {
        task_guard_begin(&guard);
        status = run_on_cpu(context, arguments, tiles, first_row);
        task_guard_end(&guard);
    }
    for (unsigned k = 0; k < operands.count; k++) {
        if (!needs_packing(views[k]))
            continue;
        if (has_all && operands.access[k] != READ)
            for_each_leaf(views[k], unpack_leaf, &tiles[k]);
        free(tiles[k].memory);
    }
    return status;
}
