/*
 * Kernels on blocks of band storage, where each row holds one diagonal. Moving each column down by
 * its index turns such a block into a slanted strip of the dense matrix. That is just a column
 * stride of one less, so the dense kernels can do most of the work.
 */
#include "kernels/banded.h"

#include "base/object.h"
#include "kernels/layout.h"

enum {
    /* A dense solve does useless work on the zeros, but at about this many times the rate. */
    DENSE_ADVANTAGE = 16
};

static Tile op_of(FLA_Trans trans, Tile A)
{
    A = transposes(trans) ? tile_transposed(A) : A;
    return conjugates(trans) ? tile_conjugated(A) : A;
}

/* Rows i to i + m and columns j to j + n of a column-major block's strip, and the band in them. */
static Tile strip_part(Tile AB, dim_t i, dim_t j, dim_t m, dim_t n)
{
    AB.cs = (dim_t)blas_ld(AB) - 1;
    AB.rs = 1;
    return tile_part(AB, i, j, m, n);
}

static Band strip_band(Tile AB, dim_t i, dim_t j)
{
    return band_from((Band){0, (long)AB.m - 1}, i, j);
}

/* The same part, with zeros around the band. */
static Tile dense_part(Packing *packing, Tile AB, dim_t i, dim_t j, dim_t m, dim_t n)
{
    const KernelContext *context = packing->context;
    const Band strip = strip_band(AB, i, j);
    const Tile slanted = strip_part(AB, i, j, m, n);

    if (strip.lowest <= 1 - (long)n && strip.highest >= (long)m - 1)
        return slanted;

    const Tile dense = scratch_tile(packing, AB.type, m, n);

    if (is_ok(packing->status))
        packing->status = context->routines->fill(context->stream, everything, zero, dense);
    packing_copy(packing, strip, slanted, dense);
    return dense;
}

static double band_multiplications(const Tile tiles[])
{
    return (double)tiles[0].m * (double)tiles[0].n * (double)tiles[2].n;
}

/*
 * Y -= op(S) X, for the operands AB, X and Y. S is the strip of AB from row `shift` on, with as
 * many rows as Y, or as X if op transposes. It must hold some of the band.
 */
static Status run_band_update(const KernelContext *context, const void *given, const Tile tiles[])
{
    const Arguments *arguments = given;
    const bool flip = transposes(arguments->trans);
    const Tile beside_rows = tiles[flip ? 1 : 2];
    const Tile beside_columns = tiles[flip ? 2 : 1];
    Packing packing = packing_begin(context);
    const Tile AB = plain_input(&packing, everything, tiles[0]);

    /* The smallest rectangle around that part of the band. */
    const dim_t top = arguments->shift > 0 ? (dim_t)arguments->shift : 0;
    const dim_t bottom = min_dim((dim_t)(arguments->shift + (long)beside_rows.m), AB.m + AB.n - 1);
    const dim_t left = top - min_dim(top, AB.m - 1);
    const dim_t right = min_dim(bottom, AB.n);

    const Tile S = dense_part(&packing, AB, top, left, bottom - top, right - left);
    const Tile by_rows =
        tile_part(beside_rows, (dim_t)((long)top - arguments->shift), 0, S.m, beside_rows.n);
    const Tile by_columns = tile_part(beside_columns, left, 0, S.n, beside_rows.n);

    if (is_ok(packing.status))
        packing.status =
            gemm_kernel.run(context, &(Arguments){.alpha = minus_one, .beta = one},
                            (Tile[]){op_of(arguments->trans, S), flip ? by_rows : by_columns,
                                     flip ? by_columns : by_rows});
    return packing_end(&packing);
}

const Kernel band_update_kernel = {
    .name = "band update",
    OPERANDS(READ, READ, READ_WRITE),
    .multiplications = band_multiplications,
    .needs = {NEEDED(gemm), NEEDED(gemv)},
    .run = run_band_update,
};

/* Rows `shift` to `shift + bandwidth` of the first block, running on into the second. */
static Tile diagonals_of(Packing *packing, const Arguments *arguments, Tile first, Tile second)
{
    const dim_t count = arguments->bandwidth + 1;
    const dim_t in_first = min_dim(count, first.m - (dim_t)arguments->shift);

    first = tile_part(first, (dim_t)arguments->shift, 0, in_first, first.n);
    if (in_first == count)
        return plain_input(packing, everything, first);

    const Tile joined = scratch_tile(packing, first.type, count, first.n);

    packing_copy(packing, everything, first, tile_part(joined, 0, 0, in_first, first.n));
    packing_copy(packing, everything, tile_part(second, 0, 0, count - in_first, first.n),
                 tile_part(joined, in_first, 0, count - in_first, first.n));
    return joined;
}

static void solve_as_dense(Packing *packing, const Arguments *arguments, Tile AB, Tile X)
{
    const dim_t above = arguments->uplo == FLA_UPPER_TRIANGULAR ? arguments->bandwidth : 0;
    const Tile A = dense_part(packing, AB, above, 0, AB.n, AB.n);
    const Arguments dense = {.alpha = one,
                             .uplo = transposes(arguments->trans) ? other_uplo(arguments->uplo)
                                                                  : arguments->uplo,
                             .diag = arguments->diag};

    if (is_ok(packing->status))
        packing->status =
            trsm_kernel.run(packing->context, &dense, (Tile[]){op_of(arguments->trans, A), X});
}

static void solve_as_band(Packing *packing, const Arguments *arguments, Tile AB, Tile X)
{
    const KernelContext *context = packing->context;
    const char *trans = "N";

    if (transposes(arguments->trans))
        trans = conjugates(arguments->trans) && is_complex(X.type) ? "C" : "T";
    else if (conjugates(arguments->trans))
        X = tile_conjugated(X); /* conj(A) X = B is A conj(X) = conj(B) */

    X = X.n == 1 ? vector_output(packing, X) : matrix_output(packing, everything, X);
    if (is_ok(packing->status))
        packing->status =
            context->routines->tbsv(context->stream, *trans, triangle_of(arguments, AB), X);
}

/* X := inv(op(A)) X, for one diagonal block A. The operands are two blocks of AB, and X. */
FLATTENED static Status run_band_solve(const KernelContext *context, const void *given,
                                       const Tile tiles[])
{
    const Arguments *arguments = given;
    Packing packing = packing_begin(context);
    const Tile AB = diagonals_of(&packing, arguments, tiles[0], tiles[1]);
    const Tile X = tiles[2];

    if (arguments->bandwidth > 0 && X.n >= DENSE_ADVANTAGE / 2 && AB.m * DENSE_ADVANTAGE >= AB.n)
        solve_as_dense(&packing, arguments, AB, X);
    else
        solve_as_band(&packing, arguments, AB, X);
    return packing_end(&packing);
}

const Kernel band_solve_kernel = {
    .name = "band solve",
    OPERANDS(READ, READ, READ_WRITE),
    .multiplications = band_multiplications,
    .needs = {NEEDED(tbsv), NEEDED(trsm), NEEDED(trsv)},
    .run = run_band_solve,
    .tiny = TINY_TBSV,
};

static Status copy_shared_part(const KernelContext *context, const StripRows *rows, bool is_to_band,
                               Tile AB, Tile D)
{
    const dim_t top = rows->first > 0 ? (dim_t)rows->first : 0;
    const dim_t end = min_dim((dim_t)rows->end, AB.m + AB.n - 1);
    Packing packing = packing_begin(context);

    AB = (is_to_band ? matrix_output : plain_input)(&packing, everything, AB);

    const Tile strip = strip_part(AB, top, 0, end - top, AB.n);
    const Tile dense = tile_part(D, (dim_t)((long)top - rows->first), 0, strip.m, strip.n);

    packing_copy(&packing, strip_band(AB, top, 0), is_to_band ? dense : strip,
                 is_to_band ? strip : dense);
    return packing_end(&packing);
}

static Status run_band_to_dense(const KernelContext *context, const void *given, const Tile tiles[])
{
    return copy_shared_part(context, given, false, tiles[0], tiles[1]);
}

static Status run_dense_to_band(const KernelContext *context, const void *given, const Tile tiles[])
{
    return copy_shared_part(context, given, true, tiles[1], tiles[0]);
}

const Kernel band_to_dense_kernel = {
    .name = "copy",
    OPERANDS(READ, READ_WRITE),
    .multiplications = area_of_first,
    .run = run_band_to_dense,
};

const Kernel dense_to_band_kernel = {
    .name = "copy",
    OPERANDS(READ, READ_WRITE),
    .multiplications = area_of_first,
    .run = run_dense_to_band,
};
