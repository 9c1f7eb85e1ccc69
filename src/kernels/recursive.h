/* Recursion on a triangle, for any back end that builds a routine from its others. */
#ifndef TRIFLAME_KERNELS_RECURSIVE_H
#define TRIFLAME_KERNELS_RECURSIVE_H

#include "kernels/routines.h"

/* A triangle as two, and the rectangle between them. */
typedef struct Split {
    Triangle first, second;
    Tile between;
} Split;

static inline Split split_at(Triangle A, dim_t n1)
{
    const dim_t n2 = A.tile.m - n1;
    const Split split = {{tile_part(A.tile, 0, 0, n1, n1), A.uplo, A.diag},
                         {tile_part(A.tile, n1, n1, n2, n2), A.uplo, A.diag},
                         A.uplo == FLA_LOWER_TRIANGULAR ? tile_part(A.tile, n1, 0, n2, n1)
                                                        : tile_part(A.tile, 0, n1, n1, n2)};

    return split;
}

/* About half the order of A, as a whole number of leaves. A is more than one leaf. */
static inline dim_t half_in_leaves(Triangle A, dim_t leaf_order)
{
    return divide_up(A.tile.m / 2, leaf_order) * leaf_order;
}

static inline Split split_in_half(Triangle A, dim_t leaf_order)
{
    return split_at(A, half_in_leaves(A, leaf_order));
}

/* The first half has the n1 rows where substitution starts: the last, in an upper triangle. */
static inline Split split_for_solve(Triangle A, dim_t n1)
{
    if (A.uplo == FLA_LOWER_TRIANGULAR)
        return split_at(A, n1);

    const Split a = split_at(A, A.tile.m - n1);
    const Split swapped = {a.second, a.first, a.between};

    return swapped;
}

/* Solves with a triangle of order `order` at most. */
typedef struct TrsmLeaf {
    dim_t order;
    TriangularUpdate *solve;
} TrsmLeaf;

static inline Tile slice(FLA_Side side, Tile B, dim_t first, dim_t count)
{
    return side == FLA_LEFT ? tile_part(B, first, 0, count, B.n)
                            : tile_part(B, 0, first, B.m, count);
}

/* This is as accurate as substitution, with nearly all the work in `product`: gemm or gemv. */
static inline Status trsm_recursive(GeneralUpdate *product, TrsmLeaf leaf, Stream *stream,
                                    FLA_Side side, Scalar alpha, Triangle A, Tile B)
{
    if (A.tile.m <= leaf.order)
        return leaf.solve(stream, side, alpha, A, B);

    const Split a = split_in_half(A, leaf.order);
    const Tile B1 = slice(side, B, 0, a.first.tile.m);
    const Tile B2 = slice(side, B, a.first.tile.m, a.second.tile.m);
    const bool forward = (side == FLA_LEFT) == (A.uplo == FLA_LOWER_TRIANGULAR);
    const Tile solved = forward ? B1 : B2;
    const Tile rest = forward ? B2 : B1;
    Status status =
        trsm_recursive(product, leaf, stream, side, alpha, forward ? a.first : a.second, solved);

    if (is_ok(status))
        status = product(stream, minus_one, side == FLA_LEFT ? a.between : solved,
                         side == FLA_LEFT ? solved : a.between, alpha, rest);
    if (is_ok(status))
        status =
            trsm_recursive(product, leaf, stream, side, one, forward ? a.second : a.first, rest);
    return status;
}

/* Multiplies by a triangle of order `order` at most. */
typedef struct TrmmLeaf {
    dim_t order;
    TriangularUpdate *multiply;
} TrmmLeaf;

/* The part of B that a solve would find last is replaced first, while the other is still whole. */
static inline Status trmm_recursive(GeneralUpdate *product, TrmmLeaf leaf, Stream *stream,
                                    FLA_Side side, Scalar alpha, Triangle A, Tile B)
{
    if (A.tile.m <= leaf.order)
        return leaf.multiply(stream, side, alpha, A, B);

    const Split a = split_in_half(A, leaf.order);
    const Tile B1 = slice(side, B, 0, a.first.tile.m);
    const Tile B2 = slice(side, B, a.first.tile.m, a.second.tile.m);
    const bool backward = (side == FLA_LEFT) == (A.uplo == FLA_LOWER_TRIANGULAR);
    const Tile done = backward ? B2 : B1;
    const Tile rest = backward ? B1 : B2;
    Status status =
        trmm_recursive(product, leaf, stream, side, alpha, backward ? a.second : a.first, done);

    if (is_ok(status))
        status = product(stream, alpha, side == FLA_LEFT ? a.between : rest,
                         side == FLA_LEFT ? rest : a.between, one, done);
    if (is_ok(status))
        status =
            trmm_recursive(product, leaf, stream, side, alpha, backward ? a.first : a.second, rest);
    return status;
}

/* Factors a triangle of order `order` at most. Only the first failure may set *pivot. */
typedef struct CholLeaf {
    dim_t order;
    Status (*factor)(Stream *stream, Triangle A, dim_t first_row, int *pivot);
} CholLeaf;

/* It goes on after a failed pivot, since a device reports that only later. */
static inline Status chol_recursive(const Routines *routines, CholLeaf leaf, Stream *stream,
                                    Triangle A, dim_t first_row, int *pivot)
{
    if (A.tile.m <= leaf.order)
        return leaf.factor(stream, A, first_row, pivot);

    const Split a = split_in_half(A, leaf.order);
    const bool lower = A.uplo == FLA_LOWER_TRIANGULAR;
    Status status = chol_recursive(routines, leaf, stream, a.first, first_row, pivot);

    if (is_ok(status))
        status = routines->trsm(stream, lower ? FLA_RIGHT : FLA_LEFT, one,
                                triangle_adjoint(a.first), a.between);
    if (is_ok(status))
        status = routines->herk(stream, HERMITIAN, minus_one,
                                lower ? a.between : tile_adjoint(a.between), one, a.second);
    if (is_ok(status))
        status =
            chol_recursive(routines, leaf, stream, a.second, first_row + a.first.tile.m, pivot);
    return status;
}

/* Multiplies a triangle of order `order` at most by its adjoint. */
typedef struct TtmmLeaf {
    dim_t order;
    Factorization *multiply;
} TtmmLeaf;

static inline Status ttmm_recursive(const Routines *routines, TtmmLeaf leaf, Stream *stream,
                                    Triangle A, int *pivot)
{
    if (A.tile.m <= leaf.order)
        return leaf.multiply(stream, A, pivot);

    const Split a = split_in_half(A, leaf.order);
    const bool lower = A.uplo == FLA_LOWER_TRIANGULAR;
    Status status = ttmm_recursive(routines, leaf, stream, a.first, pivot);

    if (is_ok(status))
        status = routines->herk(stream, HERMITIAN, one, lower ? tile_adjoint(a.between) : a.between,
                                one, a.first);
    if (is_ok(status))
        status = routines->trmm(stream, lower ? FLA_LEFT : FLA_RIGHT, one,
                                triangle_adjoint(a.second), a.between);
    return is_ok(status) ? ttmm_recursive(routines, leaf, stream, a.second, pivot) : status;
}

#endif
