/* Recursion on a triangle, for any back end that builds a routine from its others. */
#ifndef TRIFLAME_KERNELS_HALVES_H
#define TRIFLAME_KERNELS_HALVES_H

#include "kernels/routines.h"

enum {
    /* The first half is a multiple of this, which suits the register blocks of gemm. */
    HALF_MULTIPLE = 16
};

/* A triangle as two, and the rectangle between them. */
typedef struct Halves {
    Triangle first, second;
    Tile between;
} Halves;

static inline Halves halves_of(Triangle A)
{
    const dim_t n1 = divide_up(A.tile.m / 2, HALF_MULTIPLE) * HALF_MULTIPLE;
    const dim_t n2 = A.tile.m - n1;

    return (Halves){{tile_part(A.tile, 0, 0, n1, n1), A.uplo, A.diag},
                    {tile_part(A.tile, n1, n1, n2, n2), A.uplo, A.diag},
                    A.uplo == FLA_LOWER_TRIANGULAR ? tile_part(A.tile, n1, 0, n2, n1)
                                                   : tile_part(A.tile, 0, n1, n1, n2)};
}

/* Factors a triangle of order `order` at most. Only the first failure may set *pivot. */
typedef struct CholLeaf {
    dim_t order;
    Status (*factor)(Stream *stream, Triangle A, dim_t first_row, int *pivot);
} CholLeaf;

/* It goes on after a failed pivot, since a device reports that only later. */
static inline Status chol_by_halves(const Routines *routines, CholLeaf leaf, Stream *stream,
                                    Triangle A, dim_t first_row, int *pivot)
{
    if (A.tile.m <= leaf.order)
        return leaf.factor(stream, A, first_row, pivot);

    const Halves a = halves_of(A);
    const bool lower = A.uplo == FLA_LOWER_TRIANGULAR;
    Status status = chol_by_halves(routines, leaf, stream, a.first, first_row, pivot);

    if (is_ok(status))
        status = routines->trsm(stream, lower ? FLA_RIGHT : FLA_LEFT, one,
                                triangle_adjoint(a.first), a.between);
    if (is_ok(status))
        status = routines->herk(stream, HERMITIAN, minus_one,
                                lower ? a.between : tile_adjoint(a.between), one, a.second);
    if (is_ok(status))
        status =
            chol_by_halves(routines, leaf, stream, a.second, first_row + a.first.tile.m, pivot);
    return status;
}

#endif
