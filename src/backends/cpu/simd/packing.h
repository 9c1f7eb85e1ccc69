/* Where each number of a member goes in a packed matrix, worked out once for a whole batch. */
#ifndef TRIFLAME_BACKENDS_CPU_SIMD_PACKING_H
#define TRIFLAME_BACKENDS_CPU_SIMD_PACKING_H

#include "backends/cpu/strided.h"

typedef unsigned LaneSet; /* a bit for each */

static inline long parts_of(FLA_Datatype type)
{
    return is_complex(type) ? 2 : 1;
}

static inline LaneSet first_lanes(long count)
{
    return (1U << count) - 1;
}

/* The lanes after this one if `side` is 1, those before it if that is -1, and all if it is 0. */
static INLINED LaneSet lanes_beside(long count, long lane, int side)
{
    return side < 0 ? first_lanes(lane) : first_lanes(count) & ~first_lanes(side * (lane + 1));
}

static INLINED bool has_lane(LaneSet lanes, long lane)
{
    return __builtin_expect(lanes >> lane & 1, 1);
}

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

typedef struct Group {
    char *first;
    long stride;   /* in bytes */
    LaneSet lanes; /* those that are moved */
} Group;

/* A packed matrix, with the size of its vectors. The reals that are not used go to `spare`. */
typedef struct Packed {
    Strided matrix;
    long lanes;
    void *spare;
} Packed;

/* The memory that a map of any band of the tile needs. It is a multiple of a pointer's size. */
size_t packing_map_bytes(Tile member, long lanes);

/* The map of a band of members that lie `stride` elements apart, built in such memory. */
PackingMap packing_map(Tile member, dim_t stride, Band band, const Packed *packed, void *memory);

#endif
