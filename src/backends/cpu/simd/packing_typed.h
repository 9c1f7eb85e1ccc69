/* Moves between the members of a group and a packed matrix. A part of kernels_typed.h. */
#ifdef LANES

#ifdef LOAD_WINDOW
/* Rounds of perfect shuffles: first within the segments of 16 bytes, and then of whole segments. */
TARGET static INLINED void TYPED(transpose)(Vector rows[LANES])
{
    const long segment = 16 / sizeof(REAL);
    Vector old[LANES];

    FOR_UNROLLED (round, 0, __builtin_ctzl(LANES)) {
        FOR_UNROLLED (i, 0, LANES)
            old[i] = rows[i];
        FOR_UNROLLED (pair, 0, LANES / 2) {
            if (1 << round < segment) {
                const long i = pair / (segment / 2) * segment + pair % (segment / 2);

                rows[2 * pair] = ZIP_LOW(old[i], old[i + segment / 2]);
                rows[2 * pair + 1] = ZIP_HIGH(old[i], old[i + segment / 2]);
            } else {
                const long i = pair / segment * 2 * segment + pair % segment;

                rows[pair] = (Vector)EVEN_SEGMENTS(old[i], old[i + segment]);
                rows[pair + LANES / 2] = (Vector)ODD_SEGMENTS(old[i], old[i + segment]);
            }
        }
    }
}

TARGET static INLINED void TYPED(pack_windows)(Prefetchers *next, PackingMap map, Group group)
{
    for (long w = 0; w < map.count; w++) {
        const char *from = group.first + map.windows[w].offset;
        const LaneSet used = map.windows[w].used;
        Vector rows[LANES];

        prefetch_steps(next, 1);
        FOR_UNROLLED (l, 0, LANES) {
            rows[l] = has_lane(group.lanes, l)
                          ? (Vector)LOAD_WINDOW((const REAL *)(from + l * group.stride), used)
                          : (Vector){0};
        }
        TYPED(transpose)(rows);
        FOR_UNROLLED (k, 0, LANES)
            *(Vector *)map.places[w * LANES + k] = rows[k];
    }
}

TARGET static INLINED void TYPED(unpack_windows)(Prefetchers *next, PackingMap map, Group group)
{
    for (long w = 0; w < map.count; w++) {
        char *to = group.first + map.windows[w].offset;
        const LaneSet used = map.windows[w].used;
        Vector rows[LANES];

        prefetch_steps(next, 1);
        FOR_UNROLLED (k, 0, LANES)
            rows[k] = *(const Vector *)map.places[w * LANES + k];
        TYPED(transpose)(rows);
        FOR_UNROLLED (l, 0, LANES) {
            if (has_lane(group.lanes, l))
                STORE_WINDOW((REAL *)(to + l * group.stride), used, rows[l]);
        }
    }
}
#endif

/* Whether the reals of interleaved members form a vector as they lie. */
TARGET static INLINED bool TYPED(lies_in_vectors)(Group group)
{
    return group.stride == sizeof(REAL) && group.lanes == first_lanes(LANES);
}

/* It fetches the next group itself if that is interleaved, where the prefetchers are idle. */
TARGET static INLINED void TYPED(pack_reals)(Prefetchers *next, PackingMap map, Group group)
{
    for (long w = 0; w < map.count; w++) {
        const char *from = group.first + map.windows[w].offset;
        Vector reals = {0};

        if (w % LANES == 0)
            prefetch_steps(next, 1);
        prefetch_at((uintptr_t)from + (uintptr_t)(LANES * group.stride));
        prefetch_at((uintptr_t)from + (uintptr_t)((2 * LANES - 1) * group.stride));
        if (TYPED(lies_in_vectors)(group)) {
            memcpy(&reals, from, sizeof reals);
        } else {
            FOR_UNROLLED (l, 0, LANES) {
                if (has_lane(group.lanes, l))
                    reals[l] = *(const REAL *)(from + l * group.stride);
            }
        }
        *(Vector *)map.places[w] = reals;
    }
}

TARGET static INLINED void TYPED(unpack_reals)(PackingMap map, Group group)
{
    for (long w = 0; w < map.count; w++) {
        char *to = group.first + map.windows[w].offset;
        const REAL *reals = (const REAL *)map.places[w];

        if (TYPED(lies_in_vectors)(group)) {
            memcpy(to, reals, sizeof(Vector));
        } else {
            FOR_UNROLLED (l, 0, LANES) {
                if (has_lane(group.lanes, l))
                    *(REAL *)(to + l * group.stride) = reals[l];
            }
        }
    }
}

/* Here and below, a full group has code of its own, which tests no lane. */
TARGET static void TYPED(pack)(Prefetchers *next, const PackingMap *map, const Group *group)
{
    if (map->width == 1)
        TYPED(pack_reals)(next, *map, *group);
#ifdef LOAD_WINDOW
    else if (group->lanes == first_lanes(LANES))
        TYPED(pack_windows)(next, *map, (Group){group->first, group->stride, first_lanes(LANES)});
    else
        TYPED(pack_windows)(next, *map, *group);
#endif
}

TARGET static void TYPED(unpack)(Prefetchers *next, const PackingMap *map, const Group *group)
{
    prefetch_steps(next, 1);
    if (map->width == 1)
        TYPED(unpack_reals)(*map, *group);
#ifdef LOAD_WINDOW
    else if (group->lanes == first_lanes(LANES))
        TYPED(unpack_windows)(next, *map, (Group){group->first, group->stride, first_lanes(LANES)});
    else
        TYPED(unpack_windows)(next, *map, *group);
#endif
}

#endif
