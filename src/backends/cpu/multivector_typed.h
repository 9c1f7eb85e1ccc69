/* Loops over the rows of multivectors. Included once a datatype, with the macros below set. */
#if defined(REAL) && defined(PARTS) && defined(TYPED)

/* `width` reals of row i of alpha A X. With a constant width, the sums stay in registers. */
static INLINED void TYPED(sum_row)(dim_t width, const Sparse *A, dim_t i, REAL alpha, const REAL *X,
                                   dim_t stride, REAL *y)
{
    const unsigned *columns = sparse_columns(A);
    const REAL *values = sparse_values(A);
    REAL by_real[STRIP_BYTES / sizeof(REAL)] = {0};
    REAL by_imag[STRIP_BYTES / sizeof(REAL)] = {0};

    FOR_EACH_ENTRY (k, A, i) {
        const REAL *x = X + columns[k] * stride;

#pragma GCC unroll 32
        for (dim_t j = 0; j < width; j++) {
            by_real[j] += values[k * PARTS] * x[j];
            if (PARTS == 2)
                by_imag[j] += values[k * PARTS + 1] * x[j];
        }
    }
#pragma GCC unroll 32
    for (dim_t j = 0; j < width; j++) {
        if (PARTS == 2)
            by_real[j] += j % 2 ? by_imag[j ^ 1] : -by_imag[j ^ 1];
        y[j] = alpha * by_real[j];
    }
}

VECTORIZED static void TYPED(sparse_product)(double alpha, const Sparse *A, dim_t first_row, Tile X,
                                             Tile Y)
{
    const dim_t strip = STRIP_BYTES / sizeof(REAL);
    const dim_t stride = X.rs * PARTS;
    const dim_t width = Y.n * PARTS;
    const REAL *x = tile_address(X);
    REAL *y = tile_address(Y);

    for (dim_t i = first_row; i < first_row + Y.m; i++, y += Y.rs * PARTS) {
        dim_t j = 0;

        if (i + ROWS_AHEAD < first_row + Y.m) {
            prefetch(y + ROWS_AHEAD * Y.rs * PARTS, width * sizeof(REAL));
            if (!repeats_pattern(A, i + ROWS_AHEAD)) {
                FOR_EACH_ENTRY (k, A, i + ROWS_AHEAD)
                    prefetch(x + sparse_columns(A)[k] * stride, width * sizeof(REAL));
            }
        }
        for (; j + strip <= width; j += strip)
            TYPED(sum_row)(strip, A, i, (REAL)alpha, x + j, stride, y + j);
        for (; j + 12 == width; j += 12) /* the blocks for 10 and 8 pairs */
            TYPED(sum_row)(12, A, i, (REAL)alpha, x + j, stride, y + j);
        for (; j + 10 == width; j += 10)
            TYPED(sum_row)(10, A, i, (REAL)alpha, x + j, stride, y + j);
        for (; j + 8 <= width; j += 8)
            TYPED(sum_row)(8, A, i, (REAL)alpha, x + j, stride, y + j);
        for (; j + 4 <= width; j += 4)
            TYPED(sum_row)(4, A, i, (REAL)alpha, x + j, stride, y + j);
        for (; j + 2 <= width; j += 2)
            TYPED(sum_row)(2, A, i, (REAL)alpha, x + j, stride, y + j);
        if (PARTS == 1 && j < width)
            TYPED(sum_row)(1, A, i, (REAL)alpha, x + j, stride, y + j);
    }
}

VECTORIZED static void TYPED(residual_squares)(Tile S, Tile weights, double *restrict sums)
{
    const double *restrict theta = tile_address(weights);
    const dim_t plain = (S.n - weights.m) * PARTS;
    const dim_t half = weights.m * PARTS;
    const REAL *row = tile_address(S);

    for (dim_t i = 0; i < S.m; i++, row += S.rs * PARTS) {
        if (i + ROWS_AHEAD < S.m)
            prefetch(row + ROWS_AHEAD * S.rs * PARTS, S.n * PARTS * sizeof(REAL));
        for (dim_t j = 0; j < plain; j++)
            sums[j / PARTS] += (double)row[j] * (double)row[j];
        for (dim_t j = 0; j < half; j++) {
            const double r = (double)row[plain + j] - theta[j / PARTS] * row[plain - half + j];

            sums[(plain + j) / PARTS] += r * r;
        }
    }
}

VECTORIZED static void TYPED(directions)(const double *d, Tile weights, Tile pair, dim_t first)
{
    const double *theta = tile_address(weights);
    const double *w = theta + weights.cs;
    const dim_t skipped = (pair.n / 2 - weights.m) * PARTS;
    REAL *row = tile_address(pair);

    for (dim_t i = 0; i < pair.m; i++, row += pair.rs * PARTS) {
        const REAL *bx = row + skipped;
        const REAL *ax = bx + pair.n / 2 * PARTS;
        const double scale = d ? d[i] : 1;

        if (i + ROWS_AHEAD < pair.m)
            prefetch(row + ROWS_AHEAD * pair.rs * PARTS, pair.n * PARTS * sizeof(REAL));
        for (dim_t j = 0; j < weights.m * PARTS; j++)
            row[first * PARTS + j] =
                (REAL)(((double)ax[j] - theta[j / PARTS] * bx[j]) * w[j / PARTS] * scale);
    }
}

#undef REAL
#undef PARTS
#undef TYPED
#endif
