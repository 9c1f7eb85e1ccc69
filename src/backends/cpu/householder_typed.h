/* The loops of householder.c. Included once a datatype, with the macros below set. */
#if defined(REAL) && defined(PARTS) && defined(TYPED)

#include "backends/cpu/strided_typed.h"

#define Vector TYPED(Vector)
#define STEP   (LANES / PARTS) /* the numbers in a vector */

static INLINED Number TYPED(conjugate)(Number a)
{
    if (PARTS == 2)
        a.part[PARTS - 1] *= -1;
    return a;
}

/* x := the numbers at an address, and turned := i x if they are complex. */
static INLINED void TYPED(load_both)(const Number *at, Vector *x, Vector *turned)
{
    Vector swapped = {0};
    Vector signs = {0};

    memcpy(x, at, sizeof *x);
    FOR_UNROLLED (lane, 0, LANES) {
        swapped[lane] = (*x)[lane ^ 1];
        signs[lane] = lane % 2 ? 1 : -1;
    }
    *turned = swapped * signs;
}

static INLINED REAL TYPED(total)(const Vector *x)
{
    REAL halves[2] = {(*x)[0], (*x)[1]};

    FOR_UNROLLED (lane, 2, LANES)
        halves[lane % 2] += (*x)[lane];
    return halves[0] + halves[1];
}

/*
 * sums += x' Y, for `count` columns of m numbers. The rows that fill no vector come first, since a
 * column's end is more often aligned than the row where the work starts.
 */
static INLINED void TYPED(add_products)(long m, const Number *x, Strided Y, long count,
                                        Number sums[])
{
    const long odd = m % STEP;

    FOR_UNROLLED (i, 0, STEP - 1) {
        if (i == odd)
            break;
        FOR_UNROLLED (k, 0, count)
            sums[k] = TYPED(plus_product)(sums[k], TYPED(conjugate)(x[i]), *TYPED(at)(Y, i, k));
    }
    for (long i = odd; i < m;) {
        const long end = i + LONGEST_SUM < m ? i + LONGEST_SUM : m;
        Vector parts[COLUMNS_AT_ONCE][PARTS];

        FOR_UNROLLED (k, 0, count * PARTS)
            parts[k / PARTS][k % PARTS] = (Vector){0};
        for (; i < end; i += STEP) {
            Vector factors[2];
            Vector y;

            TYPED(load_both)(x + i, &factors[0], &factors[1]);
            FOR_UNROLLED (k, 0, count * PARTS) {
                memcpy(&y, TYPED(at)(Y, i, k / PARTS), sizeof y);
                parts[k / PARTS][k % PARTS] += factors[k % PARTS] * y;
            }
        }
        FOR_UNROLLED (k, 0, count * PARTS)
            sums[k / PARTS].part[k % PARTS] += TYPED(total)(&parts[k / PARTS][k % PARTS]);
    }
}

/* Y := x w^T + Y, or without the second term. */
static INLINED void TYPED(put_multiples)(long m, const Number *x, const Number w[], bool adds,
                                         Strided Y, long count)
{
    const long odd = m % STEP;

    FOR_UNROLLED (i, 0, STEP - 1) {
        if (i == odd)
            break;
        FOR_UNROLLED (k, 0, count) {
            Number *y = TYPED(at)(Y, i, k);

            *y = TYPED(plus_product)(adds ? *y : (Number){{0}}, x[i], w[k]);
        }
    }
    for (long i = odd; i < m; i += STEP) {
        Vector factors[2];

        TYPED(load_both)(x + i, &factors[0], &factors[1]);
        FOR_UNROLLED (k, 0, count) {
            Vector y = factors[0] * w[k].part[0];
            Vector old;

            memcpy(&old, TYPED(at)(Y, i, k), sizeof old);
            if (adds)
                y += old;
            if (PARTS == 2)
                y += factors[1] * w[k].part[PARTS - 1];
            memcpy(TYPED(at)(Y, i, k), &y, sizeof y);
        }
    }
}

static INLINED Strided TYPED(from)(Strided A, long i, long j)
{
    return (Strided){TYPED(at)(A, i, j), PARTS, A.across, false};
}

/* Of the first column of X, which has `below` numbers under its first. */
static INLINED double TYPED(squares)(Strided X, long below)
{
    const Number *x = X.first;
    Number sum = TYPED(plus_product)((Number){{0}}, TYPED(conjugate)(*x), *x);

    TYPED(add_products)(below, x + 1, TYPED(from)(X, 1, 0), 1, &sum);
    return sum.part[0];
}

/* Turns that column into R's diagonal element and the vector below it. Returns tau. */
static INLINED Scalar TYPED(make_reflector)(ReflectorForm form, FLA_Datatype type, Strided X,
                                            long below)
{
    Number *x = X.first;
    double squares = TYPED(squares)(X, below);
    double factor = 1;

    if (!is_in_range(type, squares)) {
        factor = bring_into_range(tile_packed(type, (dim_t)below + 1, 1, x));
        squares = TYPED(squares)(X, below);
    }

    const Scalar first = {x->part[0], PARTS == 2 ? x->part[PARTS - 1] : 0};
    Reflector h = of_zeros;

    if (factor != 0)
        h = PARTS == 2 && form == LAPACK_FORM ? lapack_reflector_for(first, sqrt(squares))
                                              : reflector_for(first, sqrt(squares));

    const Number scale = TYPED(number)(h.scale);

    if (factor != 0 && factor != 1)
        h.diagonal = scalar_times(1 / factor, h.diagonal);
    *x = TYPED(number)(h.diagonal);
    TYPED(put_multiples)(below, x + 1, &scale, false, TYPED(from)(X, 1, 0), 1);
    return h.tau;
}

/* w := Y^T conj(u), where u is 1 and then the numbers at u2. */
static INLINED void TYPED(project)(long below, const Number *u2, Strided Y, long count, Number w[])
{
    FOR_UNROLLED (k, 0, count)
        w[k] = *TYPED(at)(Y, 0, k);
    TYPED(add_products)(below, u2, TYPED(from)(Y, 1, 0), count, w);
}

/* Y += factor u u' Y. */
static INLINED void TYPED(reflect)(long below, const Number *u2, Number factor, Strided Y,
                                   long count)
{
    Number w[COLUMNS_AT_ONCE];

    TYPED(project)(below, u2, Y, count, w);
    FOR_UNROLLED (k, 0, count) {
        w[k] = TYPED(plus_product)((Number){{0}}, factor, w[k]);
        FOR_UNROLLED (p, 0, PARTS)
            TYPED(at)(Y, 0, k)->part[p] += w[k].part[p];
    }
    TYPED(put_multiples)(below, u2, w, true, TYPED(from)(Y, 1, 0), count);
}

/* The same for any number of columns. */
static INLINED void TYPED(reflect_all)(long below, const Number *u2, Number factor, Strided Y,
                                       long count)
{
    long k = 0;

    for (; k + COLUMNS_AT_ONCE <= count; k += COLUMNS_AT_ONCE)
        TYPED(reflect)(below, u2, factor, TYPED(from)(Y, 0, k), COLUMNS_AT_ONCE);
    for (; k < count; k++)
        TYPED(reflect)(below, u2, factor, TYPED(from)(Y, 0, k), 1);
}

/* T's rows from i on, in its column j, := Y' u. */
static INLINED void TYPED(extend)(long below, const Number *u2, Strided Y, long count, Strided T,
                                  long i, long j)
{
    Number w[COLUMNS_AT_ONCE];

    TYPED(project)(below, u2, Y, count, w);
    FOR_UNROLLED (k, 0, count)
        *TYPED(at)(T, i + k, j) = TYPED(conjugate)(w[k]);
}

VECTORIZED static void TYPED(qr)(ReflectorForm form, const Tile *given, const Tile *triangles)
{
    const Strided A = strided_view(given, false, false);
    const Strided T = strided_view(triangles, false, false);
    const long m = (long)given->m;
    const long n = (long)given->n;
    const long group = COLUMNS_AT_ONCE;

    for (long j = 0, start = 0; j < m && j < n; j++) {
        const long below = m - j - 1;
        const Number *u2 = TYPED(at)(A, j, j) + 1;
        const Scalar tau = TYPED(make_reflector)(form, given->type, TYPED(from)(A, j, j), below);
        const Number factor = TYPED(reciprocal)(TYPED(number)((Scalar){-tau.real, tau.imag}));
        long k = 0;

        TYPED(reflect_all)(below, u2, factor, TYPED(from)(A, j, j + 1), n - j - 1);
        if (j - start == (long)triangles->m)
            start = j;
        for (k = start; k + group <= j; k += group)
            TYPED(extend)(below, u2, TYPED(from)(A, j, k), group, T, k - start, j);
        for (; k < j; k++)
            TYPED(extend)(below, u2, TYPED(from)(A, j, k), 1, T, k - start, j);
        *TYPED(at)(T, j - start, j) = TYPED(number)(tau);
    }
}

/* From the last column to the first. One with no reflector is that of the identity. */
VECTORIZED static void TYPED(form_q)(const Tile *triangles, const Tile *given)
{
    const Strided Q = strided_view(given, false, false);
    const Strided T = strided_view(triangles, false, false);
    const long m = (long)given->m;
    const long n = (long)given->n;

    for (long j = n - 1; j >= 0; j--) {
        const bool has_reflector = j < (long)triangles->n;
        const long below = m - j - 1;
        Number *column = TYPED(at)(Q, 0, j);

        memset(column, 0, (size_t)(has_reflector ? j : m) * sizeof *column);
        if (has_reflector) {
            const Number tau = *TYPED(at)(T, j % (long)triangles->m, j);
            const Number factor =
                TYPED(reciprocal)(TYPED(plus_product)((Number){{0}}, (Number){{-1}}, tau));

            TYPED(reflect_all)(below, column + j + 1, factor, TYPED(from)(Q, j, j + 1), n - j - 1);
            TYPED(put_multiples)
            (below, column + j + 1, &factor, false, TYPED(from)(Q, j + 1, j), 1);
            column[j] = factor;
        }
        column[j].part[0] += 1;
    }
}

#undef STEP
#undef Vector
#undef LANES
#undef Number
#undef REAL
#undef PARTS
#undef TYPED
#endif
