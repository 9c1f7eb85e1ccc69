/* Kernels on triangular matrices. */
#include "kernels/layout.h"

/* Whether to work on B' := alpha B' f(A') instead. */
static bool flips(Tile B)
{
    return !is_column_major(B) && prefers_transpose(B);
}

bool update_packs_triangle(Tile A, Tile B)
{
    return !is_blas_matrix(flips(B) ? tile_transposed(A) : A);
}

/* B := alpha f(A) B, by the routine for f that suits B: for a vector, or for either side. */
static Status run_update(const KernelContext *context, const Arguments *arguments,
                         const Tile tiles[], TriangularUpdate *on_matrix,
                         TriangularVectorUpdate *on_vector)
{
    Packing packing = packing_begin(context);
    Triangle A = triangle_of(arguments, tiles[0]);
    Tile B = tiles[1];

    if (B.n == 1) {
        A = triangle_input(&packing, A);
        B = vector_output(&packing, B);
        if (is_ok(packing.status) && !is_one(arguments->alpha))
            packing.status =
                context->routines->scale(context->stream, everything, arguments->alpha, B);
        if (is_ok(packing.status))
            packing.status = on_vector(context->stream, A, B);
    } else {
        const bool flip = flips(B);

        A = triangle_input(&packing, flip ? triangle_transposed(A) : A);
        B = matrix_output(&packing, everything, flip ? tile_transposed(B) : B);
        if (is_ok(packing.status))
            packing.status =
                on_matrix(context->stream, flip ? FLA_RIGHT : FLA_LEFT, arguments->alpha, A, B);
    }
    return packing_end(&packing);
}

FLATTENED static Status run_trsm(const KernelContext *context, const void *given,
                                 const Tile tiles[])
{
    return run_update(context, given, tiles, context->routines->trsm, context->routines->trsv);
}

const Kernel trsm_kernel = {
    .name = "trsm",
    OPERANDS(READ, READ_WRITE),
    .multiplications = update_multiplications,
    .needs = {NEEDED(trsm), NEEDED(trsv)},
    .run = run_trsm,
    .tiny = TINY_TRSM,
};

FLATTENED static Status run_trmm(const KernelContext *context, const void *given,
                                 const Tile tiles[])
{
    return run_update(context, given, tiles, context->routines->trmm, context->routines->trmv);
}

const Kernel trmm_kernel = {
    .name = "trmm",
    OPERANDS(READ, READ_WRITE),
    .multiplications = update_multiplications,
    .needs = {NEEDED(trmm), NEEDED(trmv)},
    .run = run_trmm,
    .tiny = TINY_TRMM,
};

/*
 * A := f(A), for an f that commutes with conjugating. If it also commutes with transposing, the
 * routine gets a row-major A transposed.
 */
static Status run_factorization(const KernelContext *context, const Arguments *arguments, Tile tile,
                                Factorization *routine, bool commutes)
{
    const bool flip = prefers_transpose(tile);
    Packing packing = packing_begin(context);
    Triangle A = triangle_of(arguments, tile);

    A = flip ? triangle_transposed(A) : A;
    A.tile.conj = false;
    A.tile = matrix_output(&packing, triangle(A.uplo, A.diag), A.tile);
    A = flip && !commutes ? triangle_transposed(A) : A;
    if (is_ok(packing.status))
        packing.status = routine(context->stream, A, context->pivot);
    return packing_end(&packing);
}

FLATTENED static Status run_trinv(const KernelContext *context, const void *given,
                                  const Tile tiles[])
{
    return run_factorization(context, given, tiles[0], context->routines->trinv, false);
}

const Kernel trinv_kernel = {
    .name = "trinv",
    OPERANDS(READ_WRITE),
    .writes_triangle = true,
    .has_pivots = true,
    .multiplications = sweep_multiplications,
    .needs = {NEEDED(trinv)},
    .run = run_trinv,
    .tiny = TINY_TRINV,
};

FLATTENED static Status run_chol(const KernelContext *context, const void *given,
                                 const Tile tiles[])
{
    return run_factorization(context, given, tiles[0], context->routines->chol, true);
}

const Kernel chol_kernel = {
    .name = "chol",
    OPERANDS(READ_WRITE),
    .writes_triangle = true,
    .has_pivots = true,
    .multiplications = sweep_multiplications,
    .needs = {NEEDED(chol)},
    .run = run_chol,
    .tiny = TINY_CHOL,
};

FLATTENED static Status run_ttmm(const KernelContext *context, const void *given,
                                 const Tile tiles[])
{
    return run_factorization(context, given, tiles[0], context->routines->ttmm, true);
}

const Kernel ttmm_kernel = {
    .name = "ttmm",
    OPERANDS(READ_WRITE),
    .writes_triangle = true,
    .multiplications = sweep_multiplications,
    .needs = {NEEDED(ttmm)},
    .run = run_ttmm,
    .tiny = TINY_TTMM,
};

/* The host cannot read this diagonal. Inverting a copy costs little beside many such blocks. */
static Status run_singularity(const KernelContext *context, const void *given, const Tile tiles[])
{
    const Arguments *arguments = given;
    Packing packing = packing_begin(context);
    const Tile copy = packed_input(&packing, triangle(arguments->uplo, arguments->diag), tiles[0]);

    if (is_ok(packing.status))
        packing.status = trinv_kernel.run(context, arguments, &copy);
    return packing_end(&packing);
}

const Kernel singularity_kernel = {
    .name = "singularity",
    OPERANDS(READ_WRITE),
    .has_pivots = true,
    .multiplications = sweep_multiplications,
    .needs = {NEEDED(trinv)},
    .run = run_singularity,
};
