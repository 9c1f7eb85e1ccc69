/* A small triangle on several columns at once, one in each lane. A part of loops_typed.h. */
#ifdef FROM

#define WIDTH (2 * LANES / PARTS) /* the columns of a panel */
#define Row   TYPED(Row)

/* Two vectors of real numbers, or the real and the imaginary parts of one. */
typedef union Row {
    TYPED(Vector) half[2];
    REAL part[PARTS][WIDTH];
} Row;

/* y += a x. */
static INLINED void TYPED(add_row)(Number a, const Row *x, Row *y)
{
    y->half[0] += a.part[0] * x->half[0];
    y->half[1] += a.part[0] * x->half[1];
    if (PARTS == 2) {
        y->half[0] -= a.part[PARTS - 1] * x->half[1];
        y->half[1] += a.part[PARTS - 1] * x->half[0];
    }
}

static INLINED void TYPED(scale_row)(Number a, Row *x)
{
    const Row before = *x;

    x->half[0] = a.part[0] * before.half[0];
    x->half[1] = a.part[0] * before.half[1];
    if (PARTS == 2 && a.part[PARTS - 1] != 0) {
        x->half[0] -= a.part[PARTS - 1] * before.half[1];
        x->half[1] += a.part[PARTS - 1] * before.half[0];
    }
}

/* X := inv(L) X, or L X, for so many rows from row i down. A solve needs the rows above done. */
static INLINED void TYPED(update_rows)(bool solves, long count, Lower L, const Number diagonal[],
                                       long i, Row X[])
{
    const REAL sign = solves ? -1 : 1;
    Row sums[2];

    FOR_UNROLLED (r, 0, count) {
        sums[r] = X[i + r];
        if (!solves)
            TYPED(scale_row)(diagonal[i + r], &sums[r]);
    }
    for (long j = 0; j < i; j++) {
        FOR_UNROLLED (r, 0, count)
            TYPED(add_row)(TYPED(times_real)(sign, TYPED(get)(L.view, i + r, j)), &X[j], &sums[r]);
    }
    if (solves)
        TYPED(scale_row)(diagonal[i], &sums[0]);
    if (count == 2) {
        const Number a = TYPED(times_real)(sign, TYPED(get)(L.view, i + 1, i));

        TYPED(add_row)(a, solves ? &sums[0] : &X[i], &sums[1]);
        if (solves)
            TYPED(scale_row)(diagonal[i + 1], &sums[1]);
    }
    FOR_UNROLLED (r, 0, count)
        X[i + r] = sums[r];
}

/* Lanes beyond the panel's width repeat its last column. */
static INLINED void TYPED(update_panel)(bool solves, Lower L, const Number diagonal[], long width,
                                        Strided B)
{
    Row X[PANEL_ORDER];
    Strided columns[WIDTH];

    FOR_UNROLLED (lane, 0, WIDTH)
        columns[lane] = FROM(B, 0, lane < width ? lane : width - 1);
    X[0] = (Row){0}; /* gcc does not see that the order is never 0 */
    for (long i = 0; i < L.order; i++) {
        Row x = {0};

        FOR_UNROLLED (k, 0, 2 * LANES)
            x.half[k / LANES][k % LANES] = TYPED(at)(columns[k % WIDTH], i, 0)->part[k / WIDTH];
        X[i] = x;
    }
    if (L.order % 2 != 0 && solves)
        TYPED(update_rows)(true, 1, L, diagonal, 0, X);
    for (long k = 0; k + 2 <= L.order; k += 2)
        TYPED(update_rows)(solves, 2, L, diagonal, solves ? k + L.order % 2 : L.order - 2 - k, X);
    if (L.order % 2 != 0 && !solves)
        TYPED(update_rows)(false, 1, L, diagonal, 0, X);
    for (long i = 0; i < L.order; i++) {
        FOR_UNROLLED (k, 0, 2 * LANES)
            TYPED(at)(columns[k % WIDTH], i, 0)->part[k / WIDTH] = X[i].part[k / WIDTH][k % WIDTH];
    }
}

/* B := inv(L) B, or L B. Returns false, with nothing done, if a reciprocal would not be safe. */
FUSED static bool TYPED(update_panels)(bool solves, const Lower *L, long n, const Strided *B)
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
    for (long j = 0; j < n; j += WIDTH) {
        if (solves)
            TYPED(update_panel)(true, *L, diagonal, n - j, FROM(*B, 0, j));
        else
            TYPED(update_panel)(false, *L, diagonal, n - j, FROM(*B, 0, j));
    }
    return true;
}

#undef WIDTH
#undef Row
#endif
