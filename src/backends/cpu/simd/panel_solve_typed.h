/*
 * Forward substitution with a right-hand side in each lane. Only the right-hand sides are packed,
 * in strips that the registers can hold ROWS rows of. The triangle is read where it lies, since
 * packing it would take as long as solving for a narrow panel. A part of kernels_typed.h.
 */
#ifdef LANES

#define ROWS         8
#define WIDEST_STRIP 3   /* in vectors */
#define SWEEP_DEPTH  128 /* in columns of L */

/* A strip of one vector is slow, so four become two and two. */
static inline long TYPED(strip_width)(long vectors_left)
{
    if (vectors_left <= WIDEST_STRIP)
        return vectors_left;
    return vectors_left == WIDEST_STRIP + 1 ? 2 : WIDEST_STRIP;
}

/* Moves `lanes` right-hand sides, from the j-th on, to or from the vectors X[0], X[step], ... */
TARGET static INLINED void TYPED(move_lanes)(bool packs, const System *system, long j, long lanes,
                                             Vector *X, long step)
{
    const Strided B = system->B;
    const long n = system->order;
    const REAL alpha = (REAL)system->alpha.real;
    REAL *const first = (REAL *)B.first + j * B.across;

    for (long i = 0; i < n && B.across == 1; i++) {
        if (packs)
            X[i * step] = alpha * (Vector)LOAD_WINDOW(first + i * B.down, first_lanes(lanes));
        else
            STORE_WINDOW(first + i * B.down, first_lanes(lanes), X[i * step]);
    }
    for (long i = 0; i < n && B.across != 1; i += LANES) {
        const long count = n - i < LANES ? n - i : LANES;
        const long lowest = B.down > 0 ? i : i + count - 1; /* in memory */
        REAL *const window = first + lowest * B.down;
        Vector *const x = X + lowest * step;
        Vector rows[LANES];

        FOR_UNROLLED (k, 0, LANES) {
            if (packs && k < lanes)
                rows[k] = alpha * (Vector)LOAD_WINDOW(window + k * B.across, first_lanes(count));
            else
                rows[k] = !packs && k < count ? x[k * B.down * step] : (Vector){0};
        }
        TYPED(transpose)(rows);
        FOR_UNROLLED (k, 0, LANES) {
            if (packs && k < count)
                x[k * B.down * step] = rows[k];
            else if (!packs && k < lanes)
                STORE_WINDOW(window + k * B.across, first_lanes(count), rows[k]);
        }
    }
}

TARGET static INLINED void TYPED(move_panel)(bool packs, const System *system, Vector *X)
{
    const long vectors = (system->nrhs + LANES - 1) / LANES;

    for (long v = 0, width = 0; v < vectors; v += width) {
        width = TYPED(strip_width)(vectors - v);
        for (long w = 0, j = v * LANES; w < width; w++, j += LANES) {
            const long lanes = system->nrhs - j < LANES ? system->nrhs - j : LANES;

            TYPED(move_lanes)(packs, system, j, lanes, X + v * system->order + w, width);
        }
    }
}

TARGET static INLINED Vector TYPED(in_all_lanes)(Strided L, long i, long k)
{
    return ((const REAL *)L.first)[i * L.down + k * L.across] - (Vector){0};
}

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

/* Called for every k, this reaches each cache line of the rows below L's first ROWS. */
TARGET static INLINED void TYPED(prefetch_next_rows)(Strided L, long k)
{
    const long i = ROWS + (L.down == 1 || L.down == -1 ? LANES : k & (ROWS - 1));

    prefetch_at((uintptr_t)L.first + (uintptr_t)(i * L.down + k * L.across) * sizeof(REAL));
}

/* Subtracts a strip's rows [first, end) from ROWS rows at i, and solves those if they are next. */
TARGET static INLINED void TYPED(update_rows)(Strided L, bool is_unit, long i, long first, long end,
                                              long width, Vector *X)
{
    Vector rows[ROWS][WIDEST_STRIP];

    L.first = (REAL *)L.first + i * L.down;
    FOR_UNROLLED (r, 0, ROWS) {
        FOR_UNROLLED (w, 0, width)
            rows[r][w] = (Vector){0};
    }
    for (long k = first; k < (end < i ? end : i); k++) {
        TYPED(prefetch_next_rows)(L, k);
        FOR_UNROLLED (r, 0, ROWS) {
            const Vector a = TYPED(in_all_lanes)(L, r, k);

            FOR_UNROLLED (w, 0, width)
                rows[r][w] = MINUS_PRODUCT(rows[r][w], a, X[k * width + w]);
        }
    }
    FOR_UNROLLED (r, 0, ROWS) {
        FOR_UNROLLED (w, 0, width)
            rows[r][w] += X[(i + r) * width + w];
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

    TYPED(move_panel)(true, system, workspace);
    if (L.down == 1)
        TYPED(sweep)(system, (Strided){L.first, 1, L.across, false}, workspace);
    else if (L.down == -1)
        TYPED(sweep)(system, (Strided){L.first, -1, L.across, false}, workspace);
    else
        TYPED(sweep)(system, L, workspace);
    TYPED(move_panel)(false, system, workspace);
}

#undef ROWS
#undef WIDEST_STRIP
#undef SWEEP_DEPTH
#endif
