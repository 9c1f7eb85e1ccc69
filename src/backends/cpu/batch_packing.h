/* Where each number of a member goes in a packed matrix, worked out once for a whole batch. */
#ifndef TRIFLAME_BACKENDS_CPU_BATCH_PACKING_H
#define TRIFLAME_BACKENDS_CPU_BATCH_PACKING_H

#include "backends/cpu/strided.h"

enum {
    MOST_LANES = 16
};

typedef unsigned LaneSet; /* a bit for each */

/* Consecutive reals of a member. The same window of every lane is moved by one transposition. */
typedef struct Window {
    long offset;  /* in bytes, from the member's first element */
    LaneSet used; /* the others are neither read nor written */
} Window;

typedef struct PackingMap {
    long count;
    long width; /* of a window: the number of lanes, or 1 if the member's numbers lie far apart */
    Window *windows;
    char **places; /* the vector for each real of each window */
} PackingMap;

/* In a group that is not full, the last member stands in for the missing ones. */
typedef struct Group {
    char *first;
    long offsets[MOST_LANES]; /* in bytes */
    bool is_interleaved;      /* so that the lanes' reals form a vector as they lie */
    long ahead;               /* in bytes, to the members that are packed next */
} Group;

/* A packed matrix, with the size of its vectors. The reals that are not used go to `spare`. */
typedef struct Packed {
    Strided matrix;
    long lanes;
    void *spare;
} Packed;

/* The memory that a map of any band of the tile needs. It is a multiple of a pointer's size. */
size_t packing_map_bytes(Tile member, long lanes);

PackingMap packing_map(Tile member, Band band, const Packed *packed, void *memory);

#endif
