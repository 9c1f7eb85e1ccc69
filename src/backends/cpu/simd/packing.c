#include "backends/cpu/simd/packing.h"

#include "base/elements.h"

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

/* Alignment may cost one more in each column. */
static size_t most_windows(Tile member, long width)
{
    const Tile columns = by_columns(member);

    return columns.n *
           (divide_up(columns.m * (dim_t)parts_of(member.type), (dim_t)width) + (width > 1));
}

size_t packing_map_bytes(Tile member, long lanes)
{
    const long width = window_width(member, lanes);

    return most_windows(member, width) * (sizeof(Window) + (size_t)width * sizeof(char *));
}

typedef struct Builder {
    PackingMap map;
    long real_bytes;
    uintptr_t address;
    uintptr_t alignment; /* of the windows, in bytes */
    char *spare;
} Builder;

static void open_window(Builder *self, long offset)
{
    PackingMap *map = &self->map;
    const long excess = (long)((self->address + (uintptr_t)offset) & (self->alignment - 1));

    for (long k = 0; k < map->width; k++)
        map->places[map->count * map->width + k] = self->spare;
    map->windows[map->count++] = (Window){offset - (excess & -self->real_bytes), 0};
}

/* A window may reach over several columns, so that a tiny member needs few. */
static bool last_window_takes(const Builder *self, long offset)
{
    if (self->map.count == 0)
        return false;

    const Window *last = &self->map.windows[self->map.count - 1];
    const long lane = (offset - last->offset) >> __builtin_ctzl((size_t)self->real_bytes);

    return lane >= 0 && lane < self->map.width && last->used >> lane == 0;
}

static void add_real(Builder *self, long offset, char *place)
{
    if (!last_window_takes(self, offset))
        open_window(self, offset);

    const long w = self->map.count - 1;
    const long lane =
        (offset - self->map.windows[w].offset) >> __builtin_ctzl((size_t)self->real_bytes);

    self->map.windows[w].used |= 1U << lane;
    self->map.places[w * self->map.width + lane] = place;
}

/* Aligned windows cross no cache line. That is worth one more of them, unless there are few. */
static size_t window_alignment(Tile member, dim_t stride, long width)
{
    const size_t bytes = (size_t)width * type_size(real_type(member.type));

    return stride * type_size(member.type) % bytes == 0 && tile_bytes(member) >= 8 * bytes ? bytes
                                                                                           : 1;
}

PackingMap packing_map(Tile member, dim_t stride, Band band, const Packed *packed, void *memory)
{
    const bool flips = tile_runs_by_rows(member);
    const Tile from = by_columns(member);
    const Strided to = flips ? strided_transposed(packed->matrix, false) : packed->matrix;
    const long parts = parts_of(member.type);
    const long size = (long)type_size(real_type(member.type));
    const long width = window_width(member, packed->lanes);
    Window *windows = memory;
    Builder builder = {{0, width, windows, (char **)(windows + most_windows(member, width))},
                       size,
                       (uintptr_t)tile_address(member),
                       window_alignment(member, stride, width),
                       packed->spare};

    for (dim_t j = 0; j < from.n; j++) {
        const RowRange rows = rows_in_band(flips ? band_transposed(band) : band, j, 0, from.m);

        for (dim_t i = rows.first; i < rows.end; i++) {
            const long real = (long)(i * from.rs + j * from.cs) * parts;
            const long vector = (long)i * to.down + (long)j * to.across;

            for (long p = 0; p < parts; p++)
                add_real(&builder, (real + p) * size,
                         (char *)to.first + (vector + p) * packed->lanes * size);
        }
    }
    return builder.map;
}
