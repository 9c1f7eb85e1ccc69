/* Moves between the members of a group and a packed matrix. A part of batch_typed.h. */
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

TARGET static void TYPED(pack_windows)(PackingMap map, const Group *group)
{
    for (long w = 0; w < map.count; w++) {
        const char *first = group->first + map.windows[w].offset;
        const LaneSet used = map.windows[w].used;
        Vector rows[LANES];

        FOR_UNROLLED (l, 0, LANES) {
            rows[l] = LOAD_WINDOW((const REAL *)(first + group->offsets[l]), used);
            __builtin_prefetch(first + group->offsets[l] + group->ahead, 0, 2);
        }
        TYPED(transpose)(rows);
        FOR_UNROLLED (k, 0, LANES)
            *(Vector *)map.places[w * LANES + k] = rows[k];
    }
}

TARGET static void TYPED(unpack_windows)(PackingMap map, const Group *group, LaneSet lanes)
{
    for (long w = 0; w < map.count; w++) {
        char *first = group->first + map.windows[w].offset;
        const LaneSet used = map.windows[w].used;
        Vector rows[LANES];

        FOR_UNROLLED (k, 0, LANES)
            rows[k] = *(const Vector *)map.places[w * LANES + k];
        TYPED(transpose)(rows);
        FOR_UNROLLED (l, 0, LANES) {
            if (__builtin_expect(lanes >> l & 1, 1))
                STORE_WINDOW((REAL *)(first + group->offsets[l]), used, rows[l]);
        }
    }
}
#endif

TARGET static void TYPED(pack)(const PackingMap *map, const Group *group)
{
#ifdef LOAD_WINDOW
    if (map->width == LANES) {
        TYPED(pack_windows)(*map, group);
        return;
    }
#endif
    for (long w = 0; w < map->count; w++) {
        const char *first = group->first + map->windows[w].offset;
        Vector reals = {0};

        __builtin_prefetch(first + group->ahead, 0, 2);
        if (group->is_interleaved) {
            memcpy(&reals, first, sizeof reals);
        } else {
            FOR_UNROLLED (l, 0, LANES)
                reals[l] = *(const REAL *)(first + group->offsets[l]);
        }
        *(Vector *)map->places[w] = reals;
    }
}

TARGET static void TYPED(unpack)(const PackingMap *map, const Group *group, LaneSet lanes)
{
#ifdef LOAD_WINDOW
    if (map->width == LANES) {
        TYPED(unpack_windows)(*map, group, lanes);
        return;
    }
#endif
    for (long w = 0; w < map->count; w++) {
        char *first = group->first + map->windows[w].offset;
        const REAL *reals = (const REAL *)map->places[w];

        if (group->is_interleaved && lanes == (1U << LANES) - 1) {
            memcpy(first, reals, sizeof(Vector));
            continue;
        }
        FOR_UNROLLED (l, 0, LANES) {
            if (__builtin_expect(lanes >> l & 1, 1))
                *(REAL *)(first + group->offsets[l]) = reals[l];
        }
    }
}

#endif
