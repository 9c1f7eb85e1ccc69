/*
 * The algorithms on packed matrices. A part of kernels_typed.h. Each works on blocks that stay in
 * the registers: `rows`, `columns` and `size` are constants, BLOCK or 1. The rows that are left
 * over are taken singly, at the end of the triangle where the sums are short.
 */
#ifdef LANES

#include "backends/cpu/simd/numbers_typed.h"

/* sums += sign A B, with so many columns of A. */
TARGET static INLINED void TYPED(accumulate)(int rows, int columns, Number sums[BLOCK][BLOCK],
                                             int sign, Strided A, Strided B, long inner)
{
    for (long k = 0; k < inner; k++) {
        FOR_UNROLLED (i, 0, rows) {
            const Number a = TYPED(get)(A, i, k);

            FOR_UNROLLED (j, 0, columns)
                sums[i][j] = TYPED(add_product)(sums[i][j], sign, a, *TYPED(at)(B, k, j));
        }
    }
}

/* Solves for the rows of X that start at `top`, given those above. */
TARGET static INLINED void TYPED(solve_block)(Prefetchers *next, int rows, int columns, Strided L,
                                              Strided X, long top)
{
    const Strided L11 = TYPED(from)(L, top, top);
    const Strided X1 = TYPED(from)(X, top, 0);
    Number x[BLOCK][BLOCK];

    prefetch_steps(next, steps_for((top + rows) * rows * columns * PARTS * PARTS));
    FOR_UNROLLED (i, 0, rows)
        FOR_UNROLLED (j, 0, columns)
            x[i][j] = *TYPED(at)(X1, i, j);
    TYPED(accumulate)(rows, columns, x, -1, TYPED(from)(L, top, 0), X, top);
    FOR_UNROLLED (i, 0, rows) {
        FOR_UNROLLED (k, 0, i) {
            const Number l = TYPED(get)(L11, i, k);

            FOR_UNROLLED (j, 0, columns)
                x[i][j] = TYPED(add_product)(x[i][j], -1, l, x[k][j]);
        }

        const Number reciprocal = TYPED(get)(L11, i, i);

        FOR_UNROLLED (j, 0, columns)
            *TYPED(at)(X1, i, j) = x[i][j] = TYPED(product)(reciprocal, x[i][j]);
    }
}

TARGET static INLINED void TYPED(solve_panel)(Prefetchers *next, int columns, Strided L, long n,
                                              Strided X)
{
    long top = 0;

    for (; top < n % BLOCK; top++)
        TYPED(solve_block)(next, 1, columns, L, X, top);
    for (; top < n; top += BLOCK)
        TYPED(solve_block)(next, BLOCK, columns, L, X, top);
}

TARGET static void TYPED(trsm)(Prefetchers *next, const Strided *L, long n, const Strided *B,
                               long columns)
{
    long j = 0;

    for (; j + BLOCK <= columns; j += BLOCK)
        TYPED(solve_panel)(next, BLOCK, *L, n, TYPED(from)(*B, 0, j));
    for (; j < columns; j++)
        TYPED(solve_panel)(next, 1, *L, n, TYPED(from)(*B, 0, j));
}

/* Replaces the rows of B that start at `top` by those of L B. */
TARGET static INLINED void TYPED(multiply_block)(Prefetchers *next, int rows, int columns,
                                                 Strided L, Strided B, long top)
{
    const Strided L11 = TYPED(from)(L, top, top);
    const Strided B1 = TYPED(from)(B, top, 0);
    Number sums[BLOCK][BLOCK];

    prefetch_steps(next, steps_for((top + rows) * rows * columns * PARTS * PARTS));
    FOR_UNROLLED (i, 0, rows) {
        FOR_UNROLLED (j, 0, columns) {
            sums[i][j] = TYPED(product)(TYPED(get)(L11, i, i), *TYPED(at)(B1, i, j));
            FOR_UNROLLED (k, 0, i)
                sums[i][j] =
                    TYPED(add_product)(sums[i][j], 1, TYPED(get)(L11, i, k), *TYPED(at)(B1, k, j));
        }
    }
    TYPED(accumulate)(rows, columns, sums, 1, TYPED(from)(L, top, 0), B, top);
    FOR_UNROLLED (i, 0, rows)
        FOR_UNROLLED (j, 0, columns)
            *TYPED(at)(B1, i, j) = sums[i][j];
}

TARGET static INLINED void TYPED(multiply_panel)(Prefetchers *next, int columns, Strided L, long n,
                                                 Strided B)
{
    for (; n >= BLOCK; n -= BLOCK)
        TYPED(multiply_block)(next, BLOCK, columns, L, B, n - BLOCK);
    for (; n > 0; n--)
        TYPED(multiply_block)(next, 1, columns, L, B, n - 1);
}

TARGET static void TYPED(trmm)(Prefetchers *next, const Strided *L, long n, const Strided *B,
                               long columns)
{
    long j = 0;

    for (; j + BLOCK <= columns; j += BLOCK)
        TYPED(multiply_panel)(next, BLOCK, *L, n, TYPED(from)(*B, 0, j));
    for (; j < columns; j++)
        TYPED(multiply_panel)(next, 1, *L, n, TYPED(from)(*B, 0, j));
}

/* The rows of the factor that start at `top`, given those above. a[j][i] stands for L11(i, j). */
TARGET static INLINED LaneSet TYPED(factor_rows)(Prefetchers *next, int size, Strided L,
                                                 Strided roots, long top)
{
    const Strided L00_conjugated = {L.first, L.down, L.across, true};
    const Strided L10_transposed = strided_transposed(TYPED(from)(L, top, 0), false);
    const Strided L11 = TYPED(from)(L, top, top);
    Number a[BLOCK][BLOCK] = {0};
    LaneSet failed = 0;

    prefetch_steps(next, 1);
    if (top > 0)
        TYPED(trsm)(next, &L00_conjugated, top, &L10_transposed, size);
    FOR_UNROLLED (j, 0, size)
        FOR_UNROLLED (i, j, size)
            a[j][i] = *TYPED(at)(L11, i, j);
    TYPED(accumulate)(size, size, a, -1, TYPED(from)(L00_conjugated, top, 0), L10_transposed, top);
    FOR_UNROLLED (j, 0, size) {
        const Vector root = TYPED(square_root)(a[j][j].part[0]);
        const Vector reciprocal = 1 / root;

        failed |= TYPED(out_of_range)(a[j][j].part[0]);
        *TYPED(at)(roots, top + j, 0) = TYPED(from_real)(root);
        *TYPED(at)(L11, j, j) = TYPED(from_real)(reciprocal);
        FOR_UNROLLED (i, j + 1, size)
            *TYPED(at)(L11, i, j) = a[j][i] = TYPED(real_multiple)(reciprocal, a[j][i]);
        FOR_UNROLLED (k, j + 1, size)
            FOR_UNROLLED (i, k, size)
                a[k][i] =
                    TYPED(add_product)(a[k][i], -1, TYPED(conjugate_if)(true, a[j][k]), a[j][i]);
    }
    return failed;
}

TARGET static LaneSet TYPED(chol)(Prefetchers *next, const Strided *L, long n, const Strided *roots)
{
    LaneSet failed = 0;
    long top = 0;

    for (; top < n % BLOCK; top++)
        failed |= TYPED(factor_rows)(next, 1, *L, *roots, top);
    for (; top < n; top += BLOCK)
        failed |= TYPED(factor_rows)(next, BLOCK, *L, *roots, top);
    return failed;
}

/* The first columns of X, where L X = I. They replace those of L, which the others do not need. */
TARGET static INLINED void TYPED(invert_columns)(Prefetchers *next, int size, Strided L, long n)
{
    const Strided L21 = TYPED(from)(L, size, 0);
    const Strided L22 = TYPED(from)(L, size, size);
    Number x[BLOCK][BLOCK];

    prefetch_steps(next, 1);
    FOR_UNROLLED (i, 0, size) {
        x[i][i] = *TYPED(at)(L, i, i);
        FOR_UNROLLED (j, 0, i) {
            Number sum = {0};

            FOR_UNROLLED (k, j, i)
                sum = TYPED(add_product)(sum, -1, *TYPED(at)(L, i, k), x[k][j]);
            *TYPED(at)(L, i, j) = x[i][j] = TYPED(product)(x[i][i], sum);
        }
    }
    for (long i = 0; i < n - size; i++) { /* L21 := -L21 X11 */
        FOR_UNROLLED (j, 0, size) {
            Number sum = {0};

            FOR_UNROLLED (k, j, size)
                sum = TYPED(add_product)(sum, -1, *TYPED(at)(L21, i, k), x[k][j]);
            *TYPED(at)(L21, i, j) = sum;
        }
    }
    if (n > size)
        TYPED(trsm)(next, &L22, n - size, &L21, size);
}

TARGET static void TYPED(trinv)(Prefetchers *next, const Strided *L, long n)
{
    long j = 0;

    for (; j + BLOCK <= n; j += BLOCK)
        TYPED(invert_columns)(next, BLOCK, TYPED(from)(*L, j, j), n - j);
    for (; j + 1 < n; j++)
        TYPED(invert_columns)(next, 1, TYPED(from)(*L, j, j), n - j);
}

/* The first columns of L^H L. An upper triangle, read from its last corner, is a lower one. */
TARGET static INLINED void TYPED(square_columns)(Prefetchers *next, int size, Strided L, long n)
{
    const Strided L21 = TYPED(from)(L, size, 0);
    const Strided L21_reversed = {TYPED(at)(L, n - 1, 0), -L.down, L.across, false};
    const Strided L22_adjoint_reversed = {TYPED(at)(L, n - 1, n - 1), -L.across, -L.down, true};
    Number sums[BLOCK][BLOCK] = {0};

    TYPED(accumulate)(size, size, sums, 1, strided_transposed(L21, true), L21, n - size);
    FOR_UNROLLED (i, 0, size) {
        FOR_UNROLLED (j, 0, i + 1) {
            FOR_UNROLLED (k, i, size)
                sums[i][j] = TYPED(add_product)(sums[i][j], 1,
                                                TYPED(conjugate_if)(true, *TYPED(at)(L, k, i)),
                                                *TYPED(at)(L, k, j));
            *TYPED(at)(L, i, j) = j < i ? sums[i][j] : TYPED(from_real)(sums[i][j].part[0]);
        }
    }
    if (n > size)
        TYPED(trmm)(next, &L22_adjoint_reversed, n - size, &L21_reversed, size);
}

TARGET static void TYPED(ttmm)(Prefetchers *next, const Strided *L, long n)
{
    long j = 0;

    for (; j + BLOCK <= n; j += BLOCK)
        TYPED(square_columns)(next, BLOCK, TYPED(from)(*L, j, j), n - j);
    for (; j < n; j++)
        TYPED(square_columns)(next, 1, TYPED(from)(*L, j, j), n - j);
}

TARGET static LaneSet TYPED(invert_diagonal)(const Strided *L, long n)
{
    LaneSet extreme = 0;

    for (long i = 0; i < n; i++) {
        Number *pivot = TYPED(at)(*L, i, i);

        extreme |= TYPED(out_of_range)(TYPED(size_of)(*pivot));
        *pivot = TYPED(reciprocal)(*pivot);
    }
    return extreme;
}

TARGET static void TYPED(set_diagonal)(const Strided *L, long n, const Strided *column)
{
    for (long i = 0; i < n; i++)
        *TYPED(at)(*L, i, i) =
            column ? *TYPED(at)(*column, i, 0) : TYPED(from_real)((Vector){0} + 1);
}

/* A real alpha does not mix the parts, so that one infinity makes no NaN. */
TARGET static void TYPED(scale)(const Scalar *alpha, long n, const Strided *B, long columns)
{
    const bool is_real = PARTS == 1 || alpha->imag == 0;
    Number factor = TYPED(from_real)((Vector){0} + (REAL)alpha->real);

    if (!is_real)
        factor.part[PARTS - 1] += (REAL)alpha->imag;
    for (long j = 0; j < columns; j++) {
        for (long i = 0; i < n; i++) {
            Number *b = TYPED(at)(*B, i, j);

            *b = is_real ? TYPED(real_multiple)(factor.part[0], *b) : TYPED(product)(factor, *b);
        }
    }
}

#endif
