/* The loops of tiny.c. Included once a datatype, with the macros below set. */
#if defined(REAL) && defined(PARTS) && defined(TYPED)

#include "backends/cpu/strided_typed.h"

static INLINED Number TYPED(plus_multiple)(Number sum, REAL a, Number b)
{
    for (int p = 0; p < PARTS; p++)
        sum.part[p] += a * b.part[p];
    return sum;
}

/* A real factor does not mix the parts, so that one infinity makes no NaN. */
static INLINED Number TYPED(scaled)(Number a, Number x)
{
    if (PARTS == 2 && a.part[PARTS - 1] != 0)
        return TYPED(plus_product)((Number){{0}}, a, x);
    for (int p = 0; p < PARTS; p++)
        x.part[p] *= a.part[0];
    return x;
}

static INLINED Number TYPED(quotient)(Number x, Number a)
{
    return PARTS == 1 ? (Number){{x.part[0] / a.part[0]}} : TYPED(scaled)(TYPED(reciprocal)(a), x);
}

/* The terms from `first` to before `end` of element (i, j) of A B. Two sums halve the latency. */
static INLINED Number TYPED(dot)(Strided A, Strided B, long i, long j, long first, long end)
{
    Number even = {{0}};
    Number odd = {{0}};
    long k = first;

    for (; k + 1 < end; k += 2) {
        even = TYPED(plus_product)(even, TYPED(get)(A, i, k), TYPED(get)(B, k, j));
        odd = TYPED(plus_product)(odd, TYPED(get)(A, i, k + 1), TYPED(get)(B, k + 1, j));
    }
    even = TYPED(plus_multiple)(even, 1, odd);
    return k < end ? TYPED(plus_product)(even, TYPED(get)(A, i, k), TYPED(get)(B, k, j)) : even;
}

static INLINED Number TYPED(combined)(Scalar alpha, Number sum, Scalar beta, const Number *c)
{
    sum = TYPED(scaled)(TYPED(number)(alpha), sum);
    return is_zero(beta) ? sum
                         : TYPED(plus_multiple)(sum, 1, TYPED(scaled)(TYPED(number)(beta), *c));
}

/* So many vectors of real rows of a product, in so many columns, from element (i, j) on. */
static INLINED void TYPED(multiply_vectors)(int count, int columns, const Product *p, long i,
                                            long j)
{
    typedef TYPED(Vector) Unaligned __attribute__((aligned(sizeof(REAL)), may_alias));
    TYPED(Vector) sums[MOST_COLUMNS][MOST_VECTORS];

    FOR_UNROLLED (w, 0, columns) {
        FOR_UNROLLED (v, 0, count)
            sums[w][v] = (TYPED(Vector)){0};
    }
    for (long k = 0; k < p->inner; k++) {
        const Unaligned *a = (const Unaligned *)TYPED(at)(p->A, i, k);

        FOR_UNROLLED (w, 0, columns) {
            FOR_UNROLLED (v, 0, count)
                sums[w][v] += a[v] * TYPED(at)(p->B, k, j + w)->part[0];
        }
    }
    FOR_UNROLLED (w, 0, columns) {
        Unaligned *c = (Unaligned *)TYPED(at)(p->C, i, j + w);

        FOR_UNROLLED (v, 0, count) {
            const TYPED(Vector) sum = sums[w][v] * (REAL)p->alpha.real;

            c[v] = is_zero(p->beta) ? sum : sum + (REAL)p->beta.real * c[v];
        }
    }
}

/* So many columns of a product from the j-th on, from row i to before `end`. */
static INLINED void TYPED(multiply_rows)(int columns, const Product *p, long i, long end, long j)
{
    if (PARTS == 1 && p->A.down == 1 && p->C.down == 1) {
        /* Several columns leave registers for half as many vectors. */
#pragma GCC unroll 3
        for (int count = columns > 1 ? MOST_VECTORS / 2 : MOST_VECTORS; count > 0; count /= 2) {
            for (; i + count * LANES <= end; i += count * LANES)
                TYPED(multiply_vectors)(count, columns, p, i, j);
        }
    }
    for (; i < end; i++) {
        for (long w = j; w < j + columns; w++) {
            Number *c = TYPED(at)(p->C, i, w);

            *c = TYPED(combined)(p->alpha, TYPED(dot)(p->A, p->B, i, w, 0, p->inner), p->beta, c);
        }
    }
}

FUSED static int TYPED(gemm)(const Arguments *given, const Tile tiles[])
{
    const Product product = {given->alpha,        given->beta,         forwards(&tiles[0]),
                             forwards(&tiles[1]), forwards(&tiles[2]), (long)tiles[0].n};
    const long m = (long)tiles[2].m;
    const long n = (long)tiles[2].n;
    long j = 0;

    for (; PARTS == 1 && j + MOST_COLUMNS <= n; j += MOST_COLUMNS)
        TYPED(multiply_rows)(MOST_COLUMNS, &product, 0, m, j);
    for (; j < n; j++)
        TYPED(multiply_rows)(1, &product, 0, m, j);
    return FLA_SUCCESS;
}

FUSED static int TYPED(herk)(const Arguments *given, const Tile tiles[])
{
    const bool is_hermitian = PARTS == 2 && given->symmetry == HERMITIAN;
    const Strided A = forwards(&tiles[0]);
    const Product product = {
        given->alpha,        given->beta,     A, strided_transposed(A, is_hermitian),
        forwards(&tiles[1]), (long)tiles[0].n};
    const long n = (long)tiles[1].n;

    for (long j = 0; j < n; j++) {
        TYPED(multiply_rows)(1, &product, j, n, j);
        if (is_hermitian)
            TYPED(at)(product.C, j, j)->part[PARTS - 1] = 0;
    }
    return FLA_SUCCESS;
}

FUSED static int TYPED(hemm)(const Arguments *given, const Tile tiles[])
{
    const bool is_hermitian = given->symmetry == HERMITIAN;
    const Strided L = forwards(&tiles[0]);
    const Strided B = forwards(&tiles[1]);
    const Strided C = forwards(&tiles[2]);
    const long m = (long)tiles[2].m;

    for (long j = 0; j < (long)tiles[2].n; j++) {
        for (long i = 0; i < m; i++) {
            Number sum = TYPED(dot)(strided_transposed(L, is_hermitian), B, i, j, i + 1, m);

            sum = TYPED(plus_multiple)(sum, 1, TYPED(dot)(L, B, i, j, 0, i + !is_hermitian));
            if (is_hermitian)
                sum = TYPED(plus_multiple)(sum, TYPED(at)(L, i, i)->part[0], TYPED(get)(B, i, j));
            *TYPED(at)(C, i, j) =
                TYPED(combined)(given->alpha, sum, given->beta, TYPED(at)(C, i, j));
        }
    }
    return FLA_SUCCESS;
}

/* X := alpha inv(A) X. An upper triangle, read from its last corner, is a lower one. */
static INLINED int TYPED(solve)(Scalar alpha, const Triangle *A, long bandwidth, const Tile *sides)
{
    const bool is_upper = A->uplo == FLA_UPPER_TRIANGULAR;
    const Strided L = strided_view(&A->tile, is_upper, is_upper);
    const Strided X = strided_view(sides, is_upper, false);
    const Number factor = TYPED(number)(alpha);

    if (PARTS == 2 && has_extreme_diagonal(A))
        return DECLINED;
    for (long i = 0; i < (long)sides->m; i++) {
        const long first = i > bandwidth ? i - bandwidth : 0;

        for (long j = 0; j < (long)sides->n; j++) {
            Number *x = TYPED(at)(X, i, j);
            const Number rest = TYPED(plus_multiple)(TYPED(scaled)(factor, *x), -1,
                                                     TYPED(dot)(L, X, i, j, first, i));

            *x = A->diag == FLA_UNIT_DIAG ? rest : TYPED(quotient)(rest, TYPED(get)(L, i, i));
        }
    }
    return FLA_SUCCESS;
}

FUSED static int TYPED(trsm)(const Arguments *given, const Tile tiles[])
{
    const Triangle A = triangle_of(given, tiles[0]);

    return TYPED(solve)(given->alpha, &A, LONG_MAX, &tiles[1]);
}

FUSED static int TYPED(tbsv)(const Arguments *given, const Tile tiles[])
{
    const Triangle A = dense_band(given, tiles[0]);

    return TYPED(solve)(one, &A, (long)given->bandwidth, &tiles[2]);
}

FUSED static int TYPED(trmm)(const Arguments *given, const Tile tiles[])
{
    const bool is_upper = given->uplo == FLA_UPPER_TRIANGULAR;
    const bool is_unit = given->diag == FLA_UNIT_DIAG;
    const Strided L = strided_view(&tiles[0], is_upper, is_upper);
    const Strided B = strided_view(&tiles[1], is_upper, false);
    const Number factor = TYPED(number)(given->alpha);

    for (long i = (long)tiles[1].m - 1; i >= 0; i--) {
        for (long j = 0; j < (long)tiles[1].n; j++) {
            const Number sum = TYPED(dot)(L, B, i, j, 0, i + !is_unit);
            Number *b = TYPED(at)(B, i, j);

            *b = TYPED(scaled)(factor, is_unit ? TYPED(plus_multiple)(sum, 1, *b) : sum);
        }
    }
    return FLA_SUCCESS;
}

/*
 * X A = I is solved as its transpose, read as a lower triangle. Each column is solved for in place:
 * the columns after it still hold the triangle.
 */
FUSED static int TYPED(trinv)(const Arguments *given, const Tile tiles[])
{
    const Triangle L = triangle_of(given, tiles[0]);
    const bool is_lower = given->uplo == FLA_LOWER_TRIANGULAR;
    const Strided A = strided_transposed(strided_view(tiles, is_lower, is_lower), false);
    const bool is_unit = given->diag == FLA_UNIT_DIAG;
    const long n = (long)tiles[0].m;

    if (has_extreme_diagonal(&L))
        return DECLINED;
    for (long j = n - 1; j >= 0 && !is_unit; j--)
        *TYPED(at)(A, j, j) = TYPED(reciprocal)(*TYPED(at)(A, j, j));
    for (long j = 0; j < n; j++) {
        for (long i = j + 1; i < n; i++) {
            Number *x = TYPED(at)(A, i, j);
            const Number sum = TYPED(dot)(A, A, i, j, j + is_unit, i);

            *x = is_unit ? TYPED(plus_multiple)(sum, 1, *x)
                         : TYPED(scaled)(*TYPED(at)(A, i, i), sum);
            *x = TYPED(scaled)((Number){{-1}}, *x);
        }
    }
    return FLA_SUCCESS;
}

FUSED static int TYPED(chol)(const Arguments *given, const Tile tiles[])
{
    const Strided A = forwards(tiles);
    const long n = (long)tiles[0].m;

    (void)given;
    for (long j = 0; j < n; j++) {
        const Product update = {minus_one, one, A, strided_transposed(A, true), A, j};

        TYPED(multiply_rows)(1, &update, j, n, j);

        const REAL square = TYPED(at)(A, j, j)->part[0];

        if (!(square > 0))
            return (int)j;

        const REAL root = (REAL)sqrt((double)square);

        *TYPED(at)(A, j, j) = (Number){{root}};
        for (long i = j + 1; i < n; i++)
            *TYPED(at)(A, i, j) = TYPED(scaled)((Number){{1 / root}}, *TYPED(at)(A, i, j));
    }
    return FLA_SUCCESS;
}

/* Row i of the product needs no row before it. */
FUSED static int TYPED(ttmm)(const Arguments *given, const Tile tiles[])
{
    const Strided A = forwards(tiles);
    const long n = (long)tiles[0].m;

    (void)given;
    for (long i = 0; i < n; i++) {
        for (long j = 0; j <= i; j++)
            *TYPED(at)(A, i, j) = TYPED(dot)(strided_transposed(A, true), A, i, j, i, n);
        if (PARTS == 2)
            TYPED(at)(A, i, i)->part[PARTS - 1] = 0;
    }
    return FLA_SUCCESS;
}

#undef LANES
#undef Number
#undef REAL
#undef PARTS
#undef TYPED
#endif
