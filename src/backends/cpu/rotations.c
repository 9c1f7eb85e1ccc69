/* The kernels of kernels/rotations.h that only the host has. */
#include "kernels/rotations.h"

#include "backends/cpu/strided.h"
#include "base/columns.h"
#include "base/elements.h"
#include "base/rounding.h"
#include "kernels/layout.h"

enum {
    STRIP_BYTES = 16 << 10, /* of Z, which stay in the first cache while L streams past */
    SHORTEST_STRIP = 64,    /* in rows */
    GROUP_WIDTH = 4,        /* columns of L that one pass takes */
    GROUP_VECTORS = 2,      /* and of Z */
    GROUP_ROWS = 4,         /* the same for a pass along rows */
    FEWEST_VECTORS_TO_PACK = 3
};

/* Columns of L in the order of their turns, and all of Z. */
typedef struct Panel {
    Strided L, Z;
    long rows, columns, vectors;
    const Rotation *table; /* of the first column, with each vector */
    long table_step;       /* to the next column's */
} Panel;

#define TYPED_LOOPS "backends/cpu/rotations_typed.h"
#include "base/each_type.h"

/* The table starts at L's left column. A column-major L must be one column, or one group. */
static void rotate_panel(const Rotation table[], bool is_backward, Tile L, Tile Z)
{
    static void (*const loops[][FLOATING_TYPES])(const Panel *) = {
        {rotate_by_rows_s, rotate_by_rows_d, rotate_by_rows_c, rotate_by_rows_z},
        {rotate_by_columns_s, rotate_by_columns_d, rotate_by_columns_c, rotate_by_columns_z}};
    const Panel panel = {strided_view(&L, false, is_backward),
                         strided_view(&Z, false, false),
                         (long)L.m,
                         (long)L.n,
                         (long)Z.n,
                         &table[is_backward ? (L.n - 1) * Z.n : 0],
                         is_backward ? -(long)Z.n : (long)Z.n};

    loops[is_column_major(L)][type_index(Z.type)](&panel);
}

/*
 * The rotation that takes (t, v) to (r, 0). This sets *t to r, which keeps t's sign. A plain square
 * root would be biased where r is near 1, as in every downdate, and the errors would add up.
 */
static Rotation rotation_for(Scalar *t, Scalar v)
{
    if (is_zero(v))
        return (Rotation){1, zero};

    const double size = modulus(*t);
    const Scalar sign = size > 0 ? (Scalar){t->real / size, t->imag / size} : one;
    const double scale = size < DBL_MIN ? unit_scale(FLA_DOUBLE, size + modulus(v)) : 1;
    const Scalar b = scalar_times(scale, v);
    const double r = hypot(scale * size, modulus(b));

    *t = scalar_times(r / scale, sign);
    return (Rotation){scale * size / r,
                      {(b.real * sign.real + b.imag * sign.imag) / r,
                       (b.imag * sign.real - b.real * sign.imag) / r}};
}

/* T and V are column-major. */
static void make_table(bool is_downdate, Tile T, Tile V, Rotation table[])
{
    for (dim_t i = 0; i < T.m; i++) {
        const dim_t below = T.m - i - 1;
        Scalar t = tile_get(T, i, i);

        for (dim_t step = 0; step < V.n; step++) {
            const dim_t j = is_downdate ? V.n - 1 - step : step;
            const Rotation rotation = rotation_for(&t, tile_get(V, i, j));

            rotate_panel(&rotation, false, tile_part(T, i + 1, i, below, 1),
                         tile_part(V, i + 1, j, below, 1));
            if (is_downdate) /* the same rotation, with its two columns exchanged */
                table[j * T.m + i] = (Rotation){rotation.c, {-rotation.s.real, rotation.s.imag}};
            else
                table[i * V.n + j] = rotation;
        }
        tile_put(T, i, i, t);
    }
}

/* Both are column-major. Columns that the band cuts go one by one. */
static void rotate_strip(const Rotation table[], bool is_downdate, Band band, Tile Z, Tile L)
{
    for (dim_t done = 0; done < L.n;) {
        const dim_t last = is_downdate ? L.n - 1 - done : done + GROUP_WIDTH - 1;
        const bool is_group =
            done + GROUP_WIDTH <= L.n && rows_in_band(band, last, 0, L.m).first == 0;
        const dim_t width = is_group ? GROUP_WIDTH : 1;
        const dim_t j = is_downdate ? L.n - done - width : done;
        const dim_t top = rows_in_band(band, j, 0, L.m).first;

        if (top < L.m)
            rotate_panel(&table[j * Z.n], is_downdate, tile_part(L, top, j, L.m - top, width),
                         tile_part(Z, top, 0, L.m - top, Z.n));
        done += width;
    }
}

/* For many vectors, an L that is not column-major is packed, in strips that stay in the cache. */
static Status apply_table(const KernelContext *context, const Rotation table[], bool is_downdate,
                          Band band, Tile Z, Tile L)
{
    const dim_t fitting = is_column_major(L) ? STRIP_BYTES / (Z.n * type_size(Z.type)) : 0;
    const dim_t height = max_dim(fitting / SHORTEST_STRIP, 1) * SHORTEST_STRIP;
    Status status = status_ok;

    if (!is_column_major(L) && Z.n < FEWEST_VECTORS_TO_PACK && band.lowest < -(long)L.n) {
        rotate_panel(table, is_downdate, L, Z);
        return status;
    }
    for (dim_t top = 0; top < L.m && is_ok(status); top += height) {
        const dim_t m = min_dim(height, L.m - top);
        const Band within = band_from(band, top, 0);
        Packing packing = packing_begin(context);
        const Tile strip = matrix_output(&packing, within, tile_part(L, top, 0, m, L.n));

        if (is_ok(packing.status))
            rotate_strip(table, is_downdate, within, tile_part(Z, top, 0, m, Z.n), strip);
        status = packing_end(&packing);
    }
    return status;
}

/* Q := the rotated identity, for an L of so many columns. */
static Status multiply_out(const KernelContext *context, const Rotation table[], bool is_downdate,
                           dim_t width, Tile Q)
{
    tile_fill(everything, zero, Q);
    tile_fill(main_diagonal, one, Q);
    return apply_table(context, table, is_downdate, everything, tile_columns(Q, width, Q.n - width),
                       tile_columns(Q, 0, width));
}

static Status run_make(const KernelContext *context, const void *given, const Tile tiles[])
{
    const RotationArguments *arguments = given;
    const Tile V = tiles[1];
    Packing packing = packing_begin(context);
    const Tile T =
        matrix_output(&packing, triangle(FLA_LOWER_TRIANGULAR, FLA_NONUNIT_DIAG), tiles[0]);
    const Tile table = arguments->is_multiplied_out
                           ? scratch_tile(&packing, FLA_DOUBLE, ROTATION_DOUBLES * V.m, V.n)
                           : tiles[2];

    if (is_ok(packing.status))
        make_table(arguments->is_downdate, T, V, tile_address(table));
    if (is_ok(packing.status) && arguments->is_multiplied_out)
        packing.status = multiply_out(context, tile_address(table), arguments->is_downdate,
                                      arguments->is_downdate ? V.n : V.m,
                                      tile_part(tiles[2], 0, 0, V.m + V.n, V.m + V.n));
    return packing_end(&packing);
}

/* A rotation takes four multiplications in each row. */
static double making_multiplications(const Tile tiles[])
{
    return 2 * product_multiplications(tiles);
}

const Kernel make_rotations_kernel = {
    .name = "make rotations",
    OPERANDS(READ_WRITE, READ_WRITE, WRITE),
    .needs_host = true,
    .multiplications = making_multiplications,
    .run = run_make,
};

static Status run_rotate(const KernelContext *context, const void *given, const Tile tiles[])
{
    const RotationArguments *arguments = given;

    return apply_table(context, tile_address(tiles[0]), arguments->is_downdate,
                       rotated_part(arguments), tiles[1], tiles[2]);
}

static double rotating_multiplications(const Tile tiles[])
{
    return 4 * product_of(tiles[2].m, tiles[2].n, tiles[1].n);
}

const Kernel rotate_kernel = {
    .name = "rotate",
    OPERANDS(READ, READ_WRITE, READ_WRITE),
    .needs_host = true,
    .multiplications = rotating_multiplications,
    .run = run_rotate,
};
