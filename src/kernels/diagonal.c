#include "kernels/diagonal.h"

#include "kernels/layout.h"

static double multiplications(const Tile tiles[])
{
    return trinv_kernel.multiplications(tiles);
}

static bool has_trinv(const Routines *routines)
{
    return trinv_kernel.runs_on(routines);
}

/* It inverts a copy, which costs little beside the inverse of many such blocks. */
static Status run(const KernelContext *context, const void *given, const Tile tiles[])
{
    const Arguments *arguments = given;
    Packing packing = packing_begin(context);
    const Tile copy = scratch_tile(&packing, tiles[0].type, tiles[0].m, tiles[0].n);

    if (is_ok(packing.status))
        packing.status = context->routines->copy(
            context->stream, triangle(arguments->uplo, arguments->diag), tiles[0], copy);
    if (is_ok(packing.status))
        packing.status = trinv_kernel.run(context, arguments, &copy);
    return packing_end(&packing);
}

const Kernel singularity_kernel = {
    .name = "singularity",
    OPERANDS(READ_WRITE),
    .has_pivots = true,
    .multiplications = multiplications,
    .runs_on = has_trinv,
    .run = run,
};
