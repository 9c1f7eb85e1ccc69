/* Reading and writing the elements of tiles in host memory. */
#ifndef TRIFLAME_BASE_ELEMENTS_H
#define TRIFLAME_BASE_ELEMENTS_H

#include "base/tile.h"

/* One element. These honour the tile's conj flag, and are too slow for inner loops. */
Scalar tile_get(Tile tile, dim_t i, dim_t j);
void tile_put(Tile tile, dim_t i, dim_t j, Scalar value);

/* to := from, within the band. The tiles have one shape and one datatype. */
void tile_copy(Band band, Tile from, Tile to);

/* tile := value, within the band. */
void tile_fill(Band band, Scalar value, Tile tile);

/* tile := alpha tile, within the band. With alpha = 0 the tile is not read. */
void tile_scale(Band band, Scalar alpha, Tile tile);

/* The row of the first zero on the diagonal, or FLA_SUCCESS. */
FLA_Error tile_first_zero_pivot(Tile tile);

#endif
