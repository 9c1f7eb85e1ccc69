/* One block of a small product, in registers. A part of small_products_typed.h. */
#ifdef NUMBERS

TARGET static INLINED Vector TYPED(in_pairs)(REAL even, REAL odd)
{
    return (Vector)ZIP_LOW(even - (Vector){0}, odd - (Vector){0});
}

/* A real factor does not mix the parts, so that one infinity makes no NaN. */
TARGET static INLINED Vector TYPED(times)(Scalar factor, Vector x)
{
    const Vector product = (REAL)factor.real * x;

    if (PARTS == 1 || factor.imag == 0)
        return product;

    const REAL imag = (REAL)factor.imag;

    return PLUS_PRODUCT(product, TYPED(in_pairs)(-imag, imag), SWAP_PAIRS(x));
}

/* A sum of products a b, from the sums of a times each part of b. */
TARGET static INLINED Vector TYPED(joined)(const Vector sums[PARTS], bool conj_a, bool conj_b)
{
    if (PARTS == 1)
        return sums[0];

    const REAL a = conj_a ? -1 : 1;
    const REAL b = conj_b ? -1 : 1;

    return PLUS_PRODUCT(sums[0] * TYPED(in_pairs)(1, a), SWAP_PAIRS(sums[PARTS - 1]),
                        TYPED(in_pairs)(-a * b, b));
}

/* The last vector of a row or a column has only the lanes `last`. */
TARGET static INLINED Vector TYPED(load_vector)(const REAL *from, bool is_last, LaneSet last)
{
    Vector whole;

    if (is_last)
        return LOAD_WINDOW(from, last);
    memcpy(&whole, from, sizeof whole);
    return whole;
}

/* The block of C at c := alpha `block` + beta C. */
TARGET static INLINED void TYPED(store_block)(const SmallProduct *p, long vectors, long columns,
                                              LaneSet last, Vector block[][BLOCK_VECTORS], REAL *c)
{
    const long across = p->C.across;

    FOR_UNROLLED (w, 0, columns) {
        FOR_UNROLLED (v, 0, vectors)
            block[w][v] = TYPED(times)(*p->alpha, block[w][v]);
    }
    if (!is_zero(*p->beta)) {
        FOR_UNROLLED (w, 0, columns) {
            FOR_UNROLLED (v, 0, vectors)
                block[w][v] += TYPED(times)(*p->beta, TYPED(load_vector)(c + w * across + v * LANES,
                                                                         v + 1 == vectors, last));
        }
    }
    FOR_UNROLLED (w, 0, columns) {
        FOR_UNROLLED (v, 0, vectors)
            STORE_WINDOW(c + w * across + v * LANES, v + 1 < vectors ? first_lanes(LANES) : last,
                         block[w][v]);
    }
}

/* Adds term k to each sum of a block, whose columns of B start at b. */
TARGET static INLINED void TYPED(add_term)(const SmallProduct *p, long vectors, long columns,
                                           LaneSet last, const REAL *b, long k,
                                           Vector sums[][BLOCK_VECTORS][PARTS])
{
    FOR_UNROLLED (v, 0, vectors) {
        const Vector x = TYPED(load_vector)((const REAL *)p->A.first + k * p->A.across + v * LANES,
                                            v + 1 == vectors, last);

        FOR_UNROLLED (w, 0, columns * PARTS) {
            const REAL y = b[k * p->B.down + w / PARTS * p->B.across + w % PARTS];
            Vector *sum = &sums[w / PARTS][v][w % PARTS];

            *sum = PLUS_PRODUCT(*sum, x, y - (Vector){0});
        }
    }
}

/* Updates the block of C at c. A short column has several partial sums, which hide the latency. */
TARGET static INLINED void TYPED(small_block)(const SmallProduct *p, long vectors, long columns,
                                              LaneSet last, const REAL *b, REAL *c)
{
    const long ways = columns == 1 && vectors <= 2 ? 4 / PARTS : 1;
    Vector sums[BLOCK_COLUMNS(1)][BLOCK_VECTORS][PARTS] = {0};
    Vector block[BLOCK_COLUMNS(1)][BLOCK_VECTORS] = {0};
    long k = 0;

    if (ways > 1 && p->terms >= 2 * ways) {
        for (; k + ways <= p->terms; k += ways) {
            FOR_UNROLLED (way, 0, ways)
                TYPED(add_term)(p, vectors, 1, last, b, k + way, &sums[way]);
        }
        FOR_UNROLLED (way, 1, ways) {
            FOR_UNROLLED (v, 0, vectors * PARTS)
                sums[0][v / PARTS][v % PARTS] += sums[way][v / PARTS][v % PARTS];
        }
    }
    for (; k < p->terms; k++)
        TYPED(add_term)(p, vectors, columns, last, b, k, sums);
    FOR_UNROLLED (w, 0, columns) {
        FOR_UNROLLED (v, 0, vectors)
            block[w][v] = TYPED(joined)(sums[w][v], p->A.conj, p->B.conj);
    }
    TYPED(store_block)(p, vectors, columns, last, block, c);
}

/* The blocks from column `first` to before `end`. Only the widest shape has more than one. */
TARGET static INLINED void TYPED(small_blocks)(const SmallProduct *given, long vectors,
                                               long columns, LaneSet last, long first, long end)
{
    /* No store can change these copies, so what follows from them is computed once. */
    const Scalar alpha = *given->alpha;
    const Scalar beta = *given->beta;
    const SmallProduct p = {given->A, given->B, given->C, given->terms, &alpha, &beta};

    do {
        const REAL *b = (const REAL *)p.B.first + first * p.B.across;
        REAL *c = (REAL *)p.C.first + first * p.C.across;

        TYPED(small_block)(&p, vectors, columns, last, b, c);
        first += columns;
    } while (columns == BLOCK_COLUMNS(vectors) && first < end);
}

/* Each shape that fits has a function of its own, which prepares for no other. */
#define FITS(v, w) ((v) <= BLOCK_VECTORS && (w) <= BLOCK_COLUMNS(v))
#define DEFINE_SHAPE(v, w)                                                                         \
    TARGET static void TYPED(block_##v##_by_##w)(const SmallProduct *p, LaneSet last, long first,  \
                                                 long end)                                         \
    {                                                                                              \
        if (FITS(v, w))                                                                            \
            TYPED(small_blocks)(p, v, w, last, first, end);                                        \
    }
#define LIST_SHAPE(v, w) [v][w] = FITS(v, w) ? TYPED(block_##v##_by_##w) : NULL,
#define NARROW(F, v)     F(v, 1) F(v, 2) F(v, 3) F(v, 4)
#define WIDE(F, v)       F(v, 5) F(v, 6) F(v, 7) F(v, 8)
#define EACH_SHAPE(F)    NARROW(F, 1) WIDE(F, 1) NARROW(F, 2) WIDE(F, 2) NARROW(F, 3) NARROW(F, 4)

EACH_SHAPE(DEFINE_SHAPE)

/* By the vectors down a block, and its columns. */
static __typeof__(TYPED(block_1_by_1)) *const TYPED(shapes)[4 + 1][8 + 1] = {
    EACH_SHAPE(LIST_SHAPE)};

#undef FITS
#undef DEFINE_SHAPE
#undef LIST_SHAPE
#undef NARROW
#undef WIDE
#undef EACH_SHAPE

/* Lane l of the result is the sum of the lanes of sums[l]. It shuffles as `transpose` does. */
TARGET static INLINED Vector TYPED(add_lanes)(Vector sums[LANES])
{
    FOR_UNROLLED (round, 1, __builtin_ctzl(LANES) + 1) {
        const long apart = (long)(16 / sizeof(REAL)) >> round;

        FOR_UNROLLED (pair, 0, LANES >> round) {
            const long i = apart > 1 ? pair / apart * 2 * apart + pair % apart : 2 * pair;
            const Vector a = sums[i];
            const Vector b = sums[i + (apart > 1 ? apart : 1)];

            sums[pair] = apart > 0 ? (Vector)ZIP_LOW(a, b) + (Vector)ZIP_HIGH(a, b)
                                   : (Vector)EVEN_SEGMENTS(a, b) + (Vector)ODD_SEGMENTS(a, b);
        }
    }
    return sums[0];
}

/* Adds a vector of terms, from real k on, to the sums of so many rows of A at `a`. */
TARGET static INLINED void TYPED(add_dot_terms)(const SmallProduct *p, const REAL *a, long rows,
                                                long k, bool is_last, LaneSet last,
                                                Vector sums[LANES])
{
    Vector x[PARTS] = {TYPED(load_vector)((const REAL *)p->B.first + k, is_last, last)};

    if (PARTS == 2) {
        const REAL sign_a = p->A.conj ? -1 : 1;
        const REAL sign_b = p->B.conj ? -1 : 1;

        x[PARTS - 1] = SWAP_PAIRS(x[0]) * TYPED(in_pairs)(sign_b, sign_a);
        x[0] *= TYPED(in_pairs)(1, -sign_a * sign_b);
    }
    FOR_UNROLLED (i, 0, NUMBERS) {
        if (i >= rows)
            continue;

        const Vector y = TYPED(load_vector)(a + i * p->A.down + k, is_last, last);

        FOR_UNROLLED (part, 0, PARTS)
            sums[i * PARTS + part] = PLUS_PRODUCT(sums[i * PARTS + part], y, x[part]);
    }
}

/* Up to NUMBERS rows of a row-major A, from `a` on, times a contiguous column B. */
TARGET static INLINED Vector TYPED(dot_products)(const SmallProduct *p, const REAL *a, long rows)
{
    const long reals = p->terms * PARTS;
    Vector sums[LANES] = {0};
    long k = 0;

    for (; k + LANES < reals; k += LANES)
        TYPED(add_dot_terms)(p, a, rows, k, false, 0, sums);
    TYPED(add_dot_terms)(p, a, rows, k, true, first_lanes(reals - k), sums);
    return TYPED(add_lanes)(sums);
}

#endif
