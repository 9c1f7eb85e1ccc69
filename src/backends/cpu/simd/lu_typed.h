/* LU with partial pivoting, where each lane swaps rows of its own. A part of kernels_typed.h. */
#ifdef LANES

/* One step's swaps. All the lanes that take the same row are served by one pass. */
TARGET static INLINED void TYPED(swap_with_first_row)(Strided A, long columns, Mask pivots)
{
    for (LaneSet rest = TYPED(lanes_of)(pivots != 0); rest != 0;) {
        const long i = pivots[__builtin_ctz(rest)];
        const Mask swaps = pivots == pivots[__builtin_ctz(rest)];

        for (long j = 0; j < columns; j++) {
            const Number first = *TYPED(at)(A, 0, j);
            const Number other = *TYPED(at)(A, i, j);

            FOR_UNROLLED (p, 0, PARTS) {
                TYPED(at)(A, 0, j)->part[p] = TYPED(select)(swaps, other.part[p], first.part[p]);
                TYPED(at)(A, i, j)->part[p] = TYPED(select)(swaps, first.part[p], other.part[p]);
            }
        }
        rest &= ~TYPED(lanes_of)(swaps);
    }
}

TARGET static void TYPED(swap_rows)(const int pivots[], long n, const Strided *B, long columns)
{
    for (long k = 0; k < n; k++) {
        Mask step;

        FOR_UNROLLED (l, 0, LANES)
            step[l] = pivots[k * LANES + l];
        TYPED(swap_with_first_row)(TYPED(from)(*B, k, 0), columns, step);
    }
}

/* The first row of largest size. The bits sort as the sizes do, and put a NaN above them all. */
TARGET static INLINED Mask TYPED(find_pivots)(Strided column, long m)
{
    Mask largest = (Mask)TYPED(size_of)(*TYPED(at)(column, 0, 0));
    Mask pivots = (Mask)(Vector){0};
    Mask row = pivots;

    for (long i = 1; i < m; i++) {
        const Mask size = (Mask)TYPED(size_of)(*TYPED(at)(column, i, 0));
        const Mask is_larger = size > largest;

        row += 1;
        largest = (is_larger & size) | (~is_larger & largest);
        pivots = (is_larger & row) | (~is_larger & pivots);
    }
    return pivots;
}

/* A(top, k) and so many rows below lose their products with the k columns on the left. */
TARGET static INLINED void TYPED(update_block)(int rows, Strided A, long top, long k)
{
    Number x[BLOCK][BLOCK];

    FOR_UNROLLED (i, 0, rows)
        x[i][0] = *TYPED(at)(A, top + i, k);
    TYPED(accumulate)(rows, 1, x, -1, TYPED(from)(A, top, 0), TYPED(from)(A, 0, k), k);
    FOR_UNROLLED (i, 0, rows)
        *TYPED(at)(A, top + i, k) = x[i][0];
}

TARGET static INLINED void TYPED(update_column)(Prefetchers *next, Strided A, long n, long top,
                                                long k)
{
    prefetch_steps(next, steps_for((n - top) * k * PARTS * PARTS));
    for (; top + BLOCK <= n; top += BLOCK)
        TYPED(update_block)(BLOCK, A, top, k);
    for (; top < n; top++)
        TYPED(update_block)(1, A, top, k);
}

/* Crout's order, in which a step finishes one column of L and one row of U. */
TARGET static LaneSet TYPED(lu)(Prefetchers *next, const Strided *square, long n, int pivots[])
{
    const Strided A = {square->first, square->down, square->across, false};
    LaneSet extreme = 0;

    for (long k = 0; k < n; k++) {
        TYPED(update_column)(next, A, n, k, k);

        const Mask step = TYPED(find_pivots)(TYPED(from)(A, k, k), n - k);

        FOR_UNROLLED (l, 0, LANES)
            pivots[k * LANES + l] = (int)step[l];
        TYPED(swap_with_first_row)(TYPED(from)(A, k, 0), n, step);

        const Number reciprocal = TYPED(reciprocal)(*TYPED(at)(A, k, k));

        extreme |= TYPED(out_of_range)(TYPED(size_of)(*TYPED(at)(A, k, k)));
        TYPED(update_column)(next, strided_transposed(A, false), n, k + 1, k);
        for (long i = k + 1; i < n; i++)
            *TYPED(at)(A, i, k) = TYPED(product)(reciprocal, *TYPED(at)(A, i, k));
    }
    return extreme;
}

#endif
