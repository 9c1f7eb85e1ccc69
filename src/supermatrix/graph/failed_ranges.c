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

void update_failed_ranges(FailedRanges *ranges, const BlockTable *blocks)
{
    /* A block that is still poisoned is added again, and must not be there twice. */
    FOR_EACH_BLOCK (block, blocks) {
        if (block->is_written)
            remove_matches(ranges, block->is_poisoned ? tiles_are_same : may_overlap, block->host);
    }

    /* A block that was only read is left out: it may be larger than the range that poisoned it. */
    FOR_EACH_BLOCK (block, blocks) {
        if (block->is_written && block->is_poisoned)
            ranges->has_lost_some |= !ARRAY_APPEND(&ranges->tiles, block->host);
    }
}

void free_failed_ranges(FailedRanges *ranges)
{
    free(ranges->tiles.items);
    *ranges = (FailedRanges){0};
}
