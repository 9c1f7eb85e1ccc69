/* Householder QR by recursion on columns, for any back end that can factor a few of them. */
#ifndef TRIFLAME_KERNELS_RECURSIVE_QR_H
#define TRIFLAME_KERNELS_RECURSIVE_QR_H

#include "kernels/routines.h"

/* Does what the routine `qr` does, on `width` columns at most. */
typedef struct QrLeaf {
    dim_t width;
    Status (*factor)(Stream *stream, Tile A, Tile T);
} QrLeaf;

/*
 * While this runs, R's finished columns are kept aside, and A holds the vectors with their ones and
 * zeros. So a product with V is one gemm.
 */
typedef struct QrRecursion {
    const Routines *routines;
    QrLeaf leaf;
    Stream *stream;
    Tile A, T, R;
} QrRecursion;

/* The n columns that start at column j. */
static inline Status qr_of_leaf(const QrRecursion *r, dim_t j, dim_t n)
{
    const Band of_r = band_from(triangle(FLA_UPPER_TRIANGULAR, FLA_NONUNIT_DIAG), 0, j);
    const Tile top = tile_part(r->A, 0, j, j + n, n);
    Status status = r->leaf.factor(r->stream, tile_part(r->A, j, j, r->A.m - j, n),
                                   tile_part(r->T, j, j, n, n));

    if (is_ok(status))
        status = r->routines->copy(r->stream, of_r, top, tile_part(r->R, 0, j, j + n, n));
    if (is_ok(status))
        status = r->routines->fill(r->stream, of_r, zero, top);
    if (is_ok(status))
        status = r->routines->fill(r->stream, main_diagonal, one, tile_part(r->A, j, j, n, n));
    return status;
}

static inline Status qr_of_columns(const QrRecursion *r, dim_t j, dim_t n)
{
    if (n <= r->leaf.width)
        return qr_of_leaf(r, j, n);

    const Routines *routines = r->routines;
    const dim_t n1 = divide_up(n / 2, r->leaf.width) * r->leaf.width;
    const dim_t n2 = n - n1;
    const dim_t m = r->A.m - j;
    const Tile V1 = tile_part(r->A, j, j, m, n1);
    const Tile A2 = tile_part(r->A, j, j + n1, m, n2);
    const Triangle T11 = {tile_part(r->T, j, j, n1, n1), FLA_UPPER_TRIANGULAR, FLA_NONUNIT_DIAG};
    const Tile T12 = tile_part(r->T, j, j + n1, n1, n2);
    Status status = qr_of_columns(r, j, n1);

    if (is_ok(status)) /* A2 -= V1 inv(T11') V1' A2, with T12 as workspace */
        status = routines->gemm(r->stream, one, tile_adjoint(V1), A2, zero, T12);
    if (is_ok(status))
        status = routines->trsm(r->stream, FLA_LEFT, one, triangle_adjoint(T11), T12);
    if (is_ok(status))
        status = routines->gemm(r->stream, minus_one, V1, T12, one, A2);
    if (is_ok(status))
        status = qr_of_columns(r, j + n1, n2);
    if (is_ok(status)) /* T12 := V1' V2 */
        status = routines->gemm(r->stream, one, tile_adjoint(tile_part(V1, n1, 0, m - n1, n1)),
                                tile_part(A2, n1, 0, m - n1, n2), zero, T12);
    return status;
}

/* The routine `qr`. It takes workspace of T's size, before it writes anything. */
static inline Status qr_recursive(const Routines *routines, QrLeaf leaf, Stream *stream, Tile A,
                                  Tile T)
{
    if (A.n <= leaf.width)
        return leaf.factor(stream, A, T);

    QrRecursion r = {routines, leaf, stream, A, T, tile_packed(A.type, A.n, A.n, NULL)};
    Status status = routines->reserve(stream, tile_bytes(r.R), &r.R.memory);

    if (!is_ok(status))
        return status;
    status = qr_of_columns(&r, 0, A.n);
    if (is_ok(status))
        status = routines->copy(stream, triangle(FLA_UPPER_TRIANGULAR, FLA_NONUNIT_DIAG), r.R,
                                tile_part(A, 0, 0, A.n, A.n));
    return first_error(status, routines->release(stream, r.R.memory));
}

#endif
