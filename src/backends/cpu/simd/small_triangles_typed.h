/* trmm and herk on small operands, as products of squares. A part of small_products_typed.h. */
#ifdef NUMBERS

/* The elements of such a square at which OpenBLAS catches up. */
#define LARGEST_SQUARE (REGISTERS * REGISTERS / 8 * NUMBERS)

/* The lanes of vector v of column j that lie in the band, in a matrix of so many rows. */
TARGET static INLINED LaneSet TYPED(lanes_in_band)(Band band, long rows, long v, long j)
{
    const long count = min_long(rows - v * NUMBERS, NUMBERS);
    const long first = clamped(j + band.lowest - v * NUMBERS, count);
    const long end = clamped(j + band.highest + 1 - v * NUMBERS, count);

    return first_lanes(end * PARTS) & ~first_lanes(first * PARTS);
}

/* A's shape in a buffer, in whole vectors. It runs the same way as A. */
TARGET static INLINED Tile TYPED(in_buffer)(const Tile *A, long vectors, void *buffer)
{
    const dim_t step = (dim_t)(vectors * NUMBERS);

    return (Tile){buffer,  0,      A->m, A->n, A->rs != 1 ? step : 1, A->rs != 1 ? 1 : step,
                  A->type, A->conj};
}

/*
 * Copies a tile, with zeros outside any band, where it is not read. Returns false if the tile
 * does not fit, is strided both ways, or is not finite.
 */
TARGET static INLINED bool TYPED(copy_small)(const Band *band, const Tile *A,
                                             Vector buffer[SMALL_BUFFER], Tile *copy)
{
    const bool by_rows = A->rs != 1;
    const Strided from = TYPED(view)(A, by_rows);
    const long rows = (long)(by_rows ? A->n : A->m);
    const long columns = (long)(by_rows ? A->m : A->n);
    const long vectors = (rows + NUMBERS - 1) / NUMBERS;
    const Band kept = !band ? everything : by_rows ? band_transposed(*band) : *band;
    Mask differences = (Mask)(Vector){0};

    if (from.down != PARTS || vectors * columns > SMALL_BUFFER)
        return false;
    for (long v = 0; v < vectors; v++) {
        const LaneSet all = TYPED(lanes_in_band)(everything, rows, v, 0);

        for (long j = 0; j < columns; j++) {
            const LaneSet used = band ? TYPED(lanes_in_band)(kept, rows, v, j) : all;
            const Vector x =
                LOAD_WINDOW((const REAL *)from.first + j * from.across + v * LANES, used);

            buffer[j * vectors + v] = x;
            differences |= (Mask)(x - x); // NOLINT(misc-redundant-expression): NaN unless finite
        }
    }
    *copy = TYPED(in_buffer)(A, vectors, buffer);
    return TYPED(lanes_of)(differences != 0) == 0;
}

/* Rows `first` to before `end` of trmm's result, without the terms that are zero in all. */
TARGET static INLINED void TYPED(multiply_trapezoid)(SmallProduct p, bool is_transposed,
                                                     bool is_lower, long first, long end, long n)
{
    const long m = end - first;
    const long skipped = is_lower ? 0 : first;
    Strided *const triangle = is_transposed ? &p.B : &p.A;

    p.terms = is_lower ? end : p.terms - first;
    p.A.first = (REAL *)p.A.first + skipped * p.A.across;
    p.B.first = (REAL *)p.B.first + skipped * p.B.down;
    triangle->first = (REAL *)triangle->first + first * (is_transposed ? p.B.across : p.A.down);
    p.C.first = (REAL *)p.C.first + first * (is_transposed ? p.C.across : p.C.down);
    TYPED(multiply_small)(&p, is_transposed ? n : m, is_transposed ? m : n);
}

/* A product of copies. It declines an infinity or a NaN, which the zeros would spread. */
TARGET static bool TYPED(small_trmm)(const Arguments *given, const Tile tiles[])
{
    const Band stored = triangle(given->uplo, given->diag);
    const long m = (long)tiles[1].m;
    const long n = (long)tiles[1].n;
    const bool is_lower = given->uplo == FLA_LOWER_TRIANGULAR;
    const bool is_transposed = tiles[1].rs != 1;
    const long step = is_transposed ? 8 : BLOCK_VECTORS * NUMBERS / 2;
    Vector buffers[2][SMALL_BUFFER];
    Tile operands[3];

    if (m == 1 || n == 1 || m * n * PARTS < FEWEST_REALS_TO_COPY || m * m > LARGEST_SQUARE ||
        !TYPED(copy_small)(NULL, &tiles[1], buffers[1], &operands[1]) ||
        !TYPED(copy_small)(&stored, &tiles[0], buffers[0], &operands[0]))
        return false;
    for (dim_t i = 0; given->diag == FLA_UNIT_DIAG && i < tiles[0].m; i++)
        ((REAL *)buffers[0])[i * (operands[0].rs + operands[0].cs) * PARTS] = 1;
    operands[2] = tiles[1];

    const SmallProduct p = TYPED(product_of)(&given->alpha, &zero, operands, is_transposed);

    for (long i = 0; i < m; i += step)
        TYPED(multiply_trapezoid)(p, is_transposed, is_lower, i, min_long(i + step, m), n);
    return true;
}

/* The whole product goes to a buffer, and its lower triangle from there to C. */
TARGET static bool TYPED(small_herk)(const Arguments *given, const Tile tiles[])
{
    const bool is_hermitian = PARTS == 2 && given->symmetry == HERMITIAN;
    const bool by_rows = tiles[1].rs != 1;
    const Band stored =
        triangle(by_rows ? FLA_UPPER_TRIANGULAR : FLA_LOWER_TRIANGULAR, FLA_NONUNIT_DIAG);
    const Strided C = TYPED(view)(&tiles[1], by_rows);
    const long n = (long)tiles[1].n;
    const long vectors = (n + NUMBERS - 1) / NUMBERS;
    const Scalar beta = given->beta;
    Vector buffer[SMALL_BUFFER];

    if (C.down != PARTS || n * n * PARTS < FEWEST_REALS_TO_COPY || n * n > LARGEST_SQUARE ||
        vectors * n > SMALL_BUFFER)
        return false;

    const Tile mirror = tile_transposed(is_hermitian ? tile_conjugated(tiles[0]) : tiles[0]);
    const Tile operands[] = {tiles[0], mirror, TYPED(in_buffer)(&tiles[1], vectors, buffer)};

    if (!TYPED(small_gemm)(&(Arguments){.alpha = given->alpha}, operands))
        return false;
    for (long j = 0; j < n; j++) {
        REAL *const c = (REAL *)C.first + j * C.across;

        for (long v = by_rows ? 0 : j / NUMBERS; v <= (by_rows ? j : n - 1) / NUMBERS; v++) {
            const LaneSet used = TYPED(lanes_in_band)(stored, n, v, j);
            Vector sum = LOAD_WINDOW((const REAL *)&buffer[j * vectors + v], used);

            if (!is_zero(beta))
                sum += TYPED(times)(beta, LOAD_WINDOW(c + v * LANES, used));
            STORE_WINDOW(c + v * LANES, used, sum);
        }
        if (is_hermitian)
            c[j * PARTS + PARTS - 1] = 0;
    }
    return true;
}

#undef LARGEST_SQUARE
#endif
