/* The kernels of reflectors.h that make and apply one reflector. */
#include "kernels/block_reflector.h"

static Status run_householder(const KernelContext *context, const void *arguments,
                              const Tile tiles[])
{
    Packing packing = packing_begin(context);
    const Tile x = scratch_tile(&packing, tiles[0].type, tiles[0].m + 1, 1);
    const Tile given = conjugates(((const Arguments *)arguments)->trans) ? tile_conjugated(x) : x;

    packing_copy(&packing, everything, tiles[2], first_rows(given, 1));
    packing_copy(&packing, everything, tiles[0], rows_from(given, 1));
    packing_run(&packing, &qr_kernel, (Arguments){.shift = 0}, (Tile[]){tiles[1], x});
    packing_copy(&packing, everything, first_rows(given, 1), tiles[2]);
    packing_copy(&packing, everything, rows_from(x, 1), tiles[0]);
    return packing_end(&packing);
}

const Kernel householder_kernel = {
    .name = "householder",
    OPERANDS(READ_WRITE, READ_WRITE, READ_WRITE),
    .multiplications = area_of_first,
    .needs = {NEEDED(qr)},
    .run = run_householder,
};

static Status run_reflect_one(const KernelContext *context, const void *arguments,
                              const Tile tiles[])
{
    Packing packing = packing_begin(context);
    const Tile w = packed_input(&packing, everything, tiles[2]);

    (void)arguments;
    multiply_in_pieces(&packing, one, tile_adjoint(tiles[1]), tiles[3], one, w);
    divide_by_triangle(&packing, false, tiles[0], w);
    packing_run(&packing, &axpy_kernel, (Arguments){.alpha = minus_one}, (Tile[]){w, tiles[2]});
    multiply_in_pieces(&packing, minus_one, tiles[1], w, one, tiles[3]);
    return packing_end(&packing);
}

const Kernel reflect_one_kernel = {
    .name = "reflect",
    OPERANDS(READ, READ, READ_WRITE, READ_WRITE),
    .multiplications = reflect_one_multiplications,
    .needs = {NEEDED(gemm), NEEDED(trsm), NEEDED(axpy)},
    .run = run_reflect_one,
};
