#include "mpi/packing.h"

#include "mpi/core.h"

enum {
    RUNS_AT_ONCE = 256,
    FEWEST_BYTES_FOR_THREAD = 256 << 10
};

/* A run within one column, in bytes. */
typedef struct Segment {
    size_t from, to, bytes;
} Segment;

static void add_numbers(FLA_Datatype type, const void *from, void *to, size_t bytes)
{
    if (is_single(type)) {
        for (size_t k = 0; k < bytes / sizeof(float); k++)
            ((float *)to)[k] += ((const float *)from)[k];
    } else {
        for (size_t k = 0; k < bytes / sizeof(double); k++)
            ((double *)to)[k] += ((const double *)from)[k];
    }
}

/* The next runs down a column, joined where they are adjacent in both tiles. Returns how many. */
static size_t take_segments(const Packing *packing, Intersection *down, Segment segments[])
{
    const size_t size = type_size(packing->from.type);
    size_t count = 0;

    for (Run run; count < RUNS_AT_ONCE && next_run(down, &run);) {
        const Segment next = {run.at[packing->from_numbering] * size,
                              run.at[packing->to_numbering] * size, run.count * size};
        Segment *last = count > 0 ? &segments[count - 1] : NULL;

        if (last && last->from + last->bytes == next.from && last->to + last->bytes == next.to)
            last->bytes += next.bytes;
        else
            segments[count++] = next;
    }
    return count;
}

static void copy_column(const Packing *packing, const char *from, char *to,
                        const Segment segments[], size_t count)
{
    for (const Segment *segment = segments; segment < segments + count; segment++) {
        if (packing->adds)
            add_numbers(packing->to.type, from + segment->from, to + segment->to, segment->bytes);
        else
            memcpy(to + segment->to, from + segment->from, segment->bytes);
    }
}

/* Each iteration takes an even share of the stored columns. */
static void copy_columns(const void *context, unsigned share, unsigned shares)
{
    const Packing *packing = context;
    const bool by_rows = packing->by_rows;
    const dim_t width = packing->size[by_rows ? ROWS : COLUMNS];
    const dim_t first = width * share / shares;
    const dim_t end = width * (share + 1) / shares;
    const Tile from = by_rows ? tile_transposed(packing->from) : packing->from;
    const Tile to = by_rows ? tile_transposed(packing->to) : packing->to;
    Intersection down = packing->common[by_rows ? COLUMNS : ROWS];
    Segment segments[RUNS_AT_ONCE];

    for (size_t count; (count = take_segments(packing, &down, segments)) > 0;) {
        Intersection across = packing->common[by_rows ? ROWS : COLUMNS];

        for (Run run; next_run(&across, &run);) {
            for (dim_t j = first - min_dim(first, run.at[IN_MESSAGE]);
                 j < run.count && run.at[IN_MESSAGE] + j < end; j++)
                copy_column(
                    packing,
                    tile_address(tile_part(from, 0, run.at[packing->from_numbering] + j, 0, 0)),
                    tile_address(tile_part(to, 0, run.at[packing->to_numbering] + j, 0, 0)),
                    segments, count);
        }
    }
}

FLA_Error run_packing(const void *arguments)
{
    const Packing *packing = arguments;
    const size_t bytes = packing->size[ROWS] * packing->size[COLUMNS] * type_size(packing->to.type);
    const dim_t threads = min_dim(FLASH_Queue_get_num_threads(), MAX_ITERATIONS);

    core()->parallel_for(copy_columns, packing,
                         (unsigned)min_dim(threads, 1 + bytes / FEWEST_BYTES_FOR_THREAD));
    return FLA_SUCCESS;
}
