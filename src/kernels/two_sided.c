/* Kernels that apply a triangle to both sides of a Hermitian matrix. */
#include "kernels/layout.h"

/* W := the Hermitian matrix whose lower triangle is in A. */
static void fill_both_triangles(Packing *packing, Tile A, Tile W)
{
    packing_copy(packing, triangle(FLA_LOWER_TRIANGULAR, FLA_NONUNIT_DIAG), A, W);
    packing_copy(packing, triangle(FLA_UPPER_TRIANGULAR, FLA_UNIT_DIAG), tile_adjoint(A), W);
    if (is_complex(W.type))
        packing_fill(packing, main_diagonal, zero, imaginary_parts(W));
}

/* Stored as A is, so that its triangle goes to BLAS as it would beside A. */
static Tile scratch_like(Packing *packing, Tile A)
{
    const Tile W = scratch_tile(packing, A.type, A.m, A.n);

    return prefers_transpose(A) ? tile_transposed(W) : W;
}

/*
 * The lower triangle of A := f(M) A f(M)', where `update` applies f(M) on the left. Rounding leaves
 * the whole product W short of Hermitian. The mean of W and W' has as small a residual as W has,
 * but after solves with an ill-conditioned M, neither of W's triangles does.
 */
static Status run_on_both_sides(const KernelContext *context, const Kernel *update, FLA_Uplo uplo,
                                Tile M, Tile A)
{
    const Arguments whole = {one, .uplo = uplo, .diag = FLA_NONUNIT_DIAG};
    const Arguments halved = {{0.5, 0}, .uplo = uplo, .diag = FLA_NONUNIT_DIAG};
    Packing packing = packing_begin(context);
    const Tile W = scratch_like(&packing, A);
    const Tile mean = scratch_like(&packing, A);

    fill_both_triangles(&packing, A, W);

    /* W := f(M) W f(M)' / 2 */
    packing_run(&packing, update, whole, (Tile[]){M, W});
    packing_run(&packing, update, halved, (Tile[]){tile_conjugated(M), tile_transposed(W)});

    packing_copy(&packing, everything, tile_adjoint(W), mean);
    packing_run(&packing, &axpy_kernel, whole, (Tile[]){W, mean});
    packing_copy(&packing, triangle(FLA_LOWER_TRIANGULAR, FLA_NONUNIT_DIAG), mean, A);
    return packing_end(&packing);
}

static Status run_solve(const KernelContext *context, const void *arguments, const Tile tiles[])
{
    (void)arguments;
    return run_on_both_sides(context, &trsm_kernel, FLA_LOWER_TRIANGULAR, tiles[0], tiles[1]);
}

const Kernel two_sided_trsm_kernel = {
    .name = "gest",
    OPERANDS(READ, READ_WRITE),
    .writes_triangle = true,
    .multiplications = product_multiplications,
    .needs = {NEEDED(trsm), NEEDED(trsv), NEEDED(axpy)},
    .run = run_solve,
};

static Status run_product(const KernelContext *context, const void *arguments, const Tile tiles[])
{
    (void)arguments;
    return run_on_both_sides(context, &trmm_kernel, FLA_UPPER_TRIANGULAR, tile_adjoint(tiles[0]),
                             tiles[1]);
}

const Kernel two_sided_trmm_kernel = {
    .name = "gest",
    OPERANDS(READ, READ_WRITE),
    .writes_triangle = true,
    .multiplications = product_multiplications,
    .needs = {NEEDED(trmm), NEEDED(trmv), NEEDED(axpy)},
    .run = run_product,
};
