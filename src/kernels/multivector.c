#include "kernels/multivector.h"

#include "base/columns.h"
#include "base/sparse.h"
#include "kernels/multivector_routines.h"

static double sparse_multiplications(const Tile tiles[])
{
    const Sparse *A = sparse_in(tiles[0]);

    return (double)A->starts[A->m] / (double)A->m * area_of_first(&tiles[2]);
}

static Status run_sparse_product(const KernelContext *context, const void *given,
                                 const Tile tiles[])
{
    const Arguments *arguments = given;

    return context->routines->multivector->sparse_product(
        context->stream, arguments->alpha.real, tiles[0], arguments->first_row, tiles[1], tiles[2]);
}

const Kernel sparse_product_kernel = {
    .name = "sparse product",
    OPERANDS(READ, READ, READ_WRITE),
    .scales_by_beta = true,
    .multiplications = sparse_multiplications,
    .run = run_sparse_product,
};

static Status run_inner_products(const KernelContext *context, const void *arguments,
                                 const Tile tiles[])
{
    (void)arguments;
    return context->routines->multivector->inner_products(context->stream, tiles[0], tiles[1],
                                                          tiles[2]);
}

const Kernel inner_products_kernel = {
    .name = "inner products",
    OPERANDS(READ, READ, READ_WRITE),
    .scales_by_beta = true,
    .multiplications = product_multiplications,
    .run = run_inner_products,
};

static double combine_multiplications(const Tile tiles[])
{
    return product_of(tiles[0].m, tiles[0].n, tiles[1].m);
}

static Status run_combine(const KernelContext *context, const void *given, const Tile tiles[])
{
    const Arguments *arguments = given;
    const Tile C = tiles[0];
    const dim_t from = arguments->shift < 0 ? (dim_t)-arguments->shift : 0;
    const dim_t to = arguments->shift > 0 ? (dim_t)arguments->shift : 0;

    return context->routines->multivector->combine(
        context->stream, tile_columns(tiles[1], from, C.m), C, tile_columns(tiles[1], to, C.n));
}

const Kernel combine_kernel = {
    .name = "combine",
    OPERANDS(READ, READ_WRITE),
    .multiplications = combine_multiplications,
    .run = run_combine,
};

static Status run_residual_squares(const KernelContext *context, const void *arguments,
                                   const Tile tiles[])
{
    (void)arguments;
    return context->routines->multivector->residual_squares(context->stream, tiles[0], tiles[1],
                                                            tiles[2]);
}

const Kernel residual_squares_kernel = {
    .name = "residual squares",
    OPERANDS(READ, READ, READ_WRITE),
    .scales_by_beta = true,
    .multiplications = area_of_first,
    .run = run_residual_squares,
};

static double area_of_last(const Tile tiles[])
{
    return area_of_first(&tiles[2]);
}

static Status run_directions(const KernelContext *context, const void *given, const Tile tiles[])
{
    const Arguments *arguments = given;
    const Tile d = arguments->diag == FLA_NONUNIT_DIAG ? tiles[0] : (Tile){0};

    return context->routines->multivector->directions(context->stream, d, tiles[1], tiles[2],
                                                      (dim_t)arguments->shift);
}

const Kernel directions_kernel = {
    .name = "directions",
    OPERANDS(READ, READ, READ_WRITE),
    .multiplications = area_of_last,
    .run = run_directions,
};

static Status run_largest_parts(const KernelContext *context, const void *arguments,
                                const Tile tiles[])
{
    (void)arguments;
    return context->routines->multivector->largest_parts(context->stream, tiles[0], tiles[1]);
}

const Kernel largest_parts_kernel = {"largest parts", OPERANDS(READ, WRITE),
                                     .multiplications = area_of_first, .run = run_largest_parts};

static Status run_noise(const KernelContext *context, const void *arguments, const Tile tiles[])
{
    const Noise *noise = arguments;

    return context->routines->multivector->noise(context->stream, noise->seed, noise->first_column,
                                                 tiles[0]);
}

const Kernel noise_kernel = {"noise", OPERANDS(WRITE), .multiplications = area_of_first,
                             .run = run_noise};

static Status run_permute(const KernelContext *context, const void *is_inverse, const Tile tiles[])
{
    const MultivectorRoutines *routines = context->routines->multivector;

    return (*(const bool *)is_inverse ? routines->gather : routines->scatter)(
        context->stream, tiles[0], tiles[1], tiles[2]);
}

const Kernel permute_kernel = {"permute", OPERANDS(READ, READ, WRITE),
                               .multiplications = area_of_last, .run = run_permute};
