/* Solves, products and inverses with a triangle. A part of loops_typed.h. */
#ifdef FROM

/* x := inv(L) x, where L has so many diagonals below the main one. */
static INLINED void TYPED(substitute)(Lower L, long bandwidth, Strided x)
{
    for (long i = 0; i < L.order; i++) {
        Number rest = *TYPED(at)(x, i, 0);

        for (long j = i > bandwidth ? i - bandwidth : 0; j < i; j++)
            rest = TYPED(minus_product)(rest, TYPED(get)(L.view, i, j), *TYPED(at)(x, j, 0));
        *TYPED(at)(x, i, 0) = L.is_unit ? rest : TYPED(quotient)(rest, TYPED(get)(L.view, i, i));
    }
}

/* x := L x. */
static INLINED void TYPED(multiply_short)(Lower L, Strided x)
{
    for (long i = L.order - 1; i >= 0; i--) {
        Number sum = *TYPED(at)(x, i, 0);

        sum = L.is_unit ? sum : TYPED(times)(TYPED(get)(L.view, i, i), sum);
        for (long j = 0; j < i; j++)
            sum = TYPED(plus_product)(sum, TYPED(get)(L.view, i, j), *TYPED(at)(x, j, 0));
        *TYPED(at)(x, i, 0) = sum;
    }
}

/* Either of those for a triangle of order BLOCK, with x in registers. */
static INLINED void TYPED(update_block)(bool solves, Strided L, bool is_unit, Strided x)
{
    Number y[BLOCK];

    FOR_UNROLLED (i, 0, BLOCK)
        y[i] = *TYPED(at)(x, i, 0);
    FOR_UNROLLED (k, 0, BLOCK) {
        const long j = solves ? k : BLOCK - 1 - k;

        if (solves && !is_unit)
            y[j] = TYPED(quotient)(y[j], TYPED(get)(L, j, j));
        FOR_UNROLLED (i, j + 1, BLOCK)
            y[i] = TYPED(plus_product)(y[i], TYPED(get)(L, i, j),
                                       TYPED(times_real)(solves ? -1 : 1, y[j]));
        if (!solves && !is_unit)
            y[j] = TYPED(times)(TYPED(get)(L, j, j), y[j]);
    }
    FOR_UNROLLED (i, 0, BLOCK)
        *TYPED(at)(x, i, 0) = y[i];
}

/*
 * The same for any order. The block that is not whole comes first if the products go down columns,
 * and last if they go along rows, so that they are made of whole vectors.
 */
static INLINED void TYPED(update_by_blocks)(bool solves, Lower L, Strided x)
{
    const bool by_rows = labs(L.view.across) < labs(L.view.down);
    const long blocks = (L.order + BLOCK - 1) / BLOCK;
    const long origin = by_rows ? 0 : L.order - blocks * BLOCK;

    for (long k = 0; k < blocks; k++) {
        const long start = origin + (solves ? k : blocks - 1 - k) * BLOCK;
        const long i = start < 0 ? 0 : start;
        const long end = start + BLOCK < L.order ? start + BLOCK : L.order;
        const Lower L11 = {FROM(L.view, i, i), end - i, L.is_unit};
        const long top = by_rows ? i : end;
        const long left = by_rows ? 0 : i;
        const Product beside = {solves ? -1 : 1,       by_rows ? L11.order : L.order - end,
                                by_rows ? i : end - i, FROM(L.view, top, left),
                                FROM(x, left, 0),      FROM(x, top, 0)};
        const bool has_product = beside.m > 0 && beside.n > 0;

        if (has_product && by_rows == solves)
            TYPED(add_long_product)(&beside);
        if (L11.order == BLOCK)
            TYPED(update_block)(solves, L11.view, L.is_unit, FROM(x, i, 0));
        else if (solves)
            TYPED(substitute)(L11, BLOCK, FROM(x, i, 0));
        else
            TYPED(multiply_short)(L11, FROM(x, i, 0));
        if (has_product && by_rows != solves)
            TYPED(add_long_product)(&beside);
    }
}

FUSED static void TYPED(solve_long)(const Lower *L, const Strided *x)
{
    TYPED(update_by_blocks)(true, *L, *x);
}

FUSED static void TYPED(multiply_long)(const Lower *L, const Strided *x)
{
    TYPED(update_by_blocks)(false, *L, *x);
}

/* x := inv(L) x, or L x. Only the long way gets copies in memory. */
static INLINED void TYPED(update)(bool solves, Lower L, Strided x)
{
    if (L.order > (solves ? BLOCK : 3 * BLOCK / 2))
        (solves ? TYPED(solve_long) : TYPED(multiply_long))((Lower[]){L}, (Strided[]){x});
    else if (solves)
        TYPED(substitute)(L, BLOCK, x);
    else
        TYPED(multiply_short)(L, x);
}

static INLINED bool TYPED(is_upper)(Case is)
{
    return (is.uplo == FLA_UPPER_TRIANGULAR) != transposes(is.trans);
}

/* op(A). With its rows and its columns in reverse order, an upper triangle is a lower one. */
static INLINED Lower TYPED(lower_of)(Case is, Strided A, long order)
{
    A = flipped_if(transposes(is.trans), A);
    A.conj = conjugates(is.trans);
    if (TYPED(is_upper)(is))
        A = flipped(TYPED(upside_down)(flipped(TYPED(upside_down)(A, order)), order));
    return (Lower){A, order, is.diag == FLA_UNIT_DIAG};
}

/* The columns that go with that triangle. */
static INLINED Strided TYPED(columns_for)(Case is, Strided B, long m)
{
    return TYPED(is_upper)(is) ? TYPED(upside_down)(B, m) : B;
}

/* B := alpha inv(op(A)) B, or alpha op(A) B, for an m by n matrix B. */
static INLINED void TYPED(apply_scaled)(bool solves, Case is, Number alpha, Strided A, long m,
                                        long n, Strided B)
{
    const Lower L = TYPED(lower_of)(is, A, m);

    B = TYPED(columns_for)(is, B, m);
    if (n > 3 && m > 3 && m <= PANEL_ORDER &&
        TYPED(update_panels)(solves, alpha, (Lower[]){L}, n, (Strided[]){B}))
        return;
    for (long j = 0; j < n; j++) {
        if (!is_one(TYPED(widened)(1, alpha)))
            TYPED(scale)(alpha, m, FROM(B, 0, j));
        TYPED(update)(solves, L, FROM(B, 0, j));
    }
}

static INLINED void TYPED(apply)(bool solves, Case is, Strided A, long m, long n, Strided B)
{
    TYPED(apply_scaled)(solves, is, (Number){{1}}, A, m, n, B);
}

FUSED static FLA_Error TYPED(trxm)(const Step *step, const Output *output)
{
    const bool on_right = step->side == FLA_RIGHT;
    const Strided A = flipped_if(on_right, array_view(step->A, PARTS));
    const Strided B = flipped_if(on_right, array_view(&output->tile, PARTS));
    const long m = (long)step->A->m;
    const long n = (long)(on_right ? output->tile.m : output->tile.n);
    const Number alpha = *(const Number *)step->alpha;
    Case is = step->is;

    if (TYPED(size)(alpha) == 0) {
        tile_fill(everything, zero, output->tile);
        return FLA_SUCCESS;
    }
    is.uplo = on_right ? other_uplo(is.uplo) : is.uplo;
    TYPED(apply_scaled)(step->kind == TRSM, is, alpha, A, m, n, B);
    return FLA_SUCCESS;
}

static INLINED void TYPED(solve_with_factors)(const Step *step, const Output *output)
{
    const Strided A = array_view(step->A, PARTS);
    const Strided B = array_view(&output->tile, PARTS);

    for (int k = 0; k < 2; k++)
        TYPED(apply)
    (true, case_of_factor(step, k), A, (long)output->tile.m, (long)output->tile.n, B);
}

static INLINED Strided TYPED(vector_view)(const Output *x)
{
    const Strided view = {tile_address(x->tile), (long)x->tile.rs * PARTS, 0, false};

    return x->is_reversed ? TYPED(upside_down)(view, (long)x->tile.m) : view;
}

FUSED static FLA_Error TYPED(trxv)(const Step *step, const Output *x)
{
    const Strided A = array_view(step->A, PARTS);

    TYPED(apply)(step->kind == TRSV, step->is, A, (long)x->tile.m, 1, TYPED(vector_view)(x));
    return FLA_SUCCESS;
}

void TYPED(short_trmv)(PackedCase packed, long order, void *a, long lda, void *x, long incx)
{
    const Case is = unpack_case(packed);
    const Lower L = TYPED(lower_of)(is, (Strided){a, PARTS, lda * PARTS, false}, order);

    TYPED(multiply_short)(L, TYPED(columns_for)(is, (Strided){x, incx * PARTS, 0, false}, order));
}

/* Substitution by blocks of rows. Beside each block, the band has a rectangle and then a corner. */
FUSED static void TYPED(solve_wide_band)(const Lower *L, long bandwidth, const Strided *x)
{
    for (long i = 0; i < L->order; i += BLOCK) {
        const long end = i + BLOCK < L->order ? i + BLOCK : L->order;
        const long left = end - 1 > bandwidth ? end - 1 - bandwidth : 0;
        const Lower L11 = {FROM(L->view, i, i), end - i, L->is_unit};
        const Product rectangle = {
            -1, end - i, i - left, FROM(L->view, i, left), FROM(*x, left, 0), FROM(*x, i, 0)};

        if (rectangle.n > 0)
            TYPED(add_long_product)(&rectangle);
        for (long row = i; row < end; row++) {
            const long j = row > bandwidth ? row - bandwidth : 0;
            const Product corner = {
                -1, 1, left - j, FROM(L->view, row, j), FROM(*x, j, 0), FROM(*x, row, 0)};

            TYPED(add_by_scalars)(&corner, 0);
        }
        if (L11.order == BLOCK && PARTS == 1)
            TYPED(update_block)(true, L11.view, L11.is_unit, FROM(*x, i, 0));
        else
            TYPED(substitute)(L11, BLOCK, FROM(*x, i, 0));
    }
}

/* With a shorter step across, band storage is a square matrix. */
FUSED static FLA_Error TYPED(tbsv)(const Step *step, const Output *output)
{
    const long order = (long)output->tile.m;
    const Strided x = TYPED(columns_for)(step->is, TYPED(vector_view)(output), order);
    const long bandwidth = (long)step->A->m - 1;
    Strided A = array_view(step->A, PARTS);

    A = FROM(A, step->is.uplo == FLA_LOWER_TRIANGULAR ? 0 : bandwidth, 0);
    A.across -= A.down;

    const Lower L = TYPED(lower_of)(step->is, A, order);

    if (bandwidth >= 3 * BLOCK / 2)
        TYPED(solve_wide_band)((Lower[]){L}, bandwidth, (Strided[]){x});
    else
        TYPED(substitute)(L, bandwidth, x);
    return FLA_SUCCESS;
}

/* As in LAPACK, X A - I is small. Reversing a triangle keeps that, and transposing would not. */
static INLINED FLA_Error TYPED(invert)(Case is, Strided A, long order)
{
    const Lower L = TYPED(lower_of)(is, A, order);

    for (long j = 0; j < order && !L.is_unit; j++) {
        if (TYPED(size)(*TYPED(at)(A, j, j)) == 0)
            return (FLA_Error)j;
    }
    for (long j = order - 1; j >= 0; j--) {
        const Lower rest = {FROM(L.view, j + 1, j + 1), order - j - 1, L.is_unit};
        const Strided column = FROM(L.view, j + 1, j);
        const Number diagonal = L.is_unit ? (Number){{1}} : *TYPED(at)(L.view, j, j);

        TYPED(update)(false, rest, column);
        TYPED(divide)(TYPED(times_real)(-1, diagonal), rest.order, column);
        if (!L.is_unit)
            *TYPED(at)(L.view, j, j) = TYPED(quotient)((Number){{1}}, diagonal);
    }
    return FLA_SUCCESS;
}

FUSED static FLA_Error TYPED(trtri)(const Step *step, const Output *A)
{
    return TYPED(invert)(step->is, flipped_if(step->transposes_output, array_view(&A->tile, PARTS)),
                         (long)A->tile.m);
}

#endif
