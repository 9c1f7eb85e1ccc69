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

/* The first gives NULL if the tile has no block, and the second if there is no memory. */
Block *look_up_block(const BlockTable *table, Tile host);
Block *add_block(BlockTable *table, Graph *graph, Tile host);

/* Removing a block frees it. A visitor may remove the block that it is given. */
void remove_block(BlockTable *table, Block *block);
void for_each_block(const BlockTable *table, void (*visit)(Block *block, void *context),
                    void *context);

/* Leaves it empty. */
void free_block_table(BlockTable *table);

#endif
