#include "base/elements.h"

#define TYPED_LOOPS "base/elements_typed.h"
#include "base/each_type.h"

#define REAL        int
#define PARTS       1
#define TYPED(name) name##_i
#include "base/elements_typed.h"

typedef void UpdateRun(dim_t count, Scalar value, void *run, dim_t step);

static const struct {
    void (*load)(dim_t count, bool conj, const void *run, dim_t step, Scalar values[]);
    void (*store)(dim_t count, bool conj, const Scalar values[], void *run, dim_t step);
    UpdateRun *fill, *scale;
    void (*copy)(dim_t count, bool conj, const void *from, dim_t from_step, void *to,
                 dim_t to_step);
} loops[] = {
    {load_s, store_s, fill_s, scale_s, copy_s}, {load_d, store_d, fill_d, scale_d, copy_d},
    {load_c, store_c, fill_c, scale_c, copy_c}, {load_z, store_z, fill_z, scale_z, copy_z},
    {load_i, store_i, fill_i, scale_i, copy_i},
};

static inline void *element_at(Tile tile, dim_t i, dim_t j)
{
    return tile_address(tile_part(tile, i, j, 1, 1));
}

Scalar tile_get(Tile tile, dim_t i, dim_t j)
{
    Scalar value;

    loops[type_index(tile.type)].load(1, tile.conj, element_at(tile, i, j), 1, &value);
    return value;
}

/* Of a float that is subnormal or zero, from its bits. */
static double widened(uint32_t bits)
{
    return (bits >> 31 ? -0x1p-149 : 0x1p-149) * (bits & 0x7fffff);
}

Scalar exact_value(FLA_Datatype type, const void *number)
{
    Scalar value;
    uint32_t parts[2] = {0};

    loops[type_index(type)].load(1, false, number, 1, &value);
    if (!is_single(type) || !is_zero(value))
        return value;
    memcpy(parts, number, type_size(type));
    return (Scalar){widened(parts[0]), widened(parts[1])};
}

Scalar tile_get_exactly(Tile tile, dim_t i, dim_t j)
{
    return conjugate_if(tile.conj, exact_value(tile.type, element_at(tile, i, j)));
}

void tile_put(Tile tile, dim_t i, dim_t j, Scalar value)
{
    loops[type_index(tile.type)].store(1, tile.conj, &value, element_at(tile, i, j), 1);
}

void tile_get_run(Tile tile, dim_t i, dim_t j, Scalar values[RUN_LENGTH])
{
    loops[type_index(tile.type)].load(run_length(tile, i), tile.conj, element_at(tile, i, j),
                                      tile.rs, values);
}

void tile_put_run(Tile tile, dim_t i, dim_t j, const Scalar values[RUN_LENGTH])
{
    loops[type_index(tile.type)].store(run_length(tile, i), tile.conj, values,
                                       element_at(tile, i, j), tile.rs);
}

static void convert(Band band, Tile from, Tile to)
{
    Scalar values[RUN_LENGTH];

    for (dim_t j = 0; j < to.n; j++) {
        const RowRange rows = rows_in_band(band, j, 0, to.m);

        for (dim_t i = rows.first; i < rows.end; i += RUN_LENGTH) {
            tile_get_run(tile_part(from, 0, 0, rows.end, to.n), i, j, values);
            tile_put_run(tile_part(to, 0, 0, rows.end, to.n), i, j, values);
        }
    }
}

void tile_copy(Band band, Tile from, Tile to)
{
    if (from.type != to.type)
        convert(band, from, to);
    if (from.type != to.type || tile_is_empty(to))
        return;
    if (tile_runs_by_rows(to)) {
        band = band_transposed(band);
        from = tile_transposed(from);
        to = tile_transposed(to);
    }

    /* A transposing copy goes by strips, so that the source's cache lines serve several columns. */
    const dim_t strip = tile_runs_by_rows(from) ? 64 : to.m;

    for (dim_t top = 0; top < to.m; top += strip) {
        for (dim_t j = 0; j < to.n; j++) {
            const RowRange rows = rows_in_band(band, j, top, min_dim(top + strip, to.m));

            if (rows.first < rows.end)
                loops[type_index(to.type)].copy(rows.end - rows.first, from.conj != to.conj,
                                                element_at(from, rows.first, j), from.rs,
                                                element_at(to, rows.first, j), to.rs);
        }
    }
}

static void update_runs(UpdateRun *update, Band band, Scalar value, Tile tile)
{
    if (tile_runs_by_rows(tile)) {
        band = band_transposed(band);
        tile = tile_transposed(tile);
    }
    for (dim_t j = 0; j < tile.n && tile.m > 0; j++) {
        const RowRange rows = rows_in_band(band, j, 0, tile.m);

        if (rows.first < rows.end)
            update(rows.end - rows.first, conjugate_if(tile.conj, value),
                   element_at(tile, rows.first, j), tile.rs);
    }
}

void tile_fill(Band band, Scalar value, Tile tile)
{
    update_runs(loops[type_index(tile.type)].fill, band, value, tile);
}

void tile_scale(Band band, Scalar alpha, Tile tile)
{
    if (is_zero(alpha))
        tile_fill(band, zero, tile);
    else if (!is_one(alpha))
        update_runs(loops[type_index(tile.type)].scale, band, alpha, tile);
}

/* These comparisons trap nothing, and are right where subnormal numbers count as zero. */
static bool is_tiny(bool single, const void *parts, dim_t k)
{
    return single ? isless(fabsf(((const float *)parts)[k]), FLT_MIN)
                  : isless(fabs(((const double *)parts)[k]), DBL_MIN);
}

bool tile_has_tiny_pivot(Tile tile)
{
    const bool single = is_single(tile.type);
    const dim_t parts = is_complex(tile.type) ? 2 : 1;
    const void *first = tile.m > 0 ? tile_address(tile) : NULL;

    for (dim_t i = 0, k = 0; i < tile.m; i++, k += (tile.rs + tile.cs) * parts) {
        if (is_tiny(single, first, k) && is_tiny(single, first, k + parts - 1))
            return true;
    }
    return false;
}

FLA_Error tile_first_zero_pivot(Tile tile)
{
    if (!tile_has_tiny_pivot(tile))
        return FLA_SUCCESS;
    for (dim_t i = 0; i < tile.m; i++) {
        if (is_zero(tile_get_exactly(tile, i, i)))
            return (FLA_Error)i;
    }
    return FLA_SUCCESS;
}

static int exponent_of(Scalar x)
{
    const double size = fabs(x.real) > fabs(x.imag) || isnan(x.imag) ? x.real : x.imag;
    int exponent = 1;

    if (isfinite(size) && size != 0)
        frexp(size, &exponent); /* Unlike ilogb, this needs no libm, which the drop-in lacks. */
    return exponent - 1;
}

static Scalar times_power_of_two(Scalar x, int exponent)
{
    return (Scalar){scalbn(x.real, exponent), scalbn(x.imag, exponent)};
}

/* Both are brought near 1 first, so that only the result can overflow or underflow. */
static Scalar quotient(Scalar x, Scalar y)
{
    if (y.imag == 0)
        return (Scalar){x.real / y.real, x.imag / y.real};

    const Scalar a = times_power_of_two(x, -exponent_of(x));
    const Scalar b = times_power_of_two(y, -exponent_of(y));
    const double square = b.real * b.real + b.imag * b.imag;

    return times_power_of_two((Scalar){(a.real * b.real + a.imag * b.imag) / square,
                                       (a.imag * b.real - a.real * b.imag) / square},
                              exponent_of(x) - exponent_of(y));
}

void tile_divide(Tile B, Scalar divisor)
{
    for (dim_t j = 0; j < B.n; j++) {
        for (dim_t i = 0; i < B.m; i++)
            tile_put(B, i, j, quotient(tile_get(B, i, j), divisor));
    }
}
