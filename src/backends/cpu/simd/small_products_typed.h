/*
 * gemm on small operands. A part of kernels_typed.h. The lanes lie down the columns of A and C, and
 * the last vector of a column is masked. The parts of a complex number lie in neighbouring lanes,
 * as they do in memory.
 */
#ifdef LANES

#define NUMBERS (LANES / PARTS) /* in a vector */

/* The sums of a block of C fill at most half of the registers. */
#define BLOCK_VECTORS          (REGISTERS / 8)
#define BLOCK_COLUMNS(vectors) ((2 * (vectors) <= BLOCK_VECTORS ? 8 : 4) / PARTS)

#include "backends/cpu/simd/small_blocks_typed.h"

/* So many rows of C, which fit one block. A and C step by one number down. */
TARGET static INLINED void TYPED(multiply_block_row)(const SmallProduct *p, long rows, long columns)
{
    const unsigned long last_real = (unsigned long)rows * PARTS - 1;
    const LaneSet last = (2U << last_real % LANES) - 1;
    const unsigned long vectors = last_real / LANES + 1;
    const long widest = BLOCK_COLUMNS(vectors);
    const long first = columns <= BLOCK_COLUMNS(BLOCK_VECTORS) ? 0 : columns & -widest;

    if (first > 0)
        TYPED(shapes)[vectors][widest](p, last, 0, first);
    if (first < columns)
        TYPED(shapes)[vectors][columns - first](p, last, first, columns);
}

/* The product with a column-major A. */
TARGET OUT_OF_LINE static void TYPED(multiply_by_columns)(SmallProduct *p, long rows, long columns)
{
    REAL *const A = p->A.first;
    REAL *const C = p->C.first;

    for (long i = 0; i < rows; i += BLOCK_VECTORS * NUMBERS) {
        p->A.first = A + i * PARTS;
        p->C.first = C + i * PARTS;
        TYPED(multiply_block_row)(p, min_long(rows - i, BLOCK_VECTORS * NUMBERS), columns);
    }
}

/* The product of a row-major A and one contiguous column. */
TARGET OUT_OF_LINE static void TYPED(multiply_by_dots)(const SmallProduct *p, long rows)
{
    for (long i = 0; i < rows; i += NUMBERS) {
        const long count = min_long(rows - i, NUMBERS);
        const REAL *a = (const REAL *)p->A.first + i * p->A.down;
        REAL *c = (REAL *)p->C.first + i * PARTS;
        Vector block[1][BLOCK_VECTORS] = {{TYPED(dot_products)(p, a, count)}};

        TYPED(store_block)(p, 1, 1, first_lanes(count * PARTS), block, c);
    }
}

/*
 * Up to NUMBERS rows and columns of a row-major matrix, as columns. A complex row is taken twice,
 * once with its parts swapped, so that the even columns of the real transpose are whole numbers.
 */
TARGET static INLINED void TYPED(load_transposed)(const REAL *a, long down, long rows, long columns,
                                                  Vector square[LANES])
{
    const LaneSet used = first_lanes(columns * PARTS);

    FOR_UNROLLED (i, 0, NUMBERS) {
        square[i * PARTS] = i < rows ? (Vector)LOAD_WINDOW(a + i * down, used) : (Vector){0};
        if (PARTS == 2)
            square[i * PARTS + PARTS - 1] = SWAP_PAIRS(square[i * PARTS]);
    }
    TYPED(transpose)(square);
}

/* The product with a row-major A, whose rows are first turned into columns, a few at a time. */
TARGET OUT_OF_LINE static void TYPED(multiply_transposed)(SmallProduct *p, long rows, long columns)
{
    const Strided A = p->A;
    REAL *const C = p->C.first;
    const long depth = (p->terms + NUMBERS - 1) / NUMBERS * NUMBERS;
    const long vectors =
        depth * BLOCK_VECTORS <= SMALL_BUFFER ? BLOCK_VECTORS : SMALL_BUFFER / LONGEST_SMALL_SIDE;
    Vector buffer[SMALL_BUFFER];

    p->A = (Strided){buffer, PARTS, vectors * LANES, A.conj};
    for (long i = 0; i < rows; i += vectors * NUMBERS) {
        const long count = min_long(rows - i, vectors * NUMBERS);

        for (long v = 0; v * NUMBERS < count; v++) {
            const REAL *a = (const REAL *)A.first + (i + v * NUMBERS) * A.down;

            for (long k = 0; k < p->terms; k += NUMBERS) {
                const long width = min_long(p->terms - k, NUMBERS);
                Vector square[LANES];

                TYPED(load_transposed)(a + k * PARTS, A.down, count - v * NUMBERS, width, square);
                FOR_UNROLLED (l, 0, NUMBERS)
                    buffer[(k + l) * vectors + v] = square[l * PARTS];
            }
        }
        p->C.first = C + i * PARTS;
        TYPED(multiply_block_row)(p, count, columns);
    }
}

TARGET static INLINED Strided TYPED(view)(const Tile *A, bool is_transposed)
{
    const Strided view = {tile_address(*A), (long)read_alone(&A->rs) * PARTS,
                          (long)read_alone(&A->cs) * PARTS, PARTS == 2 && A->conj};

    return is_transposed ? strided_transposed(view, false) : view;
}

/* The product of the tiles, or its transpose. */
TARGET static INLINED SmallProduct TYPED(product_of)(const Scalar *alpha, const Scalar *beta,
                                                     const Tile tiles[], bool is_transposed)
{
    return (SmallProduct){TYPED(view)(&tiles[is_transposed], is_transposed),
                          TYPED(view)(&tiles[!is_transposed], is_transposed),
                          TYPED(view)(&tiles[2], is_transposed),
                          (long)tiles[0].n,
                          alpha,
                          beta};
}

/* Whether the layouts suit, A stays in the cache, and the last vector's idle lanes cost little. */
TARGET static INLINED bool TYPED(is_small)(const SmallProduct *p, long rows, long columns)
{
    const long idle = -rows & (NUMBERS - 1);
    const unsigned long sides = (unsigned long)((rows - 1) | (columns - 1) | (p->terms - 1));

    return p->C.down == PARTS && (p->A.down == PARTS || p->A.across == PARTS) &&
           sides < LONGEST_SMALL_SIDE && rows * p->terms <= MOST_SMALL_VECTORS * NUMBERS &&
           idle * columns * p->terms <= MOST_IDLE_VECTORS * NUMBERS;
}

TARGET static INLINED void TYPED(multiply_small)(SmallProduct *p, long rows, long columns)
{
    if (p->A.down == PARTS && rows <= BLOCK_VECTORS * NUMBERS &&
        columns <= BLOCK_COLUMNS(BLOCK_VECTORS))
        TYPED(multiply_block_row)(p, rows, columns); /* which is one block */
    else if (p->A.down == PARTS)
        TYPED(multiply_by_columns)(p, rows, columns);
    else if (columns == 1 && p->B.down == PARTS)
        TYPED(multiply_by_dots)(p, rows);
    else
        TYPED(multiply_transposed)(p, rows, columns);
}

TARGET static INLINED bool TYPED(multiply_if_small)(const Arguments *given, const Tile tiles[],
                                                    bool is_transposed)
{
    const long rows = (long)(is_transposed ? tiles[2].n : tiles[2].m);
    const long columns = (long)(is_transposed ? tiles[2].m : tiles[2].n);
    SmallProduct p = TYPED(product_of)(&given->alpha, &given->beta, tiles, is_transposed);

    if (!TYPED(is_small)(&p, rows, columns))
        return false;
    TYPED(multiply_small)(&p, rows, columns);
    return true;
}

TARGET static bool TYPED(small_gemm)(const Arguments *given, const Tile tiles[])
{
    const Tile *C = &tiles[2];

    return USUALLY(C->rs == 1 && (C->m > 1 || C->cs > 1))
               ? TYPED(multiply_if_small)(given, tiles, false)
               : TYPED(multiply_if_small)(given, tiles, true);
}

#include "backends/cpu/simd/small_triangles_typed.h"

#undef NUMBERS
#undef BLOCK_VECTORS
#undef BLOCK_COLUMNS
#endif
