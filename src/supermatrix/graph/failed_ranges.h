/*
 * The memory that failures have left undefined in a region's earlier graphs. A graph forgets its
 * blocks when it ends, and when that is must not decide which tasks are dropped. None of this needs
 * the lock.
 */
#ifndef TRIFLAME_SUPERMATRIX_GRAPH_FAILED_RANGES_H
#define TRIFLAME_SUPERMATRIX_GRAPH_FAILED_RANGES_H

#include "base/array.h"
#include "supermatrix/graph/blocks.h"

/* All zeros is none. */
typedef struct FailedRanges {
    Array tiles;
    bool has_lost_some; /* for want of memory */
} FailedRanges;

bool overlaps_failed_range(const FailedRanges *failed, Tile memory);

/* Takes in what a finished graph has spoiled, and what it has replaced. */
void update_failed_ranges(FailedRanges *failed, const BlockTable *blocks);

/* Each that the memory overlaps goes whole: to drop a sound task is worse than to run a vain one.
 */
void forget_failed_ranges(FailedRanges *failed, Tile memory);

/* Leaves none. */
void free_failed_ranges(FailedRanges *failed);

#endif
