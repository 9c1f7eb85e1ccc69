/*
 * A real solve on one member where it lies, with the lanes down the columns of B. Nothing is
 * packed, so memory is read in one stream. A part of kernels_typed.h.
 */
#ifdef LANES

/* The columns of the block of A at (top, left). A `side` keeps to below or above its diagonal. */
TARGET static INLINED void TYPED(load_block)(Vector block[LANES], const MemberSolve *solve,
                                             long top, long left, int side)
{
    const bool by_rows = solve->A.down != 1;
    const long step = by_rows ? solve->A.down : solve->A.across;
    const REAL *first = (const REAL *)solve->A.first + top * solve->A.down + left * solve->A.across;

    FOR_UNROLLED (l, 0, LANES)
        prefetch_at((uintptr_t)(first + l * step) + solve->a_lead);
    if (by_rows) {
        FOR_UNROLLED (l, 0, LANES)
            block[l] = (Vector)LOAD_WINDOW(first + l * step, lanes_beside(LANES, l, -side));
        TYPED(transpose)(block);
    } else {
        FOR_UNROLLED (l, 0, LANES)
            block[l] = (Vector)LOAD_WINDOW(first + l * step, lanes_beside(LANES, l, side));
    }
}

/* x -= A(top, left) X(left), where X has so many columns. */
TARGET static INLINED void TYPED(subtract_block)(int columns, Vector x[], const MemberSolve *solve,
                                                 const REAL *X, long top, long left)
{
    Vector block[LANES];

    TYPED(load_block)(block, solve, top, left, 0);
    FOR_UNROLLED (k, 0, LANES) {
        FOR_UNROLLED (j, 0, columns)
            x[j] = MINUS_PRODUCT(x[j], block[k], X[left + k + j * solve->B.across] - (Vector){0});
    }
}

/* With the diagonal block at `top`. The lanes that are solved must not meet a later infinity. */
TARGET static INLINED void TYPED(substitute)(int columns, int side, Vector x[],
                                             const MemberSolve *solve, long top, Vector reciprocals)
{
    Vector block[LANES];

    TYPED(load_block)(block, solve, top, top, side);
    FOR_UNROLLED (step, 0, LANES - 1) {
        const long k = side > 0 ? step : LANES - 1 - step;

        FOR_UNROLLED (j, 0, columns) {
            const Vector solved = (x[j] * reciprocals)[k] - (Vector){0};

            x[j] = MINUS_PRODUCT_IN(lanes_beside(LANES, k, side), x[j], block[k], solved);
        }
    }
    FOR_UNROLLED (j, 0, columns)
        x[j] *= reciprocals;
}

/* So many columns from X on. The triangle is lower if `side` is 1, and upper if it is -1. */
TARGET static INLINED void TYPED(solve_columns)(int columns, int side, const MemberSolve *solve,
                                                const Vector reciprocals[], REAL *X)
{
    const long start = side > 0 ? 0 : solve->n - LANES;

    for (long top = start; 0 <= top && top < solve->n; top += side * LANES) {
        Vector x[COLUMNS_AT_ONCE];

        FOR_UNROLLED (j, 0, columns) {
            prefetch_at((uintptr_t)&X[top + j * solve->B.across] + solve->b_lead);
            memcpy(&x[j], &X[top + j * solve->B.across], sizeof(Vector));
            x[j] *= (REAL)solve->alpha;
        }
        for (long left = start; left != top; left += side * LANES)
            TYPED(subtract_block)(columns, x, solve, X, top, left);
        TYPED(substitute)(columns, side, x, solve, top, reciprocals[top / LANES]);
        FOR_UNROLLED (j, 0, columns)
            memcpy(&X[top + j * solve->B.across], &x[j], sizeof(Vector));
    }
}

TARGET static INLINED void TYPED(solve_all_columns)(int side, MemberSolve solve,
                                                    const Vector reciprocals[])
{
    REAL *const X = solve.B.first;
    long j = 0;

    for (; j + COLUMNS_AT_ONCE <= solve.columns; j += COLUMNS_AT_ONCE)
        TYPED(solve_columns)(COLUMNS_AT_ONCE, side, &solve, reciprocals, X + j * solve.B.across);
    for (; j < solve.columns; j++)
        TYPED(solve_columns)(1, side, &solve, reciprocals, X + j * solve.B.across);
}

TARGET static bool TYPED(solve_member)(const MemberSolve *solve)
{
    const REAL *const A = solve->A.first;
    Vector reciprocals[LARGEST_MEMBER_SOLVE / LANES];

    for (long top = 0; top < solve->n; top += LANES) {
        Vector pivots = (Vector){0} + 1;

        if (!solve->is_unit) {
            FOR_UNROLLED (l, 0, LANES)
                pivots[l] = A[(top + l) * (solve->A.down + solve->A.across)];
        }
        if (TYPED(out_of_range)(TYPED(magnitude)(pivots)))
            return false;
        reciprocals[top / LANES] = 1 / pivots;
    }
    if (solve->is_lower)
        TYPED(solve_all_columns)(1, *solve, reciprocals);
    if (!solve->is_lower || solve->is_factor) {
        MemberSolve upper = *solve;

        upper.A = solve->is_factor ? strided_transposed(solve->A, false) : solve->A;
        TYPED(solve_all_columns)(-1, upper, reciprocals);
    }
    return true;
}

#endif
