/* Forward substitution on a packed panel of right-hand sides. A part of strips_typed.h. */
#ifdef WIDEST_STRIP

#define SWEEP_DEPTH 128 /* in columns of L */

/* Row r of `rows` := its solution. L starts at their diagonal block. */
TARGET static INLINED void TYPED(solve_row)(Strided L, bool is_unit, long r, long width,
                                            Vector rows[][WIDEST_STRIP])
{
    const REAL reciprocal = is_unit ? 1 : 1 / TYPED(in_all_lanes)(L, r, r)[0];

    FOR_UNROLLED (k, 0, r) {
        FOR_UNROLLED (w, 0, width)
            rows[r][w] = MINUS_PRODUCT(rows[r][w], TYPED(in_all_lanes)(L, r, k), rows[k][w]);
    }
    FOR_UNROLLED (w, 0, width)
        rows[r][w] *= reciprocal;
}

/* Subtracts a strip's rows [first, end) from ROWS rows at i, and solves those if they are next. */
TARGET static INLINED void TYPED(update_rows)(Strided L, bool is_unit, long i, long first, long end,
                                              long width, Vector *X)
{
    Vector rows[ROWS][WIDEST_STRIP];

    L.first = (REAL *)L.first + i * L.down;
    TYPED(multiply_strip)(L, ROWS, first, end < i ? end : i, width, X, rows);
    FOR_UNROLLED (r, 0, ROWS) {
        FOR_UNROLLED (w, 0, width)
            rows[r][w] = X[(i + r) * width + w] - rows[r][w];
    }
    if (i < end) {
        L.first = (REAL *)L.first + i * L.across;
        FOR_UNROLLED (r, 0, ROWS)
            TYPED(solve_row)(L, is_unit, r, width, rows);
    }
    FOR_UNROLLED (r, 0, ROWS) {
        FOR_UNROLLED (w, 0, width)
            X[(i + r) * width + w] = rows[r][w];
    }
}

/* The first rows, which are fewer than ROWS. */
TARGET static void TYPED(solve_top)(const System *system, long count, long width, Vector *X)
{
    for (long i = 0; i < count; i++) {
        const REAL reciprocal = system->is_unit ? 1 : 1 / TYPED(in_all_lanes)(system->L, i, i)[0];

        for (Vector *x = X; x < X + width; x++) {
            for (long k = 0; k < i; k++)
                x[i * width] =
                    MINUS_PRODUCT(x[i * width], TYPED(in_all_lanes)(system->L, i, k), x[k * width]);
            x[i * width] *= reciprocal;
        }
    }
}

/* One block of L's columns after another, so that the solved rows that it needs stay in cache. */
TARGET static INLINED void TYPED(sweep)(const System *system, Strided L, Vector *X)
{
    const long n = system->order;
    const long vectors = (system->nrhs + LANES - 1) / LANES;
    const long top = n % ROWS;

    for (long v = 0; v < vectors; v += TYPED(strip_width)(vectors - v))
        TYPED(solve_top)(system, top, TYPED(strip_width)(vectors - v), X + v * n);
    for (long first = 0, end = top + SWEEP_DEPTH; first < n; first = end, end += SWEEP_DEPTH) {
        for (long i = first > top ? first : top; i < n; i += ROWS) {
            for (long v = 0, width = 0; v < vectors; v += width) {
                width = TYPED(strip_width)(vectors - v);
                FOR_UNROLLED (constant, 1, WIDEST_STRIP + 1) {
                    if (width == constant)
                        TYPED(update_rows)(L, system->is_unit, i, first, end, constant, X + v * n);
                }
            }
        }
    }
}

/* A constant step down saves the registers that the rows' addresses would take. */
TARGET static void TYPED(solve_system)(const System *system, void *workspace)
{
    const Strided L = system->L;

    TYPED(pack_panel)((REAL)system->alpha.real, system->B, system->order, system->nrhs, workspace);
    if (L.down == 1)
        TYPED(sweep)(system, (Strided){L.first, 1, L.across, false}, workspace);
    else if (L.down == -1)
        TYPED(sweep)(system, (Strided){L.first, -1, L.across, false}, workspace);
    else
        TYPED(sweep)(system, L, workspace);
    TYPED(move_panel)(false, 1, system->B, system->order, system->nrhs, workspace);
}

#undef SWEEP_DEPTH
#endif
