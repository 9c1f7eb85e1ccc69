#include "supermatrix/graph/views.h"

#include "base/leaves.h"
#include "base/overlap.h"
#include "supermatrix/cache/cache.h"

static bool is_hierarchical(FLA_Obj A)
{
    return A.base && !is_leaf(A);
}

/* The view, or the leaf if that is all that the view holds. */
static FLA_Obj innermost(FLA_Obj A)
{
    while (is_hierarchical(A) && A.m == 1 && A.n == 1)
        A = block_at(A, 0, 0);
    return A;
}

static Tile packed_shape(FLA_Obj A)
{
    return tile_packed(A.base->datatype, scalar_rows(A), scalar_columns(A), NULL);
}

size_t packed_bytes_of(const FLA_Obj views[], unsigned count)
{
    size_t bytes = 0;

    for (const FLA_Obj *A = views; A < views + count; A++)
        bytes += is_hierarchical(innermost(*A)) ? tile_bytes(packed_shape(*A)) : 0;
    return bytes;
}

static bool runs_in_cache(const KernelContext *context)
{
    return context->task && context->task->device;
}

static bool needs_packing(const KernelContext *context, FLA_Obj A)
{
    return is_hierarchical(innermost(A)) && !context->kernel->walks_leaves &&
           (runs_in_cache(context) || !A.base->hierarchy->over_array);
}

/*
 * The leaf's numbers in the memory where the kernel runs. Leaves are visited in the order of the
 * task's accesses, so the search begins where the last one ended.
 */
static Tile locate(const KernelContext *context, Tile leaf, unsigned *last_access)
{
    const Task *task = context->task;
    const unsigned conjugation = leaf.conj ? VIEW_CONJUGATED : 0;

    if (!runs_in_cache(context))
        return leaf;
    for (;; *last_access = (*last_access + 1) % task->access_count) {
        const Access *access = &task->accesses[*last_access];

        if (tiles_are_same(access->block->host, leaf))
            return tile_with_flags(access->copy->tile, conjugation);
        if (tiles_are_same(access->block->host, tile_transposed(leaf)))
            return tile_with_flags(access->copy->tile, conjugation | VIEW_TRANSPOSED);
    }
}

typedef enum Direction {
    PACK,
    UNPACK
} Direction;

typedef struct LeafCopies {
    const KernelContext *context;
    Direction direction;
    Tile packed;
    Status status;
    unsigned last_access;
} LeafCopies;

static void copy_leaf(Tile leaf, dim_t i, dim_t j, void *state)
{
    LeafCopies *copies = state;
    const KernelContext *context = copies->context;
    const Tile alone = locate(context, leaf, &copies->last_access);
    const Tile packed = tile_part(copies->packed, i, j, leaf.m, leaf.n);
    const bool packs = copies->direction == PACK;

    if (is_ok(copies->status))
        copies->status = context->routines->copy(context->stream, everything,
                                                 packs ? alone : packed, packs ? packed : alone);
}

static Status copy_leaves(const KernelContext *context, Direction direction, FLA_Obj A, Tile packed)
{
    LeafCopies copies = {context, direction, packed, status_ok, 0};

    for_each_leaf(is_reversed(A) ? reversed(A) : A, copy_leaf, &copies); /* as a tile never is */
    return copies.status;
}

/* After a failure the tile holds no workspace. */
static Status flatten(const KernelContext *context, FLA_Obj A, FLASH_Access access, Tile *tile)
{
    const Routines *routines = context->routines;

    if (!needs_packing(context, A)) {
        *tile = locate(context, tile_with_flags(footprint(innermost(A)), A.flags), &(unsigned){0});
        return status_ok;
    }
    *tile = packed_shape(A);

    Status status = routines->reserve(context->stream, tile_bytes(*tile), &tile->memory);

    if (!is_ok(status) || access == WRITE)
        return status;
    status = copy_leaves(context, PACK, A, *tile);
    return is_ok(status) ? status
                         : first_error(status, routines->release(context->stream, tile->memory));
}

/* The kernel must not free a matrix that it has a copy of. */
static bool is_under_views(void *context, Tile memory)
{
    const FlatViews *flat = context;

    for (const FLA_Obj *A = flat->views; A < flat->views + flat->flattened; A++) {
        if (is_hierarchical(*A) && tiles_overlap(footprint(*A), memory) != DISJOINT)
            return true;
    }
    return false;
}

Status flatten_views(FlatViews *flat, const KernelContext *context, const FLA_Obj views[],
                     Tile tiles[])
{
    flat->views = views;
    if (!views)
        return status_ok;
    *flat =
        (FlatViews){context, views, tiles, .guard = {.is_in_use = is_under_views, .context = flat}};
    task_guard_begin(&flat->guard);
    for (unsigned k = 0; k < context->kernel->operands; k++, flat->flattened++) {
        const Status status =
            is_hierarchical(views[k])
                ? flatten(context, views[k], context->kernel->access[k], &tiles[k])
                : status_ok;

        if (!is_ok(status))
            return status;
    }
    flat->is_complete = true;
    return status_ok;
}

/* A copy is unpacked even if the kernel fails, so that the result is the same as over an array. */
Status restore_views(const FlatViews *flat, Status status)
{
    if (!flat->views)
        return status;

    const KernelContext *context = flat->context;
    Status own = status_ok;

    task_guard_end(&flat->guard);
    for (unsigned k = 0; k < flat->flattened; k++) {
        if (!needs_packing(context, flat->views[k]))
            continue;
        if (flat->is_complete && context->kernel->access[k] != READ)
            own = first_error(own, copy_leaves(context, UNPACK, flat->views[k], flat->tiles[k]));
        own = first_error(own, context->routines->release(context->stream, flat->tiles[k].memory));
    }

    /* An error comes before a failed pivot. */
    return status.code < FLA_SUCCESS ? status : first_error(own, status);
}
