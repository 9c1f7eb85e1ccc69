/* Whether two sets of equally spaced tiles share a byte. */
#ifndef TRIFLAME_BATCH_OVERLAP_H
#define TRIFLAME_BATCH_OVERLAP_H

#include "base/overlap.h"

/* None is empty. */
typedef struct Tiles {
    Tile first;
    dim_t count, stride;
} Tiles;

/* One column from their first element to their last. */
static inline Tile hull_of(Tiles tiles)
{
    Tile hull = tile_packed(tiles.first.type,
                            tile_span(tiles.first) / type_size(tiles.first.type) +
                                (tiles.count - 1) * tiles.stride,
                            1, tiles.first.memory);

    hull.offset = tiles.first.offset;
    return hull;
}

/*
 * The answer is exact, and takes a few steps in the usual layouts. It is INTERLEAVED only if the
 * strides are so unrelated that a long search has not settled the question.
 */
Overlap tile_sets_overlap(Tiles a, Tiles b);

/* The same for the members of one set. */
Overlap members_overlap(Tiles tiles);

#endif
