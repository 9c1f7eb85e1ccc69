/*
 * The memory that failures have left undefined in a region's earlier graphs. A graph forgets its
 * blocks when it ends, but a barrier must not change which tasks are cancelled. None of this needs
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

bool overlaps_failed_range(const FailedRanges *ranges, Tile memory);

/* Adds what a finished graph has poisoned, and removes what it has replaced. */
void update_failed_ranges(FailedRanges *ranges, const BlockTable *blocks);

/* Forgets every range that overlaps the memory, whole, so that no sound task is cancelled. */
void forget_failed_ranges(FailedRanges *ranges, Tile memory);

/* Leaves none. */
void free_failed_ranges(FailedRanges *ranges);

#endif
