/* Whether two tiles in host memory share bytes. */
#ifndef TRIFLAME_BASE_OVERLAP_H
#define TRIFLAME_BASE_OVERLAP_H

#include "base/tile.h"

typedef enum Overlap {
    DISJOINT,
    INTERLEAVED, /* their columns or rows cross, but have gaps, so that they may still miss */
    OVERLAPPING
} Overlap;

Overlap tiles_overlap(Tile a, Tile b);

#endif
