/* The loops of lu.c. Included once a datatype, with the macros below set. */
#if defined(REAL) && defined(PARTS) && defined(TYPED)

#include "backends/cpu/strided_typed.h"

#define ROWS_IN_VECTOR (LANES / PARTS)
#define Unaligned      TYPED(Unaligned)
#define Size           TYPED(Size)

typedef TYPED(Vector) Unaligned __attribute__((aligned(sizeof(REAL)), may_alias));

/* The bits of |re| + |im|. Those sort as the numbers do, and put a NaN above them all. */
typedef __typeof__(_Generic((REAL)0, float : (int32_t)0, default : (int64_t)0)) Size;

static INLINED REAL TYPED(magnitude)(Number a)
{
    REAL sum = _Generic(a.part[0], float : fabsf, default : fabs)(a.part[0]);

    if (PARTS == 2)
        sum += _Generic(sum, float : fabsf, default : fabs)(a.part[PARTS - 1]);
    return sum;
}

static INLINED Size TYPED(size)(Number a)
{
    const REAL magnitude = TYPED(magnitude)(a);
    Size bits;

    memcpy(&bits, &magnitude, sizeof bits);
    return bits;
}

/* The row of the first of the largest among m numbers. */
static INLINED long TYPED(find_pivot)(const Number *x, long m)
{
    Size largest = -1;
    long row = 0;

    if (m <= SHORT_COLUMN) {
        for (long i = 0; i < m; i++) {
            const Size size = TYPED(size)(x[i]);

            row = size > largest ? i : row;
            largest = size > largest ? size : largest;
        }
        return row;
    }
    for (long first = 0; first < m; first += SEARCHED_AT_ONCE) {
        const long end = first + SEARCHED_AT_ONCE < m ? first + SEARCHED_AT_ONCE : m;
        Size size = -1;

        for (long i = first; i < end; i++)
            size = TYPED(size)(x[i]) > size ? TYPED(size)(x[i]) : size;
        row = size > largest ? first : row;
        largest = size > largest ? size : largest;
    }
    while (row < m - 1 && TYPED(size)(x[row]) != largest)
        row++;
    return row;
}

static INLINED Number TYPED(minus_product)(Number sum, Number a, Number b)
{
    for (int p = 0; p < PARTS; p++)
        b.part[p] = -b.part[p];
    return TYPED(plus_product)(sum, a, b);
}

/* results := x - L u, for so many vectors of rows. L has k columns, `across` elements apart. */
static INLINED void TYPED(update_vectors)(int count, const Number *x, const Number *L, long across,
                                          const Number *u, long k, Unaligned *results)
{
    TYPED(Vector) sums[VECTORS_AT_ONCE];
    TYPED(Vector) crossed[VECTORS_AT_ONCE] = {{0}}; /* the products with u's imaginary parts */

    FOR_UNROLLED (v, 0, count)
        sums[v] = ((const Unaligned *)x)[v];
    for (long j = 0; j < k; j++) {
        const Unaligned *column = (const Unaligned *)(L + j * across);

        FOR_UNROLLED (v, 0, count) {
            sums[v] -= column[v] * u[j].part[0];
            if (PARTS == 2)
                crossed[v] += column[v] * u[j].part[PARTS - 1];
        }
    }
    FOR_UNROLLED (v, 0, count) {
        TYPED(Vector) turned = {0};

        FOR_UNROLLED (lane, 0, PARTS == 2 ? LANES : 0)
            turned[lane] = lane % 2 ? -crossed[v][lane ^ 1] : crossed[v][lane ^ 1];
        results[v] = PARTS == 2 ? sums[v] + turned : sums[v];
    }
}

/* x -= L u, for m rows. The last vector overlaps the one before, so it is computed first. */
static INLINED void TYPED(update)(long m, Number *x, const Number *L, long across, const Number *u,
                                  long k)
{
    const long last = m - ROWS_IN_VECTOR;
    Unaligned tail;
    long i = 0;

    if (last < 0) {
        for (; i < m; i++) {
            Number sum = x[i];

            for (long j = 0; j < k; j++)
                sum = TYPED(minus_product)(sum, L[i + j * across], u[j]);
            x[i] = sum;
        }
        return;
    }
    TYPED(update_vectors)(1, x + last, L + last, across, u, k, &tail);
#pragma GCC unroll 3
    for (int count = VECTORS_AT_ONCE; count > 0; count /= 2) {
        for (; i + count * ROWS_IN_VECTOR < m; i += count * ROWS_IN_VECTOR)
            TYPED(update_vectors)(count, x + i, L + i, across, u, k, (Unaligned *)(x + i));
    }
    *(Unaligned *)(x + last) = tail;
}

/* The first k rows of x := inv(L) x, for a unit lower triangle, and the other rows -= L x. */
static INLINED void TYPED(eliminate)(long m, Number *x, const Number *L, long across, long k)
{
    long first = 0;

    for (; first < k; first += ROWS_IN_VECTOR) {
        const long end = first + ROWS_IN_VECTOR < k ? first + ROWS_IN_VECTOR : k;

        if (first > 0)
            TYPED(update)(end - first, x + first, L + first, across, x, first);
        for (long i = first + 1; i < end; i++) {
            Number sum = x[i];

            for (long j = first; j < i; j++)
                sum = TYPED(minus_product)(sum, L[i + j * across], x[j]);
            x[i] = sum;
        }
    }
    TYPED(update)(m - k, x + k, L + k, across, x, k);
}

static INLINED void TYPED(swap)(Number *x, Number *y, long across, long n)
{
    for (long j = 0; j < n * across; j += across) {
        const Number saved = x[j];

        x[j] = y[j];
        y[j] = saved;
    }
}

/* Divides column j by its pivot, below that. Returns false, with nothing done, for a zero. */
static INLINED bool TYPED(divide_by_pivot)(const Tile *A, long j, Number *diagonal)
{
    const double size = (double)TYPED(magnitude)(*diagonal);
    const bool single = is_single(A->type);
    const long count = (long)A->m - j - 1;

    if (size == 0)
        return false;
    if (size < smallest_ordinary(single) || size > largest_ordinary(single)) {
        tile_divide(tile_part(*A, (dim_t)j + 1, (dim_t)j, (dim_t)count, 1),
                    tile_get(*A, (dim_t)j, (dim_t)j));
        return true;
    }

    const Number factor = TYPED(reciprocal)(*diagonal);

    for (long i = 1; i <= count; i++)
        diagonal[i] = PARTS == 1 ? (Number){{diagonal[i].part[0] * factor.part[0]}}
                                 : TYPED(plus_product)((Number){{0}}, diagonal[i], factor);
    return true;
}

/* Left-looking, so that each column is written only in its own step. `pivots` may be NULL. */
VECTORIZED static FLA_Error TYPED(factor)(const Tile *A, int *pivots)
{
    Number *const first = tile_address(*A);
    const long m = (long)A->m;
    const long n = (long)A->n;
    const long across = (long)A->cs;
    FLA_Error zero_row = FLA_SUCCESS;

    for (long j = 0; j < n; j++) {
        Number *const column = first + j * across;

        if (j > 0)
            TYPED(eliminate)(m, column, first, across, j < m ? j : m);
        if (j >= m)
            continue;
        if (pivots) {
            pivots[j] = (int)TYPED(find_pivot)(column + j, m - j);
            TYPED(swap)(first + j, first + j + pivots[j], across, n);
        }
        if (!TYPED(divide_by_pivot)(A, j, column + j) && zero_row == FLA_SUCCESS)
            zero_row = (FLA_Error)j;
    }
    return zero_row;
}

#undef LANES
#undef ROWS_IN_VECTOR
#undef Unaligned
#undef Size
#undef Number
#undef REAL
#undef PARTS
#undef TYPED
#endif
