/* A product with a packed panel. A part of strips_typed.h. */
#ifdef WIDEST_STRIP

/*
 * As multiply_strip, for ROWS contiguous rows of A. Those stay in the cache, so only the first
 * strip prefetches the next ones. The others prefetch their own next terms.
 */
TARGET static INLINED void TYPED(multiply_by_rows)(bool is_first, Strided A, long terms, long width,
                                                   const Vector *X, Vector sums[ROWS][WIDEST_STRIP])
{
    const long lead = 8; /* in terms */
    const long lines = is_first ? 2 : 2 * width;

    TYPED(clear_sums)(width, sums);
    if (terms % 2 == 1)
        TYPED(add_strip_term)(A, ROWS, 0, width, X, sums);
    for (long k = terms % 2; k < terms; k += 2) {
        FOR_UNROLLED (line, 0, lines) {
            if (is_first)
                prefetch_for_later(TYPED(in_next_rows)(A, k + line));
            else
                prefetch_at((uintptr_t)X + (uintptr_t)((k + lead) * width + line) * sizeof(Vector));
        }
        TYPED(add_strip_term)(A, ROWS, k, width, X, sums);
        TYPED(add_strip_term)(A, ROWS, k + 1, width, X, sums);
    }
}

/* Updates `count` rows of C from the i-th on, in the strip that starts at vector v. */
TARGET static INLINED void TYPED(multiply_rows)(const PanelProduct *product, Strided A,
                                                bool by_rows, long i, long count, long v,
                                                long width, const Vector *X)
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
    X += v * product->terms;
    if (!by_rows)
        TYPED(multiply_strip)(A, count, 0, product->terms, width, X, sums);
    else if (v == 0)
        TYPED(multiply_by_rows)(true, A, product->terms, width, X, sums);
    else
        TYPED(multiply_by_rows)(false, A, product->terms, width, X, sums);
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

TARGET static INLINED void TYPED(multiply_strips)(const PanelProduct *product, Strided A,
                                                  bool by_rows, long i, long count, const Vector *X)
{
    const long vectors = (product->columns + LANES - 1) / LANES;

    for (long v = 0, width = 0; v < vectors; v += width) {
        width = TYPED(strip_width)(vectors - v);
        FOR_UNROLLED (constant, 1, WIDEST_STRIP + 1) {
            if (width == constant)
                TYPED(multiply_rows)(product, A, by_rows, i, count, v, constant, X);
        }
    }
}

TARGET static void TYPED(update_panel)(const PanelProduct *product, void *workspace)
{
    const Strided A = product->A;
    const Strided as_columns = {A.first, 1, A.across, false};
    const Strided as_rows = {A.first, A.down, 1, false};
    long i = 0;

    TYPED(pack_panel)(1, product->B, product->terms, product->columns, workspace);
    for (; i + ROWS <= product->rows && A.down == 1; i += ROWS)
        TYPED(multiply_strips)(product, as_columns, false, i, ROWS, workspace);
    for (; i + ROWS <= product->rows && A.across == 1; i += ROWS)
        TYPED(multiply_strips)(product, as_rows, true, i, ROWS, workspace);
    for (; i < product->rows; i += ROWS) {
        const long count = product->rows - i < ROWS ? product->rows - i : ROWS;

        TYPED(multiply_strips)(product, A, false, i, count, workspace);
    }
}

#endif
