#include "supermatrix/graph/failed_ranges.h"

#include "base/overlap.h"

bool overlaps_failed_range(const FailedRanges *ranges, Tile memory)
{
    const Tile *tiles = ranges->tiles.items;

    for (size_t k = 0; k < ranges->tiles.count; k++) {
        if (tiles_overlap(tiles[k], memory) == OVERLAPPING)
            return true;
    }
    return false;
}

static bool may_overlap(Tile a, Tile b)
{
    return tiles_overlap(a, b) != DISJOINT;
}

static void remove_matches(FailedRanges *ranges, bool (*matches)(Tile, Tile), Tile memory)
{
    Tile *tiles = ranges->tiles.items;

    for (size_t k = ranges->tiles.count; k-- > 0;) {
        if (matches(tiles[k], memory))
            tiles[k] = tiles[--ranges->tiles.count];
    }
}

void forget_failed_ranges(FailedRanges *ranges, Tile memory)
{
    remove_matches(ranges, may_overlap, memory);
}

/* A block that is still poisoned is added again, and must not be there twice. */
static void remove_if_written(Block *block, void *ranges)
{
    if (block->is_written)
        remove_matches(ranges, block->is_poisoned ? tiles_are_same : may_overlap, block->host);
}

/* A block that was only read is left out: it may be larger than the range that poisoned it. */
static void add_if_poisoned(Block *block, void *context)
{
    FailedRanges *ranges = context;

    if (!block->is_written || !block->is_poisoned)
        return;

    Tile *added = array_add(&ranges->tiles, sizeof *added);

    if (added)
        *added = block->host;
    ranges->has_lost_some |= !added;
}

void update_failed_ranges(FailedRanges *ranges, const BlockTable *blocks)
{
    for_each_block(blocks, remove_if_written, ranges);
    for_each_block(blocks, add_if_poisoned, ranges);
}

void free_failed_ranges(FailedRanges *ranges)
{
    free(ranges->tiles.items);
    *ranges = (FailedRanges){0};
}
