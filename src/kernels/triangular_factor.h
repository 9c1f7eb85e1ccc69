/* The triangles in a panel's columns of T. See reflectors.h for their layout, and for `shift`. */
#ifndef TRIFLAME_KERNELS_TRIANGULAR_FACTOR_H
#define TRIFLAME_KERNELS_TRIANGULAR_FACTOR_H

#include "kernels/layout.h"

/* The columns of a panel's T from j on, as far as they are in one triangle and within `most`. */
static inline Tile triangle_from(Tile T, dim_t shift, dim_t j, dim_t most)
{
    const dim_t row = (shift + j) % T.m;
    const dim_t n = min_dim(min_dim(T.m - row, T.n - j), most);

    return tile_part(T, row, j, n, n);
}

/* The same for those before column `end`. */
static inline Tile triangle_before(Tile T, dim_t shift, dim_t end, dim_t most)
{
    const dim_t n = min_dim(min_dim((shift + end - 1) % T.m + 1, end), most);

    return triangle_from(T, shift, end - n, n);
}

/* T := those parts of a panel's whole triangle that it has room for. */
void store_triangles(Packing *packing, Tile whole, dim_t shift, Tile T);

/* tau := the diagonals of the triangles. */
void copy_tau(Packing *packing, Tile T, dim_t shift, Tile tau);

#endif
