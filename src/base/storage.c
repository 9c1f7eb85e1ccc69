#include "base/storage.h"

#include "base/leaks.h"
#include "base/leaves.h"
#include "base/services.h"
#include "base/task_guard.h"

static void free_blocks(Base *node)
{
    if (node->depth == 0 || !node->buffer)
        return;

    const FLA_Obj *blocks = node->buffer;

    for (dim_t k = 0; k < node->m * node->n; k++)
        free_blocks(blocks[k].base);
    free(node->buffer);
}

static Base node_at(Hierarchy *hierarchy, dim_t depth, dim_t i, dim_t j, dim_t m, dim_t n)
{
    Base node = {.datatype = hierarchy->storage.type,
                 .depth = depth,
                 .m = depth ? divide_up(m, hierarchy->block_sizes[depth - 1][ROWS]) : m,
                 .n = depth ? divide_up(n, hierarchy->block_sizes[depth - 1][COLUMNS]) : n,
                 .hierarchy = hierarchy,
                 .origin = {i, j},
                 .extent = {m, n}};

    node.rs = 1;
    node.cs = max_dim(node.m, 1);
    return node;
}

/* A node's buffer is one allocation: the views that users index, then the bases behind them. */
static bool create_blocks(Base *node)
{
    const dim_t count = node->m * node->n;

    if (node->depth == 0 || count == 0)
        return true;

    FLA_Obj *blocks = calloc(count, sizeof(FLA_Obj) + sizeof(Base));

    if (!blocks)
        return false;

    Base *bases = (Base *)(blocks + count);
    const dim_t *size = node->hierarchy->block_sizes[node->depth - 1];
    bool complete = true;

    node->buffer = blocks;
    for (dim_t k = 0; k < count; k++) {
        const dim_t i = k % node->m * size[ROWS];
        const dim_t j = k / node->m * size[COLUMNS];

        bases[k] = node_at(node->hierarchy, node->depth - 1, node->origin[ROWS] + i,
                           node->origin[COLUMNS] + j, min_dim(size[ROWS], node->extent[ROWS] - i),
                           min_dim(size[COLUMNS], node->extent[COLUMNS] - j));
        blocks[k] = view_of(&bases[k]);
        complete = complete && create_blocks(&bases[k]);
    }
    return complete;
}

/*
 * Points every leaf at its part of an array. Or, if `used` counts the numbers handed out so far, at
 * the next ones of a column. A device's memory may be a handle, so it is never added to.
 */
static void place_leaves(Base *node, Tile storage, Location where, dim_t *used)
{
    node->location = where;
    if (node->depth > 0) {
        const FLA_Obj *blocks = node->buffer;

        for (dim_t k = 0; k < node->m * node->n; k++)
            place_leaves(blocks[k].base, storage, where, used);
        return;
    }

    const Tile leaf = used ? tile_part(storage, *used, 0, 0, 0)
                           : tile_part(storage, node->origin[ROWS], node->origin[COLUMNS], 0, 0);

    node->buffer = where.backend || !leaf.memory ? leaf.memory : tile_address(leaf);
    node->offset = where.backend ? leaf.offset : 0;
    if (used) {
        *used += node->m * node->n;
    } else {
        node->rs = storage.rs;
        node->cs = storage.cs;
    }
}

static void set_storage(Base *root, Tile storage, Location where, bool over_array)
{
    if (root->hierarchy) {
        root->hierarchy->storage = storage;
        root->hierarchy->over_array = over_array;
    }
    place_leaves(root, storage, where, over_array ? NULL : &(dim_t){0});
}

static void check_sizes(Check *check, const char *name, dim_t depth, const dim_t *sizes)
{
    double numbers = 1;

    check_pointer(check, name, sizes);
    for (dim_t level = 0; level < depth && !failed(check); level++) {
        numbers *= (double)sizes[level];
        if (numbers == 0 || numbers > (double)BAND_EDGE)
            refuse(check, FLA_INVALID_BLOCKSIZE,
                   "%s[%lu] is %lu, which is not a possible block size", name, level, sizes[level]);
    }
}

static void check_blocking(Check *check, Blocking blocking)
{
    const bool square = blocking.b_m == blocking.b_n;

    if (blocking.depth > MAX_DEPTH) {
        refuse(check, FLA_INVALID_VALUE, "depth is %lu, but at most %d", blocking.depth, MAX_DEPTH);
    } else if (blocking.depth > 0) {
        check_sizes(check, square ? "b" : "b_m", blocking.depth, blocking.b_m);
        check_sizes(check, square ? "b" : "b_n", blocking.depth, blocking.b_n);
    }
}

/* The root of a hierarchy, which has no blocks yet. It is freed with free. */
static Base *create_root(Tile array, Blocking blocking)
{
    struct {
        Base root;
        Hierarchy hierarchy;
        dim_t sizes[][2];
    } *head = malloc(sizeof *head + blocking.depth * sizeof head->sizes[0]);
    dim_t height = 1;
    dim_t width = 1;

    if (!head)
        return NULL;
    for (dim_t k = 0; k < blocking.depth; k++) {
        head->sizes[k][ROWS] = height *= blocking.b_m[blocking.depth - 1 - k];
        head->sizes[k][COLUMNS] = width *= blocking.b_n[blocking.depth - 1 - k];
    }
    head->hierarchy = (Hierarchy){&head->root, array, true, head->sizes, NULL};
    head->root = node_at(&head->hierarchy, blocking.depth, 0, 0, array.m, array.n);
    return &head->root;
}

static Base *create_hierarchy(Tile array, Blocking blocking)
{
    Base *root = create_root(array, blocking);

    if (root && !create_blocks(root)) {
        free_blocks(root);
        free(root);
        return NULL;
    }
    if (root && array.memory)
        set_storage(root, array, (Location){0}, true);
    return root;
}

FLA_Obj create_distributed(Tile shape, Blocking blocking, Tile local, Distribution *distribution)
{
    Base *root = create_root(shape, blocking);

    if (!root)
        return (FLA_Obj){0};
    root->hierarchy->storage = local;
    root->hierarchy->over_array = false;
    root->hierarchy->distribution = distribution;
    count_creation(root);
    return view_of(root);
}

FLA_Obj create_over(Check *check, Tile array, Blocking blocking)
{
    check_blocking(check, blocking);
    if (failed(check))
        return (FLA_Obj){0};

    Base *base = blocking.depth ? create_hierarchy(array, blocking) : malloc(sizeof(Base));

    if (!base) {
        refuse(check, FLA_OUT_OF_MEMORY, "no memory to describe a %lu by %lu matrix", array.m,
               array.n);
        return (FLA_Obj){0};
    }

    const FLA_Obj A = blocking.depth ? view_of(base) : object_over(array, base);

    count_creation(base);
    return A;
}

void attach_blocks(FLA_Obj A, void *memory)
{
    const dim_t numbers = A.base->extent[ROWS] * A.base->extent[COLUMNS];

    set_storage(A.base, tile_packed(A.base->datatype, numbers, 1, memory), (Location){0}, false);
}

FLA_Obj create_with_memory(Check *check, Tile layout, Blocking blocking)
{
    check_blocking(check, blocking);
    if (failed(check) || tile_is_empty(layout))
        return create_over(check, layout, blocking);

    const size_t bytes = blocking.depth ? tile_bytes(layout) : tile_span(layout);
    void *memory = allocate_aligned(bytes);

    if (!memory)
        refuse(check, FLA_OUT_OF_MEMORY, "cannot allocate %zu bytes for a %lu by %lu matrix", bytes,
               layout.m, layout.n);

    const FLA_Obj A = create_over(check, layout, blocking);

    if (!A.base)
        free(memory);
    else if (is_leaf(A))
        A.base->buffer = memory;
    else
        attach_blocks(A, memory);
    return A;
}

void attach_array(FLA_Obj A, Tile array, Location where)
{
    end_residency(A);
    set_storage(A.base, array, where, true);
    A.base->was_attached_in_task = is_guarded();
}

void *destroy(FLA_Obj A)
{
    void *memory = memory_of(A);

    if (is_distributed(A))
        cluster_of(A)->release(A.base->hierarchy->distribution);
    count_destruction(A.base);
    free_blocks(A.base);
    free(A.base);
    return memory;
}
