#include "backends/cpu/batch_packing.h"

#include "base/elements.h"

static long parts_of(Tile member)
{
    return is_complex(member.type) ? 2 : 1;
}

static Tile by_columns(Tile member)
{
    return tile_runs_by_rows(member) ? tile_transposed(member) : member;
}

/* Narrow vectors are filled as fast one lane at a time. */
static long window_width(Tile member, long lanes)
{
    const bool is_narrow = (size_t)lanes * type_size(real_type(member.type)) < VECTOR_BYTES;

    return !is_narrow && by_columns(member).rs == 1 ? lanes : 1;
}

static size_t most_windows(Tile member, long width)
{
    const Tile columns = by_columns(member);

    return columns.n * divide_up(columns.m * (dim_t)parts_of(member), (dim_t)width);
}

size_t packing_map_bytes(Tile member, long lanes)
{
    const long width = window_width(member, lanes);

    return most_windows(member, width) * (sizeof(Window) + (size_t)width * sizeof(char *));
}

/* A window may reach over several columns, so that a tiny member needs few. */
static void add_real(PackingMap *map, long offset, long size, char *place, char *spare)
{
    long lane = map->count > 0 ? (offset - map->windows[map->count - 1].offset) / size : -1;

    if (lane < 0 || lane >= map->width || map->windows[map->count - 1].used >> lane != 0) {
        for (long k = 0; k < map->width; k++)
            map->places[map->count * map->width + k] = spare;
        map->windows[map->count++] = (Window){offset, 0};
        lane = 0;
    }
    map->windows[map->count - 1].used |= 1U << lane;
    map->places[(map->count - 1) * map->width + lane] = place;
}

PackingMap packing_map(Tile member, Band band, const Packed *packed, void *memory)
{
    const bool flips = tile_runs_by_rows(member);
    const Tile from = by_columns(member);
    const Strided to = flips ? strided_transposed(packed->matrix, false) : packed->matrix;
    const long parts = parts_of(member);
    const long size = (long)type_size(real_type(member.type));
    PackingMap map = {0, window_width(member, packed->lanes), memory, NULL};

    map.places = (char **)(map.windows + most_windows(member, map.width));
    for (dim_t j = 0; j < from.n; j++) {
        const RowRange rows = rows_in_band(flips ? band_transposed(band) : band, j, 0, from.m);

        for (dim_t i = rows.first; i < rows.end; i++) {
            const long real = (long)(i * from.rs + j * from.cs) * parts;
            const long vector = (long)i * to.down + (long)j * to.across;

            for (long p = 0; p < parts; p++)
                add_real(&map, (real + p) * size, size,
                         (char *)to.first + (vector + p) * packed->lanes * size, packed->spare);
        }
    }
    return map;
}
