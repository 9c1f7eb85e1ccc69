/* A small triangle on several columns at once, side by side in vectors. A part of loops_typed.h. */
#ifdef FROM

#define IN_QUARTER ((long)(sizeof(Quarter) / sizeof(Number))) /* numbers */
#define WIDTH      (4 * IN_QUARTER)                           /* the columns of a panel */
#define ROWS       (4 / PARTS) /* at once. Their eight sums keep the multipliers busy. */
#define Half       TYPED(Vector)
#define Row        TYPED(Row)

typedef union Row {
    Half half[2];
    Quarter quarter[4];
} Row;

/* Of a square block, with a quarter for each column. */
static INLINED void TYPED(transpose)(Quarter block[])
{
    if (IN_QUARTER == 4) {
        interleave_words(&block[0], &block[1]);
        interleave_words(&block[2], &block[3]);
        interleave_pairs(&block[0], &block[2]);
        interleave_pairs(&block[1], &block[3]);

        const Quarter second = block[2];

        block[2] = block[1];
        block[1] = second;
    } else if (IN_QUARTER == 2) {
        interleave_pairs(&block[0], &block[1]);
    }
}

/* Copies a square block of B, which starts at this corner, to or from one quarter of some rows. */
static INLINED void TYPED(copy_block)(bool packs, REAL *corner, long across, Row X[], long step,
                                      long quarter)
{
    Quarter block[4];

    FOR_UNROLLED (k, 0, IN_QUARTER)
        block[k] = packs ? *(Quarter *)(corner + k * across) : X[k * step].quarter[quarter];
    TYPED(transpose)(block);
    FOR_UNROLLED (k, 0, IN_QUARTER)
        *(packs ? &X[k * step].quarter[quarter] : (Quarter *)(corner + k * across)) = block[k];
}

/* Where a quarter starts, among n columns. One that would pass the edge overlaps another. */
static INLINED long TYPED(first_column)(long quarter, long n)
{
    return (quarter + 1) * IN_QUARTER <= n ? quarter * IN_QUARTER : n - IN_QUARTER;
}

/* Copies an m by n matrix B, whose rows have no gaps, to or from so many halves of X. */
static INLINED void TYPED(copy_rows)(bool packs, long halves, long m, long n, Strided B, Row X[])
{
    const bool is_whole = n == 2 * halves * IN_QUARTER;

    B.across = PARTS;
    for (long i = 0; is_whole && i < m; i++) {
        FOR_UNROLLED (h, 0, halves) {
            TYPED(Unaligned) *in_B = (TYPED(Unaligned) *)TYPED(at)(B, i, 0) + h;

            if (packs)
                X[i].half[h] = *in_B;
            else
                *in_B = X[i].half[h];
        }
    }
    for (long i = 0; !is_whole && i < m; i++) {
        FOR_UNROLLED (q, 0, 2 * halves) {
            Quarter *in_B = (Quarter *)TYPED(at)(B, i, TYPED(first_column)(q, n));

            *(packs ? &X[i].quarter[q] : in_B) = packs ? *in_B : X[i].quarter[q];
        }
    }
}

/* The same where the columns have no gaps. The last two blocks of rows may overlap. */
static INLINED void TYPED(copy_columns)(bool packs, long halves, long m, long n, Strided B, Row X[])
{
    const long step = B.down < 0 ? -1 : 1;
    REAL *const top = (REAL *)TYPED(at)(B, step < 0 ? m - 1 : 0, 0);
    long offsets[4];

    FOR_UNROLLED (q, 0, 2 * halves)
        offsets[q] = TYPED(first_column)(q, n) * B.across;
    for (long next = 0; next < m; next += IN_QUARTER) {
        const long i = next + IN_QUARTER <= m ? next : m - IN_QUARTER;
        Row *const rows = &X[step < 0 ? m - 1 - i : i];

        FOR_UNROLLED (q, 0, 2 * halves) {
            TYPED(copy_block)(packs, top + i * PARTS + offsets[q], B.across, rows, step, q);
        }
    }
}

static INLINED void TYPED(copy_panel)(bool packs, long halves, long m, long n, Strided B, Row X[])
{
    if (B.across == PARTS)
        TYPED(copy_rows)(packs, halves, m, n, B, X);
    else
        TYPED(copy_columns)(packs, halves, m, n, B, X);
}

/* y += sign i x, where i is the imaginary unit. */
static INLINED void TYPED(add_imaginary)(REAL sign, const Half *x, Half *y)
{
    Half product = *x;

    TYPED(swap_parts)(&product);
    TYPED(scale_parts)(-sign, sign, &product);
    *y += product;
}

static INLINED void TYPED(scale_half)(Number a, Half *x)
{
    const Half before = *x;

    *x *= a.part[0];
    if (PARTS == 2 && a.part[PARTS - 1] != 0)
        TYPED(add_imaginary)(a.part[PARTS - 1], &before, x);
}

/* Adds x times each part of a to the sum for that part. A solve subtracts. */
static INLINED void TYPED(add_half)(bool solves, const Number *a, const Half *x, Half sums[PARTS])
{
    FOR_UNROLLED (part, 0, PARTS)
        sums[part] += (solves ? -a->part[part] : a->part[part]) * *x;
}

/* X := inv(L) X, or L X, for so many rows from row i down. A solve needs the rows above done. */
static INLINED void TYPED(update_rows)(bool solves, long count, long halves, Strided L,
                                       const Number diagonal[], long i, Row X[])
{
    Half sums[ROWS][2][PARTS] = {0};

    FOR_UNROLLED (r, 0, count) {
        FOR_UNROLLED (h, 0, halves) {
            sums[r][h][0] = X[i + r].half[h];
            if (!solves)
                TYPED(scale_half)(diagonal[i + r], sums[r][h]);
        }
    }
    for (long j = 0; j < i; j++) {
        FOR_UNROLLED (r, 0, count) {
            FOR_UNROLLED (h, 0, halves) {
                TYPED(add_half)(solves, TYPED(at)(L, i + r, j), &X[j].half[h], sums[r][h]);
            }
        }
    }
    FOR_UNROLLED (r, 0, count) {
        FOR_UNROLLED (h, 0, halves) {
            FOR_UNROLLED (j, 0, r) {
                const Half *x = solves ? sums[j][h] : &X[i + j].half[h];

                TYPED(add_half)(solves, TYPED(at)(L, i + r, i + j), x, sums[r][h]);
            }
            if (PARTS == 2)
                TYPED(add_imaginary)(L.conj ? -1 : 1, &sums[r][h][PARTS - 1], sums[r][h]);
            if (solves)
                TYPED(scale_half)(diagonal[i + r], sums[r][h]);
        }
    }
    FOR_UNROLLED (r, 0, count) {
        FOR_UNROLLED (h, 0, halves) {
            X[i + r].half[h] = sums[r][h][0];
        }
    }
}

/* The rows that are left over are those at the top, which have the least work. */
static INLINED void TYPED(update_packed)(bool solves, long halves, Lower L, const Number diagonal[],
                                         Row X[])
{
    const long top = L.order % ROWS;

    for (long i = 0; solves && i < top; i++)
        TYPED(update_rows)(true, 1, halves, L.view, diagonal, i, X);
    for (long k = 0; top + k < L.order; k += ROWS) {
        const long i = solves ? top + k : L.order - ROWS - k;

        TYPED(update_rows)(solves, ROWS, halves, L.view, diagonal, i, X);
    }
    for (long i = top - 1; !solves && i >= 0; i--)
        TYPED(update_rows)(false, 1, halves, L.view, diagonal, i, X);
}

static INLINED void TYPED(update_panel)(bool solves, long halves, Number alpha, Lower L,
                                        const Number diagonal[], long n, Strided B)
{
    Row X[PANEL_ORDER];

    TYPED(copy_panel)(true, halves, L.order, n, B, X);
    for (long i = 0; !is_one(TYPED(widened)(1, alpha)) && i < L.order; i++) {
        FOR_UNROLLED (h, 0, halves)
            TYPED(scale_half)(alpha, &X[i].half[h]);
    }
    if (solves)
        TYPED(update_packed)(true, halves, L, diagonal, X);
    else
        TYPED(update_packed)(false, halves, L, diagonal, X);
    TYPED(copy_panel)(false, halves, L.order, n, B, X);
}

/*
 * B := alpha inv(L) B, or alpha L B, for four rows and columns or more. Returns false, with nothing
 * done, if a reciprocal would not be safe.
 */
FUSED static bool TYPED(update_panels)(bool solves, Number alpha, const Lower *L, long n,
                                       const Strided *B)
{
    Number diagonal[PANEL_ORDER];

    for (long i = 0; i < L->order; i++) {
        diagonal[i] = L->is_unit ? (Number){{1}} : TYPED(get)(L->view, i, i);
        if (!solves || L->is_unit)
            continue;
        if (!TYPED(has_safe_reciprocal)(diagonal[i]))
            return false;
        diagonal[i] = TYPED(reciprocal)(diagonal[i]);
    }
    for (long j = 0, width = 0; j < n; j += width) {
        /* This leaves the last panel a whole quarter. */
        width = n - j <= WIDTH ? n - j : n - j < WIDTH + IN_QUARTER ? WIDTH - IN_QUARTER : WIDTH;
        if (2 * width > WIDTH)
            TYPED(update_panel)(solves, 2, alpha, *L, diagonal, width, FROM(*B, 0, j));
        else
            TYPED(update_panel)(solves, 1, alpha, *L, diagonal, width, FROM(*B, 0, j));
    }
    return true;
}

#undef IN_QUARTER
#undef WIDTH
#undef ROWS
#undef Half
#undef Row
#endif
