/* A product with a packed panel. A part of strips_typed.h. */
#ifdef WIDEST_STRIP

/* Updates `count` rows of C from the i-th on, in the strip that starts at vector v. */
TARGET static INLINED void TYPED(multiply_rows)(const PanelProduct *product, Strided A, long i,
                                                long count, long v, long width, const Vector *X)
{
    const REAL alpha = (REAL)product->alpha;
    const REAL beta = (REAL)product->beta;
    const long down = product->C.down;
    REAL *const C = (REAL *)product->C.first + i * down + v * LANES;
    Vector sums[ROWS][WIDEST_STRIP];

    for (long r = 0; r < count; r++) {
        FOR_UNROLLED (w, 0, width + 1)
            prefetch_at((uintptr_t)(C + r * down) + (uintptr_t)w * sizeof(Vector));
    }
    A.first = (REAL *)A.first + i * A.down;
    TYPED(multiply_strip)(A, count, 0, product->terms, width, X + v * product->terms, sums);
    FOR_UNROLLED (w, 0, width) {
        const LaneSet used = first_lanes(TYPED(lanes_from)((v + w) * LANES, product->columns));

        FOR_UNROLLED (r, 0, ROWS) {
            if (r >= count)
                break;

            REAL *const c = C + r * down + w * LANES;
            const Vector old = beta * (Vector)LOAD_WINDOW(c, beta == 0 ? 0 : used);

            STORE_WINDOW(c, used, PLUS_PRODUCT(old, alpha - (Vector){0}, sums[r][w]));
        }
    }
}

TARGET static INLINED void TYPED(multiply_strips)(const PanelProduct *product, Strided A, long i,
                                                  long count, const Vector *X)
{
    const long vectors = (product->columns + LANES - 1) / LANES;

    for (long v = 0, width = 0; v < vectors; v += width) {
        width = TYPED(strip_width)(vectors - v);
        FOR_UNROLLED (constant, 1, WIDEST_STRIP + 1) {
            if (width == constant)
                TYPED(multiply_rows)(product, A, i, count, v, constant, X);
        }
    }
}

TARGET static void TYPED(update_panel)(const PanelProduct *product, void *workspace)
{
    const Strided A = product->A;
    long i = 0;

    TYPED(pack_panel)(1, product->B, product->terms, product->columns, workspace);
    for (; i + ROWS <= product->rows && A.down == 1; i += ROWS)
        TYPED(multiply_strips)(product, (Strided){A.first, 1, A.across, false}, i, ROWS, workspace);
    for (; i + ROWS <= product->rows && A.across == 1; i += ROWS)
        TYPED(multiply_strips)(product, (Strided){A.first, A.down, 1, false}, i, ROWS, workspace);
    for (; i < product->rows; i += ROWS) {
        const long count = product->rows - i < ROWS ? product->rows - i : ROWS;

        TYPED(multiply_strips)(product, A, i, count, workspace);
    }
}

#endif
