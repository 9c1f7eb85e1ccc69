/* Forward substitution on a packed panel of right-hand sides. A part of strips_typed.h. */
#ifdef WIDEST_STRIP

#define SWEEP_DEPTH    128 /* in columns of L */
#define COPY_DEPTH     64  /* the same, where L is copied */
#define LARGEST_CACHED 256 /* an L of this order stays in the cache, and is not worth copying */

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

/* Subtracts the sums from a strip's rows at i, where L starts. Solves them if i < end. */
TARGET static INLINED void TYPED(finish_rows)(Strided L, bool is_unit, long i, long end, long width,
                                              Vector rows[][WIDEST_STRIP], Vector *X)
{
    /* Otherwise the compiler steps all the addresses below from strip to strip, on the stack. */
    __asm__("" : "+r"(i), "+r"(L.across), "+r"(X));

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

/* Subtracts a strip's rows [first, end) from ROWS rows at i, and solves those if they are next. */
TARGET static INLINED void TYPED(update_rows)(Strided L, bool is_unit, long i, long first, long end,
                                              long width, Vector *X)
{
    Vector sums[ROWS][WIDEST_STRIP];

    L.first = (REAL *)L.first + i * L.down;
    TYPED(multiply_strip)(L, ROWS, first, end < i ? end : i, width, X, sums);
    TYPED(finish_rows)(L, is_unit, i, end, width, sums, X);
}

/* Term k, from the copy or else from A, which then fills the copy. A steps down by 1 or -1. */
TARGET static INLINED void TYPED(add_copied_term)(bool fills, Strided A, REAL *copy, long k,
                                                  long width, const Vector *X,
                                                  Vector sums[ROWS][WIDEST_STRIP])
{
    const long lowest = A.down > 0 ? 0 : 1 - ROWS; /* in memory */

    if (fills) {
        prefetch_for_later(TYPED(in_next_rows)(A, k));
        memcpy(copy + k * ROWS, (REAL *)A.first + lowest + k * A.across, ROWS * sizeof(REAL));
    } else {
        A = (Strided){copy - lowest, A.down, ROWS, false};
    }
    TYPED(add_strip_term)(A, ROWS, k, width, X, sums);
}

/* As update_rows. Such a large panel may outgrow the cache, so its rows are prefetched. */
TARGET static INLINED void TYPED(update_by_copy)(bool fills, Strided L, REAL *copy, bool is_unit,
                                                 long i, long first, long end, long width,
                                                 Vector *X)
{
    const Strided A = {(REAL *)L.first + i * L.down + first * L.across, L.down, L.across, false};
    const uintptr_t bytes_per_term = (uintptr_t)width * ROWS * sizeof(Vector) / COPY_DEPTH;
    const long terms = (end < i ? end : i) - first;
    Vector sums[ROWS][WIDEST_STRIP];

    TYPED(clear_sums)(width, sums);
    if (terms % 2 == 1)
        TYPED(add_copied_term)(fills, A, copy, 0, width, X + first * width, sums);
    for (long k = terms % 2; k < terms; k += 2) {
        prefetch_at((uintptr_t)(X + i * width) + (uintptr_t)k * bytes_per_term);
        TYPED(add_copied_term)(fills, A, copy, k, width, X + first * width, sums);
        TYPED(add_copied_term)(fills, A, copy, k + 1, width, X + first * width, sums);
    }
    L.first = (REAL *)L.first + i * L.down;
    TYPED(finish_rows)(L, is_unit, i, end, width, sums, X);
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
TARGET static INLINED void TYPED(sweep)(const System *system, Strided L, bool copies, Vector *X)
{
    const long n = system->order;
    const long vectors = (system->nrhs + LANES - 1) / LANES;
    const long top = n % ROWS;
    const long depth = copies ? COPY_DEPTH : SWEEP_DEPTH;
    _Alignas(Vector) REAL copy[(COPY_DEPTH + ROWS) * ROWS];

    for (long v = 0; v < vectors; v += TYPED(strip_width)(vectors - v))
        TYPED(solve_top)(system, top, TYPED(strip_width)(vectors - v), X + v * n);
    for (long first = 0, end = top + depth; first < n; first = end, end += depth) {
        for (long i = first > top ? first : top; i < n; i += ROWS) {
            for (long v = 0, width = 0; v < vectors; v += width) {
                const bool is_unit = system->is_unit;

                width = TYPED(strip_width)(vectors - v);
                FOR_UNROLLED (w, copies ? 2 : 1, WIDEST_STRIP + 1) {
                    if (width == w && !copies)
                        TYPED(update_rows)(L, is_unit, i, first, end, w, X + v * n);
                    else if (width == w && v == 0)
                        TYPED(update_by_copy)(true, L, copy, is_unit, i, first, end, w, X);
                    else if (width == w)
                        TYPED(update_by_copy)(false, L, copy, is_unit, i, first, end, w, X + v * n);
                }
            }
        }
    }
}

/*
 * Long columns, above all those of 2048 numbers, map to a few sets of the caches. Each strip would
 * fetch its rows of L again, so the first strip leaves a copy for the others. Of several strips,
 * none has only one vector.
 */
TARGET OUT_OF_LINE static void TYPED(sweep_by_copies)(const System *system, Vector *X)
{
    const Strided L = system->L;

    if (L.down == 1)
        TYPED(sweep)(system, (Strided){L.first, 1, L.across, false}, true, X);
    else
        TYPED(sweep)(system, (Strided){L.first, -1, L.across, false}, true, X);
}

/* A constant step down saves the registers that the rows' addresses would take. */
TARGET static void TYPED(solve_system)(const System *system, void *workspace)
{
    const Strided L = system->L;

    TYPED(pack_panel)((REAL)system->alpha.real, system->B, system->order, system->nrhs, workspace);
    if (labs(L.down) == 1 && system->order > LARGEST_CACHED && system->nrhs > WIDEST_STRIP * LANES)
        TYPED(sweep_by_copies)(system, workspace);
    else if (L.down == 1)
        TYPED(sweep)(system, (Strided){L.first, 1, L.across, false}, false, workspace);
    else if (L.down == -1)
        TYPED(sweep)(system, (Strided){L.first, -1, L.across, false}, false, workspace);
    else
        TYPED(sweep)(system, L, false, workspace);
    TYPED(move_panel)(false, 1, system->B, system->order, system->nrhs, workspace);
}

#undef SWEEP_DEPTH
#undef COPY_DEPTH
#undef LARGEST_CACHED
#endif
