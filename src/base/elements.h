/* Reading and writing the elements of tiles in host memory. */
#ifndef TRIFLAME_BASE_ELEMENTS_H
#define TRIFLAME_BASE_ELEMENTS_H

#include "base/hints.h"
#include "base/tile.h"

/* One element. These honour the tile's conj flag, and are too slow for inner loops. */
Scalar tile_get(Tile tile, dim_t i, dim_t j);
void tile_put(Tile tile, dim_t i, dim_t j, Scalar value);

/* Even in a floating-point mode that widens a subnormal float to zero. */
Scalar tile_get_exactly(Tile tile, dim_t i, dim_t j);
PURE Scalar exact_value(FLA_Datatype type, const void *number);

typedef struct RowRange {
    dim_t first, end;
} RowRange;

/* The band's share of column j, between rows first and end. */
static inline RowRange rows_in_band(Band band, dim_t j, dim_t first, dim_t end)
{
    const long top = band.lowest + (long)j;
    const long bottom = band.highest + (long)j + 1;
    const RowRange range = {max_dim(first, top < 0 ? 0 : (dim_t)top),
                            min_dim(end, bottom < 0 ? 0 : (dim_t)bottom)};

    return range;
}

/* For loops that need no datatype: the run of column j that starts at row i. */
enum {
    RUN_LENGTH = 256
};

static inline dim_t run_length(Tile tile, dim_t i)
{
    return min_dim(RUN_LENGTH, tile.m - i);
}

void tile_get_run(Tile tile, dim_t i, dim_t j, Scalar values[RUN_LENGTH]);
void tile_put_run(Tile tile, dim_t i, dim_t j, const Scalar values[RUN_LENGTH]);

/* to := from, within the band. The tiles have one shape, and may differ in datatype. */
void tile_copy(Band band, Tile from, Tile to);

/* tile := value, within the band. */
void tile_fill(Band band, Scalar value, Tile tile);

/* tile := alpha tile, within the band. With alpha = 0 the tile is not read. */
void tile_scale(Band band, Scalar alpha, Tile tile);

/* B := B / divisor, where only the result can overflow or underflow. */
void tile_divide(Tile B, Scalar divisor);

/* The row of the first zero on the diagonal, or FLA_SUCCESS. */
FLA_Error tile_first_zero_pivot(Tile tile);

/* Whether the diagonal has a zero or a subnormal number, whose reciprocal may be infinite. */
bool tile_has_tiny_pivot(Tile tile);

#endif
