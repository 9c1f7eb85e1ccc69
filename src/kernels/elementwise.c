/* Kernels that treat each element on its own. */
#include "kernels/layout.h"

static Status run_scale(const KernelContext *context, const void *given, const Tile tiles[])
{
    const Arguments *arguments = given;

    return context->routines->scale(context->stream, everything, arguments->beta, tiles[0]);
}

const Kernel scale_kernel = {
    .name = "scale",
    OPERANDS(READ_WRITE),
    .scales_by_beta = true,
    .multiplications = area_of_first,
    .run = run_scale,
};

static Status run_scale_triangle(const KernelContext *context, const void *given,
                                 const Tile tiles[])
{
    const Arguments *arguments = given;
    const Routines *routines = context->routines;
    const Status status = routines->scale(
        context->stream, triangle(arguments->uplo, arguments->diag), arguments->beta, tiles[0]);

    if (is_ok(status) && arguments->symmetry == HERMITIAN && is_complex(tiles[0].type))
        return routines->fill(context->stream, main_diagonal, zero, imaginary_parts(tiles[0]));
    return status;
}

const Kernel scale_triangle_kernel = {
    .name = "scale",
    OPERANDS(READ_WRITE),
    .scales_by_beta = true,
    .writes_triangle = true,
    .multiplications = area_of_first,
    .run = run_scale_triangle,
};

static Status run_triangularize(const KernelContext *context, const void *given, const Tile tiles[])
{
    const Arguments *arguments = given;
    BandUpdate *fill = context->routines->fill;
    const Status status =
        fill(context->stream, triangle(other_uplo(arguments->uplo), FLA_UNIT_DIAG), zero, tiles[0]);

    if (is_ok(status) && arguments->diag == FLA_UNIT_DIAG)
        return fill(context->stream, main_diagonal, one, tiles[0]);
    return status;
}

const Kernel triangularize_kernel = {
    .name = "triangularize",
    OPERANDS(READ_WRITE),
    .multiplications = area_of_first,
    .run = run_triangularize,
};

static Status run_mirror(const KernelContext *context, const void *given, const Tile tiles[])
{
    const Arguments *arguments = given;
    const Tile A = tiles[0];
    const bool conjugates = arguments->symmetry == HERMITIAN && is_complex(A.type);
    const Status status = context->routines->copy(
        context->stream, triangle(other_uplo(arguments->uplo), FLA_ZERO_DIAG),
        conjugates ? tile_adjoint(A) : tile_transposed(A), A);

    if (is_ok(status) && conjugates)
        return context->routines->fill(context->stream, main_diagonal, zero, imaginary_parts(A));
    return status;
}

const Kernel mirror_kernel = {
    .name = "mirror",
    OPERANDS(READ_WRITE),
    .multiplications = area_of_first,
    .run = run_mirror,
};

static Status run_copy(const KernelContext *context, const void *arguments, const Tile tiles[])
{
    (void)arguments;
    return context->routines->copy(context->stream, everything, tiles[0], tiles[1]);
}

const Kernel copy_kernel = {
    .name = "copy",
    OPERANDS(READ, READ_WRITE),
    .scales_by_beta = true,
    .multiplications = area_of_first,
    .run = run_copy,
};

static Status run_copy_triangle(const KernelContext *context, const void *given, const Tile tiles[])
{
    const Arguments *arguments = given;

    return context->routines->copy(context->stream, triangle(arguments->uplo, arguments->diag),
                                   tiles[0], tiles[1]);
}

const Kernel copy_triangle_kernel = {
    .name = "copy",
    OPERANDS(READ, READ_WRITE),
    .writes_triangle = true,
    .multiplications = area_of_first,
    .run = run_copy_triangle,
};

static Status run_axpy(const KernelContext *context, const void *given, const Tile tiles[])
{
    const Arguments *arguments = given;
    const bool flip = !is_column_major(tiles[1]) && is_column_major(tile_transposed(tiles[1]));
    Packing packing = packing_begin(context);
    const Tile given_A = flip ? tile_transposed(tiles[0]) : tiles[0];
    const Tile A = (given_A.conj ? plain_input : matrix_input)(&packing, everything, given_A);
    const Tile B = matrix_output(&packing, everything, flip ? tile_transposed(tiles[1]) : tiles[1]);

    if (is_ok(packing.status))
        packing.status = context->routines->axpy(context->stream, arguments->alpha, A, B);
    return packing_end(&packing);
}

const Kernel axpy_kernel = {
    .name = "axpy",
    OPERANDS(READ, READ_WRITE),
    .multiplications = area_of_first,
    .needs = {NEEDED(axpy)},
    .run = run_axpy,
};
