/* Blocks that lie one below another in the host's array, and so can cross a link as one tile. */
#ifndef TRIFLAME_SUPERMATRIX_CACHE_BLOCK_STACK_H
#define TRIFLAME_SUPERMATRIX_CACHE_BLOCK_STACK_H

#include "supermatrix/graph/task.h"

enum {
    MOST_COALESCED = 16
};

typedef struct BlockStack {
    Block *top;
    size_t count;
    Tile host; /* of them all */
} BlockStack;

static inline BlockStack stack_of(Block *block)
{
    return (BlockStack){block, 1, block->host};
}

/*
 * The block, with neighbours that pass the test, until its columns are long enough for the device's
 * link. A block that is too small to get there stays alone.
 */
BlockStack stack_around(const Device *device, Block *block, size_t most,
                        bool (*may_join)(const Block *neighbour, const void *context),
                        const void *context);

#endif
