#include "supermatrix/graph/failed_ranges.h"

#include "base/overlap.h"

bool overlaps_failed_range(const FailedRanges *failed, Tile memory)
{
    const Tile *tiles = failed->tiles.items;

    for (size_t k = 0; k < failed->tiles.count; k++) {
        if (tiles_overlap(tiles[k], memory) == OVERLAPPING)
            return true;
    }
    return false;
}

static bool may_overlap(Tile a, Tile b)
{
    return tiles_overlap(a, b) != DISJOINT;
}

static void remove_matches(FailedRanges *failed, bool (*matches)(Tile, Tile), Tile memory)
{
    Tile *tiles = failed->tiles.items;

    for (size_t k = failed->tiles.count; k-- > 0;) {
        if (matches(tiles[k], memory))
            tiles[k] = tiles[--failed->tiles.count];
    }
}

void forget_failed_ranges(FailedRanges *failed, Tile memory)
{
    remove_matches(failed, may_overlap, memory);
}

/* A block that is still spoiled is added again, and must not be there twice. */
static void remove_if_written(Block *block, void *failed)
{
    if (entry_of(block)->is_written)
        remove_matches(failed, block->is_poisoned ? tiles_are_same : may_overlap, block->host);
}

/* One that was only read may reach beyond the memory that spoiled it. */
static void add_if_poisoned(Block *block, void *context)
{
    FailedRanges *failed = context;

    if (!entry_of(block)->is_written || !block->is_poisoned)
        return;

    Tile *added = array_add(&failed->tiles, sizeof *added);

    if (added)
        *added = block->host;
    failed->has_lost_some |= !added;
}

void update_failed_ranges(FailedRanges *failed, const BlockTable *blocks)
{
    for_each_block(blocks, remove_if_written, failed);
    for_each_block(blocks, add_if_poisoned, failed);
}

void free_failed_ranges(FailedRanges *failed)
{
    free(failed->tiles.items);
    *failed = (FailedRanges){0};
}
