/*
 * The drop-in's last resort: plain loops on the calling thread, which need no memory or library.
 * Every case is reduced to that of a lower triangle. Strides may be negative, modulo 2^64.
 */
#include "netlib/step.h"

#include "backends/cpu/strided.h"
#include "base/elements.h"
#include "base/object.h"

#define TYPED_LOOPS "netlib/loops_typed.h"
#include "base/each_type.h"

/* y += sign A x. */
static void add_product(int sign, Tile A, Tile x, Tile y)
{
    static __typeof__(add_product_s) *const loops[] = {add_product_s, add_product_d, add_product_c,
                                                       add_product_z};

    if (!tile_is_empty(A))
        loops[type_index(y.type)](sign, strided_view(&A, false, false), (long)A.m, (long)A.n,
                                  strided_view(&x, false, false), strided_view(&y, false, false));
}

static Tile rows_of(Tile x, dim_t first, dim_t count)
{
    return tile_part(x, first, 0, count, x.n);
}

static Tile upside_down(Tile A)
{
    A = rows_of(A, A.m - 1, A.m);
    A.rs = -A.rs;
    return A;
}

/* With its rows and its columns in reverse order, an upper triangle is a lower one. */
static Tile tile_reversed(Tile A)
{
    return tile_transposed(upside_down(tile_transposed(upside_down(A))));
}

/* A lower triangle with so many diagonals below the main one. */
typedef struct Lower {
    Tile tile;
    FLA_Diag diag;
    dim_t bandwidth;
} Lower;

static bool runs_by_columns(Lower L)
{
    return labs((long)L.tile.rs) <= labs((long)L.tile.cs);
}

/* Adds the terms of L x that lie below the diagonal in column j, or else left of it in row j. */
static void add_column(int sign, Lower L, dim_t j, Tile x)
{
    const dim_t count = min_dim(L.bandwidth, x.m - j - 1);

    add_product(sign, tile_part(L.tile, j + 1, j, count, 1), rows_of(x, j, 1),
                rows_of(x, j + 1, count));
}

static void add_row(int sign, Lower L, dim_t j, Tile x)
{
    const dim_t count = min_dim(L.bandwidth, j);

    add_product(sign, tile_part(L.tile, j, j - count, 1, count), rows_of(x, j - count, count),
                rows_of(x, j, 1));
}

/* x := inv(L) x. */
static void solve(Lower L, Tile x)
{
    for (dim_t j = 0; j < x.m; j++) {
        if (!runs_by_columns(L))
            add_row(-1, L, j, x);
        if (L.diag == FLA_NONUNIT_DIAG)
            tile_divide(rows_of(x, j, 1), tile_get(L.tile, j, j));
        if (runs_by_columns(L))
            add_column(-1, L, j, x);
    }
}

static void scale(Scalar alpha, Tile x)
{
    for (dim_t i = 0; i < x.m; i++) {
        const Scalar a = tile_get(x, i, 0);

        tile_put(x, i, 0,
                 alpha.imag == 0 ? (Scalar){alpha.real * a.real, alpha.real * a.imag}
                                 : (Scalar){alpha.real * a.real - alpha.imag * a.imag,
                                            alpha.real * a.imag + alpha.imag * a.real});
    }
}

/* x := L x. */
static void multiply(Lower L, Tile x)
{
    for (dim_t j = x.m; j-- > 0;) {
        if (runs_by_columns(L))
            add_column(1, L, j, x);
        if (L.diag == FLA_NONUNIT_DIAG)
            scale(tile_get(L.tile, j, j), rows_of(x, j, 1));
        if (!runs_by_columns(L))
            add_row(1, L, j, x);
    }
}

/* B := f(op(A)) B. */
static void update(void (*f)(Lower L, Tile x), Case is, Tile A, dim_t bandwidth, Tile B)
{
    const bool is_lower = (is.uplo == FLA_LOWER_TRIANGULAR) != transposes(is.trans);

    A = transposes(is.trans) ? tile_transposed(A) : A;
    A = conjugates(is.trans) ? tile_conjugated(A) : A;
    for (dim_t j = 0; j < B.n; j++) {
        const Tile x = tile_part(B, 0, j, B.m, 1);

        f((Lower){is_lower ? A : tile_reversed(A), is.diag, bandwidth},
          is_lower ? x : upside_down(x));
    }
}

static void update_matrix(const Step *step, Tile B)
{
    const Scalar alpha = tile_get(step_alpha(step, B.type), 0, 0);
    Case is = step->is;
    Tile A = *step->A;

    tile_scale(everything, alpha, B);
    if (step->side == FLA_RIGHT) {
        is.uplo = other_uplo(is.uplo);
        A = tile_transposed(A);
        B = tile_transposed(B);
    }
    if (!is_zero(alpha))
        update(step->kind == TRSM ? solve : multiply, is, A, A.m, B);
}

static void solve_band(Case is, Tile AB, Tile x)
{
    Tile A = tile_part(AB, is.uplo == FLA_LOWER_TRIANGULAR ? 0 : AB.m - 1, 0, AB.n, AB.n);

    A.cs -= A.rs;
    update(solve, is, A, AB.m - 1, x);
}

static void solve_with_factor(FLA_Uplo uplo, Tile A, Tile B)
{
    const Case plain = {uplo, FLA_NO_TRANSPOSE, FLA_NONUNIT_DIAG};
    const Case adjoint = {uplo, FLA_CONJ_TRANSPOSE, FLA_NONUNIT_DIAG};

    update(solve, uplo == FLA_LOWER_TRIANGULAR ? plain : adjoint, A, A.m, B);
    update(solve, uplo == FLA_LOWER_TRIANGULAR ? adjoint : plain, A, A.m, B);
}

/* As in LAPACK, X L - I is small. Reversing a triangle keeps that, and transposing would not. */
static FLA_Error invert(Case is, Tile A)
{
    const Tile L = is.uplo == FLA_LOWER_TRIANGULAR ? A : tile_reversed(A);
    const FLA_Error pivot = is.diag == FLA_UNIT_DIAG ? FLA_SUCCESS : tile_first_zero_pivot(A);

    for (dim_t j = L.m; pivot == FLA_SUCCESS && j-- > 0;) {
        const dim_t rest = L.m - j - 1;
        const Tile column = tile_part(L, j + 1, j, rest, 1);

        multiply((Lower){tile_part(L, j + 1, j + 1, rest, rest), is.diag, rest}, column);
        scale(minus_one, column);
        if (is.diag == FLA_NONUNIT_DIAG) {
            const Scalar diagonal = tile_get(L, j, j);

            tile_put(L, j, j, one);
            tile_divide(tile_part(L, j, j, rest + 1, 1), diagonal);
        }
    }
    return pivot;
}

static FLA_Error factor(Tile L)
{
    for (dim_t j = 0; j < L.m; j++) {
        const Tile column = tile_part(L, j, j, L.m - j, 1);
        const Tile row = tile_transposed(tile_part(L, j, 0, 1, j));

        add_product(-1, tile_part(L, j, 0, column.m, j), tile_conjugated(row), column);

        const double pivot = tile_get(L, j, j).real;

        if (!(pivot > 0))
            return (FLA_Error)j;
        tile_put(L, j, j, (Scalar){__builtin_sqrt(pivot), 0});
        tile_divide(rows_of(column, 1, column.m - 1), tile_get(L, j, j));
    }
    return FLA_SUCCESS;
}

/* L := L^H L. */
static void multiply_by_adjoint(Tile L)
{
    for (dim_t i = 0; i < L.m; i++) {
        const Tile row = tile_transposed(tile_part(L, i, 0, 1, i + 1));
        const Tile below = tile_part(L, i + 1, 0, L.m - i - 1, i + 1);

        scale((Scalar){tile_get(L, i, i).real, 0}, row);
        add_product(1, tile_transposed(below), tile_conjugated(tile_part(below, 0, i, below.m, 1)),
                    row);
        tile_put(L, i, i, (Scalar){tile_get(L, i, i).real, 0});
    }
}

FLA_Error run_by_loops(const Step *step, Tile B, bool is_reversed)
{
    B = is_reversed ? upside_down(B) : B;
    B = step->transposes_output ? tile_transposed(B) : B;

    const Tile lower = step->is.uplo == FLA_LOWER_TRIANGULAR ? B : tile_transposed(B);

    switch (step->kind) {
    case TRSM:
    case TRMM:
        update_matrix(step, B);
        break;
    case TRSV:
    case TRMV:
        update(step->kind == TRSV ? solve : multiply, step->is, *step->A, B.m, B);
        break;
    case TBSV:
        solve_band(step->is, *step->A, B);
        break;
    case CHOL_SOLVE:
        solve_with_factor(step->is.uplo, *step->A, B);
        break;
    case TRINV:
        return invert(step->is, B);
    case CHOL:
        return factor(lower);
    case TTMM:
        multiply_by_adjoint(lower);
        break;
    }
    return FLA_SUCCESS;
}
