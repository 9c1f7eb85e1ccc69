/* Kernels for products of full, Hermitian and symmetric matrices. */
#include "kernels/layout.h"

FLATTENED static Status run_gemm(const KernelContext *context, const void *given,
                                 const Tile tiles[])
{
    const Arguments *arguments = given;
    const Routines *routines = context->routines;
    const bool flip = prefers_transpose(tiles[2]); /* C' := alpha B' A' + beta C' */
    Packing packing = packing_begin(context);
    Tile A = flip ? tile_transposed(tiles[1]) : tiles[0];
    Tile B = flip ? tile_transposed(tiles[0]) : tiles[1];
    Tile C = flip ? tile_transposed(tiles[2]) : tiles[2];
    const bool is_vector = C.n == 1;

    A = matrix_input(&packing, everything, A);
    B = is_vector ? vector_input(&packing, B) : matrix_input(&packing, everything, B);
    C = is_vector ? vector_output(&packing, C) : matrix_output(&packing, everything, C);
    if (is_ok(packing.status))
        packing.status = (is_vector ? routines->gemv : routines->gemm)(
            context->stream, arguments->alpha, A, B, arguments->beta, C);
    return packing_end(&packing);
}

const Kernel gemm_kernel = {
    .name = "gemm",
    OPERANDS(READ, READ, READ_WRITE),
    .scales_by_beta = true,
    .multiplications = product_multiplications,
    .needs = {NEEDED(gemm), NEEDED(gemv)},
    .run = run_gemm,
    .tiny = TINY_GEMM,
};

FLATTENED static Status run_herk(const KernelContext *context, const void *given,
                                 const Tile tiles[])
{
    const Arguments *arguments = given;
    const bool hermitian = arguments->symmetry == HERMITIAN && is_complex(tiles[0].type);
    Packing packing = packing_begin(context);
    Triangle C = triangle_of(arguments, tiles[1]);
    Tile A = tiles[0];

    /* The transpose of A A^H is the same product of A's conjugate. */
    if (prefers_transpose(C.tile)) {
        C = triangle_transposed(C);
        A = hermitian ? tile_conjugated(A) : A;
    }
    A = A.conj == hermitian ? matrix_input(&packing, everything, A)
                            : plain_input(&packing, everything, A);
    C.tile = matrix_output(&packing, triangle(C.uplo, C.diag), C.tile);
    if (is_ok(packing.status))
        packing.status = context->routines->herk(context->stream, hermitian ? HERMITIAN : SYMMETRIC,
                                                 arguments->alpha, A, arguments->beta, C);
    return packing_end(&packing);
}

const Kernel herk_kernel = {
    .name = "herk",
    OPERANDS(READ, READ_WRITE),
    .scales_by_beta = true,
    .writes_triangle = true,
    .multiplications = herk_multiplications,
    .needs = {NEEDED(herk)},
    .run = run_herk,
    .tiny = TINY_HERK,
};

static bool is_blas_op(char trans, Tile A)
{
    return is_blas_matrix(A) && blas_trans(A) == trans;
}

static Status run_her2k(const KernelContext *context, const void *given, const Tile tiles[])
{
    const Arguments *arguments = given;
    const bool hermitian = arguments->symmetry == HERMITIAN && is_complex(tiles[0].type);
    const bool flip = prefers_transpose(tiles[2]);
    const bool conj = flip && hermitian; /* the transposed equation is the conjugate one */
    const char across = hermitian ? 'C' : 'T';
    Packing packing = packing_begin(context);
    Triangle C = triangle_of(arguments, tiles[2]);
    Tile A = conj ? tile_conjugated(tiles[0]) : tiles[0];
    Tile B = conj ? tile_conjugated(tiles[1]) : tiles[1];

    if (!is_blas_op(across, A) || !is_blas_op(across, B)) {
        A = plain_input(&packing, everything, A);
        B = plain_input(&packing, everything, B);
    }
    C = flip ? triangle_transposed(C) : C;
    C.tile = matrix_output(&packing, triangle(C.uplo, C.diag), C.tile);
    if (is_ok(packing.status))
        packing.status = context->routines->her2k(
            context->stream, hermitian ? HERMITIAN : SYMMETRIC,
            conjugate_if(conj, arguments->alpha), A, B, arguments->beta, C);
    return packing_end(&packing);
}

const Kernel her2k_kernel = {
    .name = "her2k",
    OPERANDS(READ, READ, READ_WRITE),
    .scales_by_beta = true,
    .writes_triangle = true,
    .multiplications = her2k_multiplications,
    .needs = {NEEDED(her2k)},
    .run = run_her2k,
};

FLATTENED static Status run_hemm(const KernelContext *context, const void *given,
                                 const Tile tiles[])
{
    const Arguments *arguments = given;
    const bool hermitian = arguments->symmetry == HERMITIAN && is_complex(tiles[0].type);
    const bool flip = !is_column_major(tiles[2]) && prefers_transpose(tiles[2]);
    Packing packing = packing_begin(context);
    Triangle A = triangle_of(arguments, tiles[0]);

    A = flip ? triangle_transposed(A) : A;
    if (hermitian ? A.tile.conj : prefers_transpose(A.tile))
        A = hermitian ? triangle_adjoint(A) : triangle_transposed(A); /* the same matrix */
    A.tile = plain_input(&packing, triangle(A.uplo, A.diag), A.tile);

    const Tile B = plain_input(&packing, everything, flip ? tile_transposed(tiles[1]) : tiles[1]);
    const Tile C = matrix_output(&packing, everything, flip ? tile_transposed(tiles[2]) : tiles[2]);

    if (is_ok(packing.status))
        packing.status = context->routines->hemm(context->stream, hermitian ? HERMITIAN : SYMMETRIC,
                                                 flip ? FLA_RIGHT : FLA_LEFT, arguments->alpha, A,
                                                 B, arguments->beta, C);
    return packing_end(&packing);
}

const Kernel hemm_kernel = {
    .name = "hemm",
    OPERANDS(READ, READ, READ_WRITE),
    .scales_by_beta = true,
    .multiplications = product_multiplications,
    .needs = {NEEDED(hemm)},
    .run = run_hemm,
    .tiny = TINY_HEMM,
};
