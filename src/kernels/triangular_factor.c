/* The kernels of reflectors.h that compute T or take it apart. */
#include "kernels/triangular_factor.h"

#include "kernels/block_reflector.h"

void store_triangles(Packing *packing, Tile whole, dim_t shift, Tile T)
{
    for (dim_t j = 0; j < T.n;) {
        const Tile to = triangle_from(T, shift, j, T.n);

        packing_copy(packing, triangle(FLA_UPPER_TRIANGULAR, FLA_NONUNIT_DIAG),
                     tile_part(whole, j, j, to.n, to.n), to);
        j += to.n;
    }
}

void copy_tau(Packing *packing, Tile T, dim_t shift, Tile tau)
{
    for (dim_t j = 0; j < T.n;) {
        Tile from = tile_diagonal(triangle_from(T, shift, j, T.n));
        Tile to = tile_part(tau, j, 0, from.m, 1);

        if (from.m == T.m) { /* The diagonals of whole triangles are the columns of one tile. */
            from.n = to.n = (T.n - j) / T.m;
            from.cs = T.m * T.cs;
            to.cs = T.m * tau.rs;
        }
        packing_copy(packing, everything, from, to);
        j += from.m * from.n;
    }
}

static Status run_accumulate(const KernelContext *context, const void *arguments,
                             const Tile tiles[])
{
    const Tile V = rows_from(tiles[0], shift_of(arguments));
    Packing packing = packing_begin(context);
    const Tile room = scratch_tile(&packing, V.type, V.n, V.n);
    const Tile whole = scratch_tile(&packing, V.type, V.n, V.n);

    form_products(&packing, explicit_vectors(&packing, V, room), whole);
    packing_copy(&packing, everything, tiles[1], tile_diagonal(whole));
    store_triangles(&packing, whole, shift_of(arguments), tiles[2]);
    return packing_end(&packing);
}

static double products_of_first(const Tile tiles[])
{
    return product_of(tiles[0].m, tiles[0].n, tiles[0].n);
}

const Kernel accumulate_kernel = {
    .name = "accumulate",
    OPERANDS(READ, READ, READ_WRITE),
    .multiplications = products_of_first,
    .needs = {NEEDED(gemm), NEEDED(gemv)},
    .run = run_accumulate,
};

static Status run_tau(const KernelContext *context, const void *arguments, const Tile tiles[])
{
    Packing packing = packing_begin(context);

    copy_tau(&packing, tiles[0], shift_of(arguments), tiles[1]);
    return packing_end(&packing);
}

const Kernel tau_kernel = {
    .name = "tau",
    OPERANDS(READ, WRITE),
    .multiplications = area_of_first,
    .run = run_tau,
};

static Status run_join(const KernelContext *context, const void *arguments, const Tile tiles[])
{
    const dim_t shift = shift_of(arguments);
    const dim_t distance = ((const Arguments *)arguments)->bandwidth;
    const dim_t before = shift % tiles[2].m; /* the triangle's columns that come before V */
    const dim_t skipped = distance > before ? distance - before : 0;
    const dim_t n = triangle_from(tiles[2], shift, 0, tiles[2].n).n;
    const Tile U = rows_from(tile_columns(tiles[0], skipped, tiles[0].n - skipped), shift);
    const Tile T12 = tile_part(tiles[2], before + skipped - distance, 0, U.n, n);
    Packing packing = packing_begin(context);
    const Vectors V = explicit_vectors(&packing, rows_from(tile_columns(tiles[1], 0, n), shift),
                                       scratch_tile(&packing, U.type, n, n));

    multiply_in_pieces(&packing, one, tile_adjoint(first_rows(U, n)), V.top, zero, T12);
    multiply_in_pieces(&packing, one, tile_adjoint(rows_from(U, n)), V.rest, one, T12);
    return packing_end(&packing);
}

const Kernel join_kernel = {
    .name = "join",
    OPERANDS(READ, READ, READ_WRITE),
    .multiplications = products_of_first,
    .needs = {NEEDED(gemm), NEEDED(gemv)},
    .run = run_join,
};
