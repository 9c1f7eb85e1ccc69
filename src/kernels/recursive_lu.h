/* Recursion on columns, for any back end that builds its LU factorization from a narrow one. */
#ifndef TRIFLAME_KERNELS_RECURSIVE_LU_H
#define TRIFLAME_KERNELS_RECURSIVE_LU_H

#include "kernels/routines.h"

/*
 * Does what Routines.lu does, for at most `width` columns and no fewer rows than columns. It adds
 * first_row to the row of a zero pivot, and only the first such pivot may set *pivot.
 */
typedef struct LuLeaf {
    dim_t width;
    Status (*factor)(Stream *stream, Tile A, Tile p, dim_t first_row, int *pivot);
} LuLeaf;

/* The pivots of `count` steps. Without pivoting, those are empty too. */
static inline Tile pivots_of_steps(Tile p, dim_t first, dim_t count)
{
    return tile_is_empty(p) ? p : tile_part(p, first, 0, count, 1);
}

/* A := P A, where there are both pivots and columns. */
static inline Status swap_rows_if_any(const Routines *routines, Stream *stream, Tile p, Tile A)
{
    return tile_is_empty(p) || tile_is_empty(A) ? status_ok
                                                : routines->swap_rows(stream, false, p, A);
}

/* Routines.lu for an A of any shape, from the gemm, trsm and swap_rows of the routines. */
static inline Status lu_recursive(const Routines *routines, LuLeaf leaf, Stream *stream, Tile A,
                                  Tile p, dim_t first_row, int *pivot)
{
    if (A.n <= leaf.width && A.n <= A.m)
        return leaf.factor(stream, A, p, first_row, pivot);

    const dim_t n1 = A.n > A.m ? A.m : divide_up(A.n / 2, leaf.width) * leaf.width;
    const Triangle L11 = {tile_part(A, 0, 0, n1, n1), FLA_LOWER_TRIANGULAR, FLA_UNIT_DIAG};
    const Tile A12 = tile_part(A, 0, n1, n1, A.n - n1);
    const Tile p1 = pivots_of_steps(p, 0, n1);
    Status status =
        lu_recursive(routines, leaf, stream, tile_part(A, 0, 0, A.m, n1), p1, first_row, pivot);

    if (is_ok(status))
        status = swap_rows_if_any(routines, stream, p1, tile_part(A, 0, n1, A.m, A12.n));
    if (is_ok(status))
        status = routines->trsm(stream, FLA_LEFT, one, L11, A12);
    if (!is_ok(status) || n1 == A.m)
        return status;

    const Tile A21 = tile_part(A, n1, 0, A.m - n1, n1);
    const Tile A22 = tile_part(A, n1, n1, A21.m, A12.n);
    const Tile p2 = pivots_of_steps(p, n1, A22.n);

    status = routines->gemm(stream, minus_one, A21, A12, one, A22);
    if (is_ok(status))
        status = lu_recursive(routines, leaf, stream, A22, p2, first_row + n1, pivot);
    return is_ok(status) ? swap_rows_if_any(routines, stream, p2, A21) : status;
}

#endif
