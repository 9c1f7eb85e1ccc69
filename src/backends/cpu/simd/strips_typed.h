/*
 * A panel is packed with its columns as the lanes of vectors, in strips that the registers can hold
 * ROWS rows of. The matrix that multiplies it is not packed ahead, since that would take as long as
 * the product with a narrow panel. A part of kernels_typed.h.
 */
#ifdef LANES

#define ROWS         8
#define WIDEST_STRIP 3 /* in vectors */

/* A strip of one vector is slow, so four become two and two. */
static inline long TYPED(strip_width)(long vectors_left)
{
    if (vectors_left <= WIDEST_STRIP)
        return vectors_left;
    return vectors_left == WIDEST_STRIP + 1 ? 2 : WIDEST_STRIP;
}

/* The lanes of the vector that starts at column j. */
static inline long TYPED(lanes_from)(long j, long columns)
{
    return columns - j < LANES ? columns - j : LANES;
}

/* Packs alpha times the first columns of B as X[0], X[step], ..., or else unpacks those. */
TARGET static INLINED void TYPED(move_lanes)(bool packs, REAL alpha, Strided B, long n, long lanes,
                                             Vector *X, long step)
{
    REAL *const first = B.first;

    for (long i = 0; i < n && B.across == 1; i++) {
        if (packs)
            X[i * step] = alpha * (Vector)LOAD_WINDOW(first + i * B.down, first_lanes(lanes));
        else
            STORE_WINDOW(first + i * B.down, first_lanes(lanes), X[i * step]);
    }
    for (long i = 0; i < n && B.across != 1; i += LANES) {
        const long count = TYPED(lanes_from)(i, n);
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

/*
 * B steps by 1 across, or by 1 or -1 down. The strip that starts at vector v is at X + v n. Rows
 * that are contiguous go a few at a time, so that the processor can prefetch along them.
 */
TARGET static INLINED void TYPED(move_panel)(bool packs, REAL alpha, Strided B, long n,
                                             long columns, Vector *X)
{
    const long vectors = (columns + LANES - 1) / LANES;
    const long at_once = B.across == 1 && n > 8L * ROWS ? 2L * ROWS : n;

    for (long i = 0; i < n; i += at_once) {
        const long rows = n - i < at_once ? n - i : at_once;
        Strided part = {(REAL *)B.first + i * B.down, B.down, B.across, false};

        for (long v = 0, width = 0; v < vectors; v += width) {
            width = TYPED(strip_width)(vectors - v);
            for (long w = 0; w < width; w++) {
                const long lanes = TYPED(lanes_from)((v + w) * LANES, columns);
                Vector *const x = X + v * n + i * width + w;

                TYPED(move_lanes)(packs, alpha, part, rows, lanes, x, width);
                part.first = (REAL *)part.first + lanes * B.across;
            }
        }
    }
}

TARGET static void TYPED(pack_panel)(REAL alpha, Strided B, long n, long columns, Vector *X)
{
    TYPED(move_panel)(true, alpha, B, n, columns, X);
}

TARGET static INLINED Vector TYPED(in_all_lanes)(Strided A, long i, long k)
{
    return ((const REAL *)A.first)[i * A.down + k * A.across] - (Vector){0};
}

/* Over all k, this reaches each cache line of the rows below A's first ROWS. */
static INLINED uintptr_t TYPED(in_next_rows)(Strided A, long k)
{
    const long i = ROWS + (A.down == 1 || A.down == -1 ? LANES : k & (ROWS - 1));

    return (uintptr_t)A.first + (uintptr_t)(i * A.down + k * A.across) * sizeof(REAL);
}

TARGET static INLINED void TYPED(clear_sums)(long width, Vector sums[ROWS][WIDEST_STRIP])
{
    FOR_UNROLLED (r, 0, ROWS) {
        FOR_UNROLLED (w, 0, width)
            sums[r][w] = (Vector){0};
    }
}

/* Adds term k of A X, for a strip X. A's rows from `count` on are not read. */
TARGET static INLINED void TYPED(add_strip_term)(Strided A, long count, long k, long width,
                                                 const Vector *X, Vector sums[ROWS][WIDEST_STRIP])
{
    FOR_UNROLLED (r, 0, ROWS) {
        const Vector a = TYPED(in_all_lanes)(A, r < count ? r : 0, k);

        FOR_UNROLLED (w, 0, width)
            sums[r][w] = PLUS_PRODUCT(sums[r][w], a, X[k * width + w]);
    }
}

/* sums := A X, for the terms [first, end). */
TARGET static INLINED void TYPED(multiply_strip)(Strided A, long count, long first, long end,
                                                 long width, const Vector *X,
                                                 Vector sums[ROWS][WIDEST_STRIP])
{
    TYPED(clear_sums)(width, sums);
    for (long k = first; k < end; k++) {
        prefetch_at(TYPED(in_next_rows)(A, k));
        TYPED(add_strip_term)(A, count, k, width, X, sums);
    }
}

#include "backends/cpu/simd/panel_product_typed.h"
#include "backends/cpu/simd/panel_solve_typed.h"

#undef ROWS
#undef WIDEST_STRIP
#endif
