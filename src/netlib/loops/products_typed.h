/* Products of a matrix and a vector, where the loops spend their time. A part of loops_typed.h. */
#ifdef FROM

#define Vector    TYPED(Vector)
#define IN_VECTOR (LANES / PARTS) /* numbers */

typedef Vector TYPED(Unaligned) __attribute__((aligned(sizeof(REAL)), may_alias));

#define VECTOR_AT(A, i, j) (*(TYPED(Unaligned) *)TYPED(at)(A, i, j))

/* Exchanges the parts of each complex number. */
static INLINED void TYPED(swap_parts)(Vector *v)
{
    const Vector before = *v;

    FOR_UNROLLED (k, 0, LANES)
        (*v)[k] = before[k ^ 1];
}

/* Multiplies the real parts by one factor, and the imaginary parts by another. */
static INLINED void TYPED(scale_parts)(REAL real, REAL imag, Vector *v)
{
    Vector factors = {0};

    FOR_UNROLLED (k, 0, LANES)
        factors[k] = k % PARTS ? imag : real;
    *v *= factors;
}

static INLINED void TYPED(add_by_scalars)(const Product *p, long first_column)
{
    for (long i = 0; i < p->m; i++) {
        Number sum = *TYPED(at)(p->y, i, 0);

        for (long j = first_column; j < p->n; j++)
            sum = TYPED(plus_product)(sum, TYPED(get)(p->A, i, j),
                                      TYPED(times_real)((REAL)p->sign, TYPED(get)(p->x, j, 0)));
        *TYPED(at)(p->y, i, 0) = sum;
    }
}

/* results := so many vectors of y + sign A x from row i down, with the columns first to end. */
static INLINED void TYPED(add_vectors)(long count, const Product *p, long i, long first, long end,
                                       TYPED(Unaligned) results[])
{
    const REAL sign = (REAL)p->sign;
    const REAL imag_sign = p->A.conj ? -sign : sign;
    Vector sums[2][PARTS] = {0}; /* of A times each part of x */

    for (long j = first; j < end; j++) {
        const Number x = TYPED(get)(p->x, j, 0);

        FOR_UNROLLED (v, 0, count) {
            FOR_UNROLLED (part, 0, PARTS)
                sums[v][part] += VECTOR_AT(p->A, i + v * IN_VECTOR, j) * x.part[part];
        }
    }
    FOR_UNROLLED (v, 0, count) {
        TYPED(scale_parts)(sign, imag_sign, &sums[v][0]);
        if (PARTS == 2) {
            TYPED(swap_parts)(&sums[v][PARTS - 1]);
            TYPED(scale_parts)(-imag_sign, sign, &sums[v][PARTS - 1]);
            sums[v][0] += sums[v][PARTS - 1];
        }
        results[v] = VECTOR_AT(p->y, i + v * IN_VECTOR, 0) + sums[v][0];
    }
}

/* The columns of A and y have no gaps. A last vector that overlaps another is computed first. */
static INLINED void TYPED(add_by_columns)(Product p)
{
    if (p.y.down < 0) {
        p.A = TYPED(upside_down)(p.A, p.m);
        p.y = TYPED(upside_down)(p.y, p.m);
    }
    p.A.down = p.y.down = PARTS;
    for (long first = 0; first < p.n; first += 2L * BLOCK) {
        const long end = first + 2L * BLOCK < p.n ? first + 2L * BLOCK : p.n;
        TYPED(Unaligned) last = {0};
        long i = 0;

        if (p.m % IN_VECTOR != 0)
            TYPED(add_vectors)(1, &p, p.m - IN_VECTOR, first, end, &last);
        for (; i + 2 * IN_VECTOR <= p.m; i += 2 * IN_VECTOR)
            TYPED(add_vectors)(2, &p, i, first, end, &VECTOR_AT(p.y, i, 0));
        if (i + IN_VECTOR <= p.m)
            TYPED(add_vectors)(1, &p, i, first, end, &VECTOR_AT(p.y, i, 0));
        if (p.m % IN_VECTOR != 0)
            VECTOR_AT(p.y, p.m - IN_VECTOR, 0) = last;
    }
}

/* So many rows from row i down, as far as whole vectors reach along them. */
static INLINED void TYPED(add_dots)(long count, const Product *p, long i)
{
    Vector sums[4][PARTS] = {0}; /* of each part of the results */

    for (long j = 0; j + IN_VECTOR <= p->n; j += IN_VECTOR) {
        Vector x[PARTS];

        FOR_UNROLLED (part, 0, PARTS)
            x[part] = VECTOR_AT(p->x, j, 0);
        if (PARTS == 2) {
            const REAL a_sign = p->A.conj ? -1 : 1;
            const REAL x_sign = p->x.conj ? -1 : 1;

            TYPED(scale_parts)(1, -a_sign * x_sign, &x[0]);
            TYPED(swap_parts)(&x[PARTS - 1]);
            TYPED(scale_parts)(x_sign, a_sign, &x[PARTS - 1]);
        }
        FOR_UNROLLED (r, 0, count) {
            FOR_UNROLLED (part, 0, PARTS)
                sums[r][part] += VECTOR_AT(p->A, i + r, j) * x[part];
        }
    }
    FOR_UNROLLED (r, 0, count) {
        FOR_UNROLLED (part, 0, PARTS) {
            const Vector v = sums[r][part];
            REAL sum = (v[0] + v[2]) + (v[1] + v[3]);

            if (LANES == 8)
                sum += (v[LANES - 4] + v[LANES - 2]) + (v[LANES - 3] + v[LANES - 1]);
            TYPED(at)(p->y, i + r, 0)->part[part] += (REAL)p->sign * sum;
        }
    }
}

/* The rows of A, and x, have no gaps. */
static INLINED void TYPED(add_by_rows)(Product p)
{
    long i = 0;

    if (p.x.down < 0) {
        p.A = flipped(TYPED(upside_down)(flipped(p.A), p.n));
        p.x = TYPED(upside_down)(p.x, p.n);
    }
    p.A.across = p.x.down = PARTS;
    for (; i + 4 <= p.m; i += 4)
        TYPED(add_dots)(4, &p, i);
    for (; i < p.m; i++)
        TYPED(add_dots)(1, &p, i);
    if (p.n % IN_VECTOR != 0)
        TYPED(add_by_scalars)(&p, p.n - p.n % IN_VECTOR);
}

FUSED static void TYPED(add_long_product)(const Product *p)
{
    if (labs(p->A.down) == PARTS && p->y.down == p->A.down && p->m >= IN_VECTOR) {
        TYPED(add_by_columns)(*p);
    } else if (labs(p->A.across) == PARTS && p->x.down == p->A.across && p->n >= IN_VECTOR) {
        TYPED(add_by_rows)(*p);
    } else {
        /* A few columns at a time stay in the cache. */
        for (Product part = *p; part.n > 0; part.n -= BLOCK)
            TYPED(add_by_scalars)(&part, part.n > BLOCK ? part.n - BLOCK : 0);
    }
}

/* y += sign A x, for an m by n matrix A. */
static INLINED void TYPED(add_product)(int sign, long m, long n, Strided A, Strided x, Strided y)
{
    if (m * n * PARTS > 2L * BLOCK)
        TYPED(add_long_product)(&(Product){sign, m, n, A, x, y});
    else if (n > 0)
        TYPED(add_by_scalars)(&(Product){sign, m, n, A, x, y}, 0);
}

#undef Vector
#undef IN_VECTOR
#undef VECTOR_AT
#endif
