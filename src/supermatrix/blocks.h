/* The blocks of one graph, found by their place in host memory. Only its own thread looks here. */
#ifndef TRIFLAME_SUPERMATRIX_BLOCKS_H
#define TRIFLAME_SUPERMATRIX_BLOCKS_H

#include "supermatrix/task.h"

/* All zeros is the empty table. None of these needs the lock. */
typedef struct BlockTable {
    Block **buckets;
    size_t bucket_count, block_count;
} BlockTable;

/* The block for a tile, which is added if it is new. NULL if there is no memory. */
Block *find_block(BlockTable *table, Graph *graph, Tile host);

void for_each_block(const BlockTable *table, void (*visit)(Block *block));
void free_block_table(BlockTable *table);

#endif
