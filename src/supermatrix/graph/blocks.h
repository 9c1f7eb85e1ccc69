/* The blocks of one graph or shelf, found by their place in host memory. */
#ifndef TRIFLAME_SUPERMATRIX_GRAPH_BLOCKS_H
#define TRIFLAME_SUPERMATRIX_GRAPH_BLOCKS_H

#include "base/object.h"
#include "supermatrix/graph/task.h"

/* All zeros is the empty table. A graph's is for its own thread, and needs no lock. */
typedef struct BlockTable {
    Block **buckets;
    size_t bucket_count, block_count;
} BlockTable;

/* A block, and what decides where its copies are made and whether they are kept. */
typedef struct BlockEntry {
    Block block;
    struct ResidentCopies *resident; /* that they go to when the graph ends, or are on */
    const Device *home;              /* if one has been chosen */
    bool may_travel;                 /* a task that may run on a device has used it */
    bool is_written;                 /* by any task so far, finished or not */
} BlockEntry;

static inline BlockEntry *entry_of(Block *block)
{
    return OWNER(block, BlockEntry, block);
}

/* The first gives NULL if the tile has no block, and the second if there is no memory. */
Block *look_up_block(const BlockTable *table, Tile host);
Block *add_block(BlockTable *table, Graph *graph, Tile host);

/* Frees it too. A visit may remove the block that it is given. */
void remove_block(BlockTable *table, Block *block);
void for_each_block(const BlockTable *table, void (*visit)(Block *block, void *context),
                    void *context);

/* Leaves it empty. */
void free_block_table(BlockTable *table);

/* Where a leaf lies in its matrix, counted in blocks. */
unsigned block_index(FLA_Obj leaf, Axis axis);

#endif
