/*
 * An AVL tree in the order of addresses, in which each node has bounds on its subtree. The tiles of
 * one block column of an array have interleaved addresses, so bounds on addresses cannot separate
 * them. A node therefore also bounds the addresses modulo the array's pitch: in effect, the rows.
 */
#include "supermatrix/graph/aliasing.h"

#include "base/overlap.h"

typedef struct Bounds {
    uintptr_t start, end;
    size_t pitch;       /* the bytes from one column to the next, or 0 if the ranges differ in it */
    size_t top, bottom; /* modulo the pitch; the bottom exceeds it if a column wraps round */
    bool is_written;
} Bounds;

typedef struct RangeNode {
    MemoryRange range;
    Bounds own, subtree;
    size_t children[2]; /* the lower and the higher: 1 + the index, or 0 */
    size_t height;
} RangeNode;

MemoryRange range_of(FLA_Obj A, Intent intent)
{
    const Hierarchy *hierarchy = A.base->hierarchy;
    const bool whole_leaves = !is_leaf(A) || (A.m == A.base->m && A.n == A.base->n);

    if (hierarchy && whole_leaves)
        return (MemoryRange){hierarchy->storage, hierarchy, intent};
    return (MemoryRange){stored_tile(A), NULL, intent};
}

static Bounds bounds_of(const MemoryRange *range)
{
    const Tile tile =
        range->memory.rs > range->memory.cs ? tile_transposed(range->memory) : range->memory;
    const uintptr_t start = (uintptr_t)tile_address(tile);
    const size_t pitch = max_dim(tile.cs, 1) * type_size(tile.type);
    const size_t top = start % pitch;
    const size_t column = tile_span(tile_part(tile, 0, 0, tile.m, 1));

    return (Bounds){start,        start + tile_span(tile),  pitch, top,
                    top + column, range->intent == TO_WRITE};
}

static Bounds bounds_around(Bounds a, Bounds b)
{
    return (Bounds){.start = min_dim(a.start, b.start),
                    .end = max_dim(a.end, b.end),
                    .pitch = a.pitch == b.pitch ? a.pitch : 0,
                    .top = min_dim(a.top, b.top),
                    .bottom = max_dim(a.bottom, b.bottom),
                    .is_written = a.is_written || b.is_written};
}

static bool may_conflict(const Bounds *a, const Bounds *b)
{
    if (!(a->is_written || b->is_written) || a->end <= b->start || b->end <= a->start)
        return false;
    return a->pitch != b->pitch || (a->top < b->bottom && b->top < a->bottom) ||
           a->top + a->pitch < b->bottom || b->top + b->pitch < a->bottom;
}

/* A total order, by address first. Ranges are equal if they are the same blocks. */
static int compare(const MemoryRange *a, const MemoryRange *b)
{
    const Tile x = a->memory;
    const Tile y = b->memory;
    const uintptr_t keys[][2] = {{(uintptr_t)tile_address(x), (uintptr_t)tile_address(y)},
                                 {(uintptr_t)a->blocks, (uintptr_t)b->blocks},
                                 {x.m, y.m},
                                 {x.n, y.n},
                                 {x.rs, y.rs},
                                 {x.cs, y.cs},
                                 {(uintptr_t)x.type, (uintptr_t)y.type}};

    for (size_t k = 0; k < sizeof keys / sizeof keys[0]; k++) {
        if (keys[k][0] != keys[k][1])
            return keys[k][0] < keys[k][1] ? -1 : 1;
    }
    return 0;
}

static RangeNode *node_at(const RangeTree *tree, size_t place)
{
    return (RangeNode *)tree->nodes.items + (place - 1);
}

static size_t height_of_child(const RangeTree *tree, size_t place, bool side)
{
    const size_t child = node_at(tree, place)->children[side];

    return child ? node_at(tree, child)->height : 0;
}

/* Recomputes a node's height and bounds from its children. */
static size_t update(RangeTree *tree, size_t place)
{
    RangeNode *node = node_at(tree, place);

    node->height = 1 + max_dim(height_of_child(tree, place, 0), height_of_child(tree, place, 1));
    node->subtree = node->own;
    for (size_t side = 0; side < 2; side++) {
        if (node->children[side])
            node->subtree =
                bounds_around(node->subtree, node_at(tree, node->children[side])->subtree);
    }
    return place;
}

/* Raises the child on one side. Like the next two, this returns the new root of the subtree. */
static size_t rotate(RangeTree *tree, size_t place, bool side)
{
    const size_t child = node_at(tree, place)->children[side];

    node_at(tree, place)->children[side] = node_at(tree, child)->children[!side];
    node_at(tree, child)->children[!side] = update(tree, place);
    return update(tree, child);
}

/* After one side may have grown. */
static size_t rebalance(RangeTree *tree, size_t place, bool side)
{
    size_t *child = &node_at(tree, place)->children[side];

    if (height_of_child(tree, place, side) <= height_of_child(tree, place, !side) + 1)
        return update(tree, place);
    if (height_of_child(tree, *child, !side) > height_of_child(tree, *child, side))
        *child = rotate(tree, *child, !side);
    return rotate(tree, place, side);
}

/* There must be room for one more node. */
static size_t insert(RangeTree *tree, size_t place, const MemoryRange *range)
{
    if (!place) {
        place = ++tree->nodes.count;
        *node_at(tree, place) = (RangeNode){*range, .own = bounds_of(range)};
        return update(tree, place);
    }

    RangeNode *node = node_at(tree, place);
    const int order = compare(range, &node->range);
    const bool side = order > 0;

    if (order == 0)
        node->own.is_written |= range->intent == TO_WRITE;
    else
        node->children[side] = insert(tree, node->children[side], range);
    return rebalance(tree, place, side);
}

bool range_tree_add(RangeTree *tree, MemoryRange range)
{
    if (tile_is_empty(range.memory))
        return true;
    pthread_mutex_lock(&tree->lock);

    const bool has_room = array_reserve(&tree->nodes, 1, sizeof(RangeNode));

    if (has_room)
        tree->root = insert(tree, tree->root, &range);
    pthread_mutex_unlock(&tree->lock);
    return has_room;
}

void range_tree_free(RangeTree *tree)
{
    free(tree->nodes.items);
    pthread_mutex_destroy(&tree->lock);
}

typedef struct Search {
    MemoryRange range;
    Bounds bounds;
    bool in_graph;
    size_t visits;
} Search;

static bool finds_conflict(const RangeTree *tree, size_t place, Search *search)
{
    if (!place)
        return false;

    const RangeNode *node = node_at(tree, place);

    search->visits++;
    if (!may_conflict(&node->subtree, &search->bounds))
        return false;
    if (may_conflict(&node->own, &search->bounds) &&
        !(search->in_graph && compare(&node->range, &search->range) == 0) &&
        tiles_overlap(node->range.memory, search->range.memory) != DISJOINT)
        return true;
    return finds_conflict(tree, node->children[0], search) ||
           finds_conflict(tree, node->children[1], search);
}

bool range_tree_conflicts(const RangeTree *tree, MemoryRange range, bool in_graph)
{
    return finds_conflict(tree, tree->root, &(Search){range, bounds_of(&range), in_graph, 0});
}

bool range_tree_overlaps(RangeTree *tree, Tile memory)
{
    pthread_mutex_lock(&tree->lock);
    const bool overlaps = range_tree_conflicts(tree, (MemoryRange){memory, NULL, TO_WRITE}, false);
    pthread_mutex_unlock(&tree->lock);
    return overlaps;
}

size_t range_tree_cost(const RangeTree *tree, MemoryRange range)
{
    Search search = {range, bounds_of(&range), true, 0};

    finds_conflict(tree, tree->root, &search);
    return search.visits;
}
