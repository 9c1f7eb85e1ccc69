#include "base/leaves.h"

#include "base/cache_hooks.h"
#include "base/elements.h"
#include "base/overlap.h"

static _Thread_local Awaiter *thread_awaiter;

static void visit_from(FLA_Obj A, dim_t top, dim_t left, VisitLeaf *visit, void *context)
{
    if (is_empty(A))
        return;
    if (is_leaf(A)) {
        visit(tile_of(A), top, left, context);
        return;
    }

    const dim_t height = block_size_at(A, A.base->depth, ROWS);
    const dim_t width = block_size_at(A, A.base->depth, COLUMNS);

    for (dim_t j = 0; j < columns(A); j++) {
        for (dim_t i = 0; i < rows(A); i++)
            visit_from(block_at(A, i, j), top + i * height, left + j * width, visit, context);
    }
}

void for_each_leaf(FLA_Obj A, VisitLeaf *visit, void *context)
{
    visit_from(A, 0, 0, visit, context);
}

/* A tile laid on an object at (i, j), and what to do with each piece of it and the piece below. */
typedef struct Window {
    Tile tile;
    dim_t i, j;
    FLA_Obj object;
    VisitPair *visit;
    void *context;
} Window;

static void visit_through_window(Tile leaf, dim_t i, dim_t j, void *context)
{
    const Window *window = context;
    const dim_t top = max_dim(i, window->i);
    const dim_t left = max_dim(j, window->j);
    const dim_t bottom = min_dim(i + leaf.m, window->i + window->tile.m);
    const dim_t right = min_dim(j + leaf.n, window->j + window->tile.n);

    if (top >= bottom || left >= right)
        return;

    const Tile inner = tile_part(leaf, top - i, left - j, bottom - top, right - left);
    const Tile outer = tile_part(window->tile, top - window->i, left - window->j, inner.m, inner.n);

    window->visit(outer, inner, window->context);
}

/* Goes only to the blocks that the window touches, with the window moved to match. */
static void visit_window(Window window)
{
    const FLA_Obj A = window.object;
    const dim_t height = block_size_at(A, A.base->depth, ROWS);
    const dim_t width = block_size_at(A, A.base->depth, COLUMNS);
    const dim_t first_row = window.i / height;
    const dim_t first_column = window.j / width;

    window.i %= height;
    window.j %= width;
    if (!tile_is_empty(window.tile))
        for_each_leaf(part(A, first_row, first_column, divide_up(window.i + window.tile.m, height),
                           divide_up(window.j + window.tile.n, width)),
                      visit_through_window, &window);
}

static void lay_leaf_as_window(Tile leaf, dim_t i, dim_t j, void *context)
{
    const Window *over = context;

    visit_window((Window){leaf, i, j, over->object, over->visit, over->context});
}

void for_each_pair(FLA_Obj A, FLA_Obj B, VisitPair *visit, void *context)
{
    for_each_leaf(A, lay_leaf_as_window,
                  &(Window){.object = B, .visit = visit, .context = context});
}

static void copy_forth(Tile a, Tile b, void *context)
{
    (void)context;
    if (a.type == b.type) {
        tile_copy(everything, a, b);
        return;
    }
    for (dim_t j = 0; j < b.n; j++) {
        for (dim_t i = 0; i < b.m; i += RUN_LENGTH) {
            Scalar run[RUN_LENGTH];

            tile_get_run(a, i, j, run);
            tile_put_run(b, i, j, run);
        }
    }
}

static void copy_back(Tile a, Tile b, void *context)
{
    copy_forth(b, a, context);
}

void copy_tile_to_object(Tile from, dim_t i, dim_t j, FLA_Obj A)
{
    await_tile(from, TO_READ);
    await_object(A, TO_WRITE);
    visit_window((Window){from, i, j, A, copy_forth, NULL});
}

void copy_object_to_tile(dim_t i, dim_t j, FLA_Obj A, Tile to)
{
    await_object(A, TO_READ);
    await_tile(to, TO_WRITE);
    visit_window((Window){to, i, j, A, copy_back, NULL});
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

void set_awaiter(Awaiter *awaiter)
{
    thread_awaiter = awaiter;
}

void await_tile(Tile memory, Intent intent)
{
    if (thread_awaiter && memory.memory)
        thread_awaiter(memory, intent);

    const CacheHooks *hooks = intent == TO_WRITE && memory.memory ? current_cache_hooks() : NULL;

    if (hooks)
        hooks->outdate(memory);
}

bool may_need_waiting(void)
{
    return thread_awaiter || current_cache_hooks();
}

void await_object(FLA_Obj A, Intent intent)
{
    if (may_need_waiting() && !is_constant(A) && !has_handle(A))
        await_tile(footprint(A), intent);
}

Scalar stored_value(FLA_Obj alpha)
{
    while (!is_leaf(alpha))
        alpha = block_at(alpha, 0, 0);
    await_object(alpha, TO_READ);
    return tile_get_exactly(tile_of(alpha), 0, 0);
}
