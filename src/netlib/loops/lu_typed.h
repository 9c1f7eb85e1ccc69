/* LU with partial pivoting, its solves and the inverse. A part of loops_typed.h. */
#ifdef FROM

/* The first of the largest entries of a column. */
static INLINED long TYPED(find_pivot)(long m, Strided x)
{
    REAL largest = TYPED(size)(*TYPED(at)(x, 0, 0));
    long row = 0;

    for (long i = 1; i < m; i++) {
        const REAL size = TYPED(size)(*TYPED(at)(x, i, 0));

        row = size > largest ? i : row;
        largest = size > largest ? size : largest;
    }
    return row;
}

/* Each step finishes one more column, from those to its left. */
FUSED static FLA_Error TYPED(getrf)(const Step *step, const Output *output)
{
    const Strided A = array_view(&output->tile, PARTS);
    const long m = (long)output->tile.m;
    const long n = (long)output->tile.n;
    FLA_Error status = FLA_SUCCESS;

    for (long j = 0; j < n; j++) {
        const Strided below = FROM(A, j, j);

        TYPED(update)(true, (Lower){A, j < m ? j : m, true}, FROM(A, 0, j));
        if (j >= m)
            continue;
        TYPED(add_product)(-1, m - j, j, FROM(A, j, 0), FROM(A, 0, j), below);

        const long row = j + TYPED(find_pivot)(m - j, below);

        set_pivot_row(step, (dim_t)j, (dim_t)row);
        if (row != j)
            TYPED(swap_rows)(A, n, j, row);
        if (TYPED(size)(*TYPED(at)(A, j, j)) != 0)
            TYPED(divide)(*TYPED(at)(A, j, j), m - j - 1, FROM(below, 1, 0));
        else if (status == FLA_SUCCESS)
            status = (FLA_Error)j;
    }
    return status;
}

/* B := P B, or P^T B if backward, for an m by n matrix B. */
static INLINED void TYPED(permute)(const Step *step, bool is_backward, long m, long n, Strided B)
{
    for (long k = 0; k < m; k++) {
        const long i = is_backward ? m - 1 - k : k;

        TYPED(swap_rows)(B, n, i, (long)pivot_row(step, (dim_t)i));
    }
}

/* A few columns at a time stay in the cache. */
static INLINED void TYPED(laswp)(const Step *step, const Output *output)
{
    const bool is_backward = transposes(step->is.trans);
    const Strided B = array_view(&output->tile, PARTS);
    const long m = (long)output->tile.m;
    const long n = (long)output->tile.n;
    long j = 0;

    for (; j + BLOCK <= n; j += BLOCK) {
        for (long k = 0; k < m; k++) {
            const long i = is_backward ? m - 1 - k : k;
            const long row = (long)pivot_row(step, (dim_t)i);

            FOR_UNROLLED (column, 0, BLOCK) {
                TYPED(swap_rows)(FROM(B, 0, j + column), 1, i, row);
            }
        }
    }
    if (j < n)
        TYPED(permute)(step, is_backward, m, n - j, FROM(B, 0, j));
}

FUSED static FLA_Error TYPED(getrs)(const Step *step, const Output *B)
{
    if (!transposes(step->is.trans))
        TYPED(laswp)(step, B);
    TYPED(solve_with_factors)(step, B);
    if (transposes(step->is.trans))
        TYPED(laswp)(step, B);
    return FLA_SUCCESS;
}

/* Solves X L = inv(U) from the last column back. The inverse is X P. */
FUSED static FLA_Error TYPED(getri)(const Step *step, const Output *output)
{
    const Case upper = {FLA_UPPER_TRIANGULAR, FLA_NO_TRANSPOSE, FLA_NONUNIT_DIAG};
    const Strided A = array_view(&output->tile, PARTS);
    const Strided l21 = {step->work, PARTS, 0, false};
    const long n = (long)output->tile.m;
    const FLA_Error status = TYPED(invert)(upper, A, n);

    if (status != FLA_SUCCESS)
        return status;
    for (long j = n - 2; j >= 0; j--) {
        for (long i = j + 1; i < n; i++) {
            *TYPED(at)(l21, i - j - 1, 0) = *TYPED(at)(A, i, j);
            *TYPED(at)(A, i, j) = (Number){{0}};
        }
        TYPED(add_product)(-1, n, n - j - 1, FROM(A, 0, j + 1), l21, FROM(A, 0, j));
    }
    TYPED(permute)(step, true, n, n, flipped(A));
    return FLA_SUCCESS;
}

#endif
