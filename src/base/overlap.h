/* Whether two tiles in host memory share bytes. */
#ifndef TRIFLAME_BASE_OVERLAP_H
#define TRIFLAME_BASE_OVERLAP_H

#include <stdint.h>

#include "base/hints.h"
#include "base/tile.h"

typedef enum Overlap {
    DISJOINT,
    INTERLEAVED, /* their columns or rows cross, but have gaps, so that they may still miss */
    OVERLAPPING
} Overlap;

/* Whether one ends before the other starts. */
static inline bool spans_are_apart(Tile a, Tile b)
{
    const uintptr_t a_start = (uintptr_t)tile_address(a);
    const uintptr_t b_start = (uintptr_t)tile_address(b);

    return a_start < b_start ? a_start + tile_span(a) <= b_start
                             : b_start + tile_span(b) <= a_start;
}

PURE Overlap tiles_overlap(Tile a, Tile b);

#endif
