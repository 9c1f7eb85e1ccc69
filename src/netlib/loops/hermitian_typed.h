/* The Cholesky factorization, and what is built on it. A part of loops_typed.h. */
#ifdef FROM

/* An upper triangle is the lower one of the transposed problem. */
static INLINED Strided TYPED(lower_view)(const Step *step, const Tile *A)
{
    return flipped_if(step->is.uplo == FLA_UPPER_TRIANGULAR, array_view(A, PARTS));
}

FUSED static FLA_Error TYPED(potrf)(const Step *step, const Output *output)
{
    const Strided L = TYPED(lower_view)(step, &output->tile);
    const long n = (long)output->tile.m;

    for (long j = 0; j < n; j++) {
        const Strided left = FROM(L, j, 0);

        TYPED(add_product)(-1, n - j, j, left, strided_transposed(left, true), FROM(L, j, j));

        const REAL square = TYPED(at)(L, j, j)->part[0];

        if (!(square > 0))
            return (FLA_Error)j;

        const REAL root = (REAL)__builtin_sqrt((double)square);

        *TYPED(at)(L, j, j) = (Number){{root}};
        TYPED(scale)((Number){{1 / root}}, n - j - 1, FROM(L, j + 1, j));
    }
    return FLA_SUCCESS;
}

FUSED static FLA_Error TYPED(potrs)(const Step *step, const Output *B)
{
    TYPED(solve_with_factors)(step, B);
    return FLA_SUCCESS;
}

/* L := L^H L. */
FUSED static FLA_Error TYPED(lauum)(const Step *step, const Output *output)
{
    const Strided L = TYPED(lower_view)(step, &output->tile);
    const long n = (long)output->tile.m;

    for (long i = 0; i < n; i++) {
        const Strided row = flipped(FROM(L, i, 0));
        const Strided below = conjugate_view(FROM(L, i + 1, i));

        TYPED(scale)((Number){{TYPED(at)(L, i, i)->part[0]}}, i + 1, row);
        TYPED(add_product)(1, i + 1, n - i - 1, flipped(FROM(L, i + 1, 0)), below, row);
        *TYPED(at)(L, i, i) = (Number){{TYPED(at)(L, i, i)->part[0]}};
    }
    return FLA_SUCCESS;
}

/* A += sign (x y^H + y x^H), in the lower triangle. */
static INLINED void TYPED(add_rank_two)(REAL sign, long n, Strided x, Strided y, Strided A)
{
    for (long j = 0; j < n; j++) {
        const Number xj = TYPED(times_real)(sign, TYPED(conjugate)(TYPED(get)(x, j, 0)));
        const Number yj = TYPED(times_real)(sign, TYPED(conjugate)(TYPED(get)(y, j, 0)));

        for (long i = j; i < n; i++) {
            const Number a = TYPED(plus_product)(*TYPED(at)(A, i, j), TYPED(get)(x, i, 0), yj);

            *TYPED(at)(A, i, j) = TYPED(plus_product)(a, TYPED(get)(y, i, 0), xj);
        }
        if (PARTS == 2)
            TYPED(at)(A, j, j)->part[PARTS - 1] = 0;
    }
}

/* A := inv(L) A inv(L^H). */
static INLINED void TYPED(reduce_by_inverse)(long n, Strided L, Strided A)
{
    for (long k = 0; k < n; k++) {
        const long rest = n - k - 1;
        const Strided a21 = FROM(A, k + 1, k);
        const Strided l21 = FROM(L, k + 1, k);
        const REAL lambda = TYPED(at)(L, k, k)->part[0];
        const REAL alpha = TYPED(at)(A, k, k)->part[0] / lambda / lambda;

        *TYPED(at)(A, k, k) = (Number){{alpha}};
        TYPED(divide)((Number){{lambda}}, rest, a21);
        TYPED(add_multiple)((Number){{-alpha / 2}}, rest, l21, a21);
        TYPED(add_rank_two)(-1, rest, a21, l21, FROM(A, k + 1, k + 1));
        TYPED(add_multiple)((Number){{-alpha / 2}}, rest, l21, a21);
        TYPED(update)(true, (Lower){FROM(L, k + 1, k + 1), rest, false}, a21);
    }
}

/* A := L^H A L. */
static INLINED void TYPED(reduce_by_factor)(long n, Strided L, Strided A)
{
    const Case transposed_lower = {FLA_LOWER_TRIANGULAR, FLA_TRANSPOSE, FLA_NONUNIT_DIAG};

    for (long k = 0; k < n; k++) {
        const Strided a10 = flipped(FROM(A, k, 0));
        const Strided l10 = flipped(FROM(L, k, 0));
        const REAL lambda = TYPED(at)(L, k, k)->part[0];
        const REAL alpha = TYPED(at)(A, k, k)->part[0];

        if (k > 0)
            TYPED(apply)(false, transposed_lower, L, k, 1, a10);
        TYPED(add_multiple)((Number){{alpha / 2}}, k, l10, a10);
        TYPED(add_rank_two)(1, k, conjugate_view(a10), conjugate_view(l10), A);
        TYPED(add_multiple)((Number){{alpha / 2}}, k, l10, a10);
        TYPED(scale)((Number){{lambda}}, k, a10);
        *TYPED(at)(A, k, k) = (Number){{alpha * lambda * lambda}};
    }
}

FUSED static FLA_Error TYPED(hegst)(const Step *step, const Output *output)
{
    const Strided L = TYPED(lower_view)(step, step->A);
    const Strided A = TYPED(lower_view)(step, &output->tile);

    if (step->inverts_factor)
        TYPED(reduce_by_inverse)((long)output->tile.m, L, A);
    else
        TYPED(reduce_by_factor)((long)output->tile.m, L, A);
    return FLA_SUCCESS;
}

#endif
