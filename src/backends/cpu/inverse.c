/* X A = I is solved by substitution as its transpose, T Y = I, whose columns are independent. */
#include "backends/cpu/cpu.h"
#include "backends/cpu/safe_diagonal.h"
#include "backends/cpu/substitution.h"
#include "base/elements.h"
#include "kernels/recursive.h"

/* Calls trsm or trmm, on the transposed equation if B is row-major. */
static void update(TriangularUpdate *routine, FLA_Side side, Scalar alpha, Triangle A, Tile B)
{
    if (is_column_major(B))
        routine(NULL, side, alpha, A, B);
    else
        routine(NULL, side == FLA_LEFT ? FLA_RIGHT : FLA_LEFT, alpha, triangle_transposed(A),
                tile_transposed(B));
}

static void invert(TriangularUpdate *trsm, Triangle T);

/* Multiplying by both inverses would be faster, but would not keep the residual small. */
static void solve_first_columns(TriangularUpdate *trsm, Split t)
{
    invert(trsm, t.first);
    update(plain_routines.trmm, FLA_RIGHT, one, t.first, t.between);
    update(trsm, FLA_LEFT, minus_one, t.second, t.between);
}

/* The same for one column, but no number is multiplied by the reciprocal, which may overflow. */
static void solve_tiny_column(TriangularUpdate *trsm, Split t)
{
    if (!tile_is_empty(t.between))
        update(trsm, FLA_LEFT, minus_one, t.second, t.between);
    tile_divide(t.between, tile_get(t.first.tile, 0, 0));
    invert(trsm, t.first);
}

static void invert(TriangularUpdate *trsm, Triangle T)
{
    if (T.tile.m <= SMALL_ORDER && !has_extreme_diagonal(&T)) {
        small_trinv(T);
    } else if (T.tile.m == 1) {
        const Scalar pivot = tile_get(T.tile, 0, 0);

        tile_put(T.tile, 0, 0, one);
        tile_divide(T.tile, pivot);
    } else {
        const Split t =
            split_for_solve(T, half_in_leaves(T, T.tile.m > SMALL_ORDER ? SMALL_ORDER : 1));

        solve_first_columns(trsm, t);
        invert(trsm, t.second);
    }
}

static bool has_tiny_pivot(Triangle T)
{
    return T.diag == FLA_NONUNIT_DIAG && tile_has_tiny_pivot(T.tile);
}

void trinv_recursive(TriangularUpdate *trsm, Triangle A, int *pivot)
{
    Triangle T = triangle_transposed(A);

    if (T.tile.m <= SMALL_ORDER && !has_extreme_diagonal(&T)) { /* a tiny pivot is extreme too */
        small_trinv(T);
        return;
    }
    while (has_tiny_pivot(T)) {
        const FLA_Error zero_row = tile_first_zero_pivot(T.tile);
        dim_t ordinary = 0;

        if (zero_row != FLA_SUCCESS) {
            *pivot = zero_row;
            return;
        }
        while (!has_tiny_pivot(split_for_solve(T, ordinary + 1).first))
            ordinary++;

        const Split t = split_for_solve(T, max_dim(ordinary, 1));

        (ordinary > 0 ? solve_first_columns : solve_tiny_column)(trsm, t);
        T = t.second;
    }
    if (T.tile.m > 0)
        invert(trsm, T);
}
