/*
 * Solves and products with a triangle, as recursions onto CLBlast's gemm and gemv. Its own trsm
 * multiplies by inverted blocks, which loses accuracy, and its triangular routines block the host.
 */
#include "backends/opencl/module.h"
#include "kernels/layout.h"
#include "kernels/recursive.h"

enum {
    /* CLBlast multiplies smaller matrices with a slower kernel. */
    MATRIX_LEAF = 768,
    VECTOR_LEAF = 128
};

Status opencl_trsm(Stream *stream, FLA_Side side, Scalar alpha, Triangle A, Tile B)
{
    return trsm_recursive(opencl_gemm, (TrsmLeaf){MATRIX_LEAF, opencl_substitute}, stream, side,
                          alpha, A, B);
}

Status opencl_trsv(Stream *stream, Triangle A, Tile x)
{
    return trsm_recursive(opencl_gemv, (TrsmLeaf){VECTOR_LEAF, opencl_substitute}, stream, FLA_LEFT,
                          one, A, x);
}

static Tile as_full_matrix(Packing *packing, Triangle A)
{
    const Tile full = packed_input(packing, triangle(A.uplo, A.diag), A.tile);

    if (is_ok(packing->status))
        packing->status = triangularize_kernel.run(
            packing->context, &(Arguments){.uplo = A.uplo, .diag = A.diag}, &full);
    return full;
}

static Status multiply_leaf(GeneralUpdate *product, Stream *stream, FLA_Side side, Scalar alpha,
                            Triangle A, Tile B)
{
    const KernelContext context = {&opencl_routines, .stream = stream};
    Packing packing = packing_begin(&context);
    const Tile full = as_full_matrix(&packing, A);
    const Tile old = packed_input(&packing, everything, B);

    if (is_ok(packing.status))
        packing.status = product(stream, alpha, side == FLA_LEFT ? full : old,
                                 side == FLA_LEFT ? old : full, zero, B);
    return packing_end(&packing);
}

/* The target half of B is multiplied first, while the source half still has its old values. */
static Status multiply(GeneralUpdate *product, Stream *stream, FLA_Side side, Scalar alpha,
                       Triangle A, Tile B)
{
    if (A.tile.m <= MATRIX_LEAF)
        return multiply_leaf(product, stream, side, alpha, A, B);

    const Split a = split_in_half(A, MATRIX_LEAF);
    const Tile B1 = slice(side, B, 0, a.first.tile.m);
    const Tile B2 = slice(side, B, a.first.tile.m, a.second.tile.m);
    const bool first_is_source = (side == FLA_LEFT) == (A.uplo == FLA_LOWER_TRIANGULAR);
    const Tile source = first_is_source ? B1 : B2;
    const Tile target = first_is_source ? B2 : B1;
    Status status =
        multiply(product, stream, side, alpha, first_is_source ? a.second : a.first, target);

    if (is_ok(status))
        status = product(stream, alpha, side == FLA_LEFT ? a.between : source,
                         side == FLA_LEFT ? source : a.between, one, target);
    if (is_ok(status))
        status =
            multiply(product, stream, side, alpha, first_is_source ? a.first : a.second, source);
    return status;
}

Status opencl_trmm(Stream *stream, FLA_Side side, Scalar alpha, Triangle A, Tile B)
{
    return multiply(opencl_gemm, stream, side, alpha, A, B);
}

Status opencl_trmv(Stream *stream, Triangle A, Tile x)
{
    return multiply(opencl_gemv, stream, FLA_LEFT, one, A, x);
}
