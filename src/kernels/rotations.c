/* Rotations as a product, for any back end. The host's own loops are in cpu/rotations.c. */
#include "kernels/rotations.h"

#include "base/columns.h"
#include "kernels/layout.h"

static void multiply(Packing *packing, Tile A, Tile B, Tile C)
{
    packing_run(packing, &gemm_kernel, (Arguments){one, .beta = zero}, (Tile[]){A, B, C});
}

/* It runs the same way as `like`, so that copies between them need not transpose. */
static Tile scratch_like(Packing *packing, Tile like, dim_t n)
{
    return tile_runs_by_rows(like) ? tile_transposed(scratch_tile(packing, like.type, n, like.m))
                                   : scratch_tile(packing, like.type, like.m, n);
}

static Status run_product(const KernelContext *context, const void *given, const Tile tiles[])
{
    const RotationArguments *arguments = given;
    const Tile Z = tiles[1];
    const Tile L = tiles[2];
    const Tile Q = tile_part(tiles[0], 0, 0, L.n + Z.n, L.n + Z.n);
    Packing packing = packing_begin(context);
    const Tile old = scratch_like(&packing, L, Q.m);
    const Tile result = arguments->is_diagonal ? scratch_like(&packing, L, L.n) : L;

    if (arguments->is_diagonal)
        packing_fill(&packing, everything, zero, old);
    packing_copy(&packing, rotated_part(arguments), L, tile_columns(old, 0, L.n));
    packing_copy(&packing, everything, Z, tile_columns(old, L.n, Z.n));
    multiply(&packing, old, tile_columns(Q, L.n, Z.n), Z);
    multiply(&packing, old, tile_columns(Q, 0, L.n), result);
    if (arguments->is_diagonal)
        packing_copy(&packing, rotated_part(arguments), result, L);
    return packing_end(&packing);
}

static double multiplications(const Tile tiles[])
{
    return product_of(tiles[2].m, tiles[1].n + tiles[2].n, tiles[1].n + tiles[2].n);
}

const Kernel rotate_by_product_kernel = {
    .name = "rotate",
    OPERANDS(READ, READ_WRITE, READ_WRITE),
    .multiplications = multiplications,
    .needs = {NEEDED(gemm), NEEDED(gemv)},
    .run = run_product,
};

const Kernel rotate_by_product_on_host_kernel = {
    .name = "rotate",
    OPERANDS(READ, READ_WRITE, READ_WRITE),
    .needs_host = true,
    .multiplications = multiplications,
    .run = run_product,
};
