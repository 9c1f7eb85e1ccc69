/* The blocks of one graph or resident object, indexed by their host address. */
#ifndef TRIFLAME_SUPERMATRIX_GRAPH_BLOCKS_H
#define TRIFLAME_SUPERMATRIX_GRAPH_BLOCKS_H

#include "base/object.h"
#include "supermatrix/graph/task.h"

/* All zeros is the empty table. A graph's is for its own thread, and needs no lock. */
typedef struct BlockTable {
    Block **buckets;
    size_t bucket_count, block_count;
} BlockTable;

static inline Block **bucket_at(const BlockTable *table, uintptr_t address)
{
    /* Addresses of blocks share their low bits; the multiplier spreads the rest. */
    const uint64_t hash = address * UINT64_C(0x9e3779b97f4a7c15);

    return &table->buckets[hash >> 32 & (table->bucket_count - 1)];
}

static inline Block **bucket_for(const BlockTable *table, Tile host)
{
    return bucket_at(table, (uintptr_t)tile_address(host));
}

/* NULL if the tile has no block. Every operand of every task is looked up, so this is inline. */
static inline Block *look_up_block(const BlockTable *table, Tile host)
{
    Block *block = table->block_count > 0 ? *bucket_for(table, host) : NULL;

    while (block && !tiles_are_same(block->host, host))
        block = block->next_in_bucket;
    return block;
}

/* NULL if there is no memory. */
Block *add_block(BlockTable *table, Graph *graph, Tile host);

void remove_block(BlockTable *table, Block *block); /* and frees it */

/* Sets `above` and `below`, in the block and in those of its neighbours that are for devices. */
void link_neighbours(const BlockTable *table, Block *block);

/* The first block comes after NULL, and NULL after the last. */
Block *block_after(const BlockTable *table, const Block *block);

/* The body may remove the block that it is given. */
#define FOR_EACH_BLOCK(block, table)                                                               \
    for (Block *block = block_after(table, NULL), *following = NULL;                               \
         (block) && (following = block_after(table, block), true); (block) = following)

/* Leaves it empty. */
void free_block_table(BlockTable *table);

/* The matrices that a graph has met. All zeros is none. */
typedef struct Matrices {
    void *by_address; /* a tree of tsearch */
    unsigned count;
} Matrices;

/* Gives a block its (matrix, row, column). Returns false if there is no memory. */
bool name_block(Matrices *matrices, FLA_Obj leaf, BlockName *name);

void free_matrices(Matrices *matrices);

#endif
