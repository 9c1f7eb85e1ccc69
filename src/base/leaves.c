#include "base/leaves.h"

#include "base/drop_in.h"
#include "base/elements.h"
#include "base/overlap.h"

_Thread_local Awaiter *thread_awaiter;
const CacheHooks *_Atomic cache_hooks;

void set_thread_awaiter(Awaiter *awaiter)
{
    if (awaiter && !thread_awaiter)
        loop_obstacles += AWAITER_OBSTACLE;
    else if (thread_awaiter && !awaiter)
        loop_obstacles -= AWAITER_OBSTACLE;
    thread_awaiter = awaiter;
}

void set_cache_hooks(const CacheHooks *hooks)
{
    cache_hooks = hooks;
    mark_obstacle(RESIDENT_OBSTACLE, hooks != NULL);
}

static dim_t start_in_view(FLA_Obj A, Axis axis, dim_t k)
{
    return start_of_block(A, axis, block_offset(A, axis) + k) - scalar_offset(A, axis);
}

BlockShare first_share(FLA_Obj A, Axis axis, IndexRange range)
{
    const dim_t cut = block_offset(A, axis) == 0 ? cut_from_base(A, axis) : 0;
    const dim_t block = (range.first + cut) / block_size_at(A, A.base->depth, axis);

    return (BlockShare){block,
                        {range.first - start_in_view(A, axis, block),
                         min_dim(range.count, start_in_view(A, axis, block + 1) - range.first)}};
}

static void visit_from(FLA_Obj A, dim_t top, dim_t left, VisitLeaf *visit, void *context)
{
    if (is_empty(A))
        return;
    if (is_leaf(A)) {
        visit(tile_of(A), top, left, context);
        return;
    }
    for (dim_t j = 0; j < columns(A); j++) {
        for (dim_t i = 0; i < rows(A); i++)
            visit_from(block_at(A, i, j), top + start_in_view(A, ROWS, i),
                       left + start_in_view(A, COLUMNS, j), visit, context);
    }
}

void for_each_leaf(FLA_Obj A, VisitLeaf *visit, void *context)
{
    visit_from(A, 0, 0, visit, context);
}

/* Lays a tile on A at (i, j), and visits each piece of it with the piece of a leaf below. */
static void visit_under(Tile tile, dim_t i, dim_t j, FLA_Obj A, VisitPair *visit, void *context)
{
    if (tile_is_empty(tile))
        return;
    if (is_leaf(A)) {
        visit(tile, tile_part(tile_of(A), i, j, tile.m, tile.n), context);
        return;
    }
    for (dim_t left = 0; left < tile.n;) {
        const BlockShare across = first_share(A, COLUMNS, (IndexRange){j + left, tile.n - left});

        for (dim_t top = 0; top < tile.m;) {
            const BlockShare down = first_share(A, ROWS, (IndexRange){i + top, tile.m - top});

            visit_under(tile_part(tile, top, left, down.within.count, across.within.count),
                        down.within.first, across.within.first,
                        block_at(A, down.block, across.block), visit, context);
            top += down.within.count;
        }
        left += across.within.count;
    }
}

typedef struct Pairing {
    FLA_Obj other;
    VisitPair *visit;
    void *context;
} Pairing;

static void lay_on_other(Tile leaf, dim_t i, dim_t j, void *context)
{
    const Pairing *pairing = context;

    visit_under(leaf, i, j, pairing->other, pairing->visit, pairing->context);
}

void for_each_pair(FLA_Obj A, FLA_Obj B, VisitPair *visit, void *context)
{
    for_each_leaf(A, lay_on_other, &(Pairing){B, visit, context});
}

static void copy_forth(Tile a, Tile b, void *context)
{
    (void)context;
    tile_copy(everything, a, b);
}

static void copy_back(Tile a, Tile b, void *context)
{
    copy_forth(b, a, context);
}

void copy_tile_to_object(Tile from, dim_t i, dim_t j, FLA_Obj A)
{
    await_tile(from, TO_READ);
    await_object(A, TO_WRITE);
    visit_under(from, i, j, A, copy_forth, NULL);
}

void copy_object_to_tile(dim_t i, dim_t j, FLA_Obj A, Tile to)
{
    await_object(A, TO_READ);
    await_tile(to, TO_WRITE);
    visit_under(to, i, j, A, copy_back, NULL);
}

void copy_object(FLA_Obj A, FLA_Obj B)
{
    await_object(A, TO_READ);
    await_object(B, TO_WRITE);
    for_each_pair(A, B, copy_forth, NULL);
}

typedef struct Filling {
    Band band;
    Scalar value;
} Filling;

static void fill_leaf(Tile leaf, dim_t i, dim_t j, void *context)
{
    const Filling *filling = context;

    tile_fill(band_from(filling->band, i, j), filling->value, leaf);
}

void fill_object(Band band, Scalar value, FLA_Obj A)
{
    await_object(A, TO_WRITE);
    for_each_leaf(A, fill_leaf, &(Filling){band, value});
}

Tile footprint(FLA_Obj A)
{
    const Hierarchy *hierarchy = A.base->hierarchy;

    A.flags = 0;
    if (!hierarchy || is_leaf(A))
        return stored_tile(A);
    if (!hierarchy->over_array)
        return hierarchy->storage;
    return tile_part(hierarchy->storage, root_offset(A, ROWS), root_offset(A, COLUMNS),
                     scalar_rows(A), scalar_columns(A));
}

static bool ranges_meet(FLA_Obj A, FLA_Obj B, Axis axis)
{
    return root_offset(A, axis) < root_offset(B, axis) + scalar_extent(B, axis) &&
           root_offset(B, axis) < root_offset(A, axis) + scalar_extent(A, axis);
}

static bool fills_footprint(FLA_Obj A)
{
    return !A.base->hierarchy || is_leaf(A) || A.base->hierarchy->over_array;
}

static bool any_block_overlaps(FLA_Obj A, FLA_Obj B)
{
    for (dim_t k = 0; k < A.m * A.n; k++) {
        if (objects_overlap(block_at(A, k % A.m, k / A.m), B))
            return true;
    }
    return false;
}

bool objects_overlap(FLA_Obj A, FLA_Obj B)
{
    A.flags = B.flags = 0;
    if (is_empty(A) || is_empty(B))
        return false;
    if (A.base == B.base || (A.base->hierarchy && A.base->hierarchy == B.base->hierarchy))
        return ranges_meet(A, B, ROWS) && ranges_meet(A, B, COLUMNS);
    if (is_distributed(A) || is_distributed(B))
        return false;
    if ((has_handle(A) || has_handle(B)) && A.base->buffer != B.base->buffer)
        return false;

    const Tile a = footprint(A);
    const Tile b = footprint(B);

    if (!a.memory || !b.memory || tiles_overlap(a, b) != OVERLAPPING)
        return false;
    if (!fills_footprint(A))
        return any_block_overlaps(A, B);
    return fills_footprint(B) || any_block_overlaps(B, A);
}

void await_tile(Tile memory, Intent intent)
{
    if (thread_awaiter && memory.memory)
        thread_awaiter(memory, intent);

    const CacheHooks *hooks = intent == TO_WRITE && memory.memory ? cache_hooks : NULL;

    if (hooks)
        hooks->outdate(memory);
}

void await_object(FLA_Obj A, Intent intent)
{
    if (may_need_waiting() && !is_constant(A) && !has_handle(A))
        await_tile(footprint(A), intent);
}

void end_residency(FLA_Obj A)
{
    if (A.base->resident)
        cache_hooks->dismiss(A.base->resident);
    A.base->resident = NULL;
}

Scalar stored_value(FLA_Obj alpha)
{
    while (!is_leaf(alpha))
        alpha = block_at(alpha, 0, 0);
    await_object(alpha, TO_READ);
    return tile_get_exactly(tile_of(alpha), 0, 0);
}
