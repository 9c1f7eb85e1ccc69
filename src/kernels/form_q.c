/* The kernels of reflectors.h that form columns of Q. */
#include "kernels/block_reflector.h"
#include "kernels/triangular_factor.h"

/* V := I - V X, with X = inv(T) V1', which is upper triangular. */
static void expand(Packing *packing, Workspace room, Vectors explicit, Tile T, Tile V)
{
    const Tile X = tile_packed(V.type, V.n, V.n, room.W.memory);
    const Tile V1 = first_rows(V, V.n);
    const dim_t height = is_blas_matrix(V) ? V.m : MOST_COPIED_BYTES / tile_bytes(tile_row(V, 0));

    packing_copy(packing, everything, tile_adjoint(explicit.top), X);
    divide_by_triangle(packing, false, T, X);
    for (dim_t i = V.n; i < V.m; i += height)
        packing_run(packing, &trmm_kernel,
                    (Arguments){minus_one, .uplo = FLA_LOWER_TRIANGULAR, .diag = FLA_NONUNIT_DIAG},
                    (Tile[]){tile_transposed(X),
                             tile_transposed(tile_part(V, i, 0, min_dim(height, V.m - i), V.n))});
    packing_run(packing, &identity_kernel, (Arguments){.shift = 0}, &V1);
    multiply_in_pieces(packing, minus_one, explicit.top, X, one, V1);
}

static Status run_expand(const KernelContext *context, const void *arguments, const Tile tiles[])
{
    const dim_t shift = shift_of(arguments);
    const Tile V = rows_from(tiles[1], shift);
    const dim_t most = min_dim(V.n, WIDEST_REFLECTOR);
    Packing packing = packing_begin(context);
    const Workspace room = reflector_workspace(&packing, V.type, most, V.n);

    for (dim_t end = V.n; end > 0;) {
        const Tile T1 = triangle_before(tiles[0], shift, end, most);
        const dim_t j = end - T1.n;
        const Vectors V1 = explicit_vectors(&packing, vectors_at(V, j, T1.n), room.top);

        apply_block_reflector(&packing, room, false, V1, T1,
                              tile_part(V, j, end, V.m - j, V.n - end));
        expand(&packing, room, V1, T1, vectors_at(V, j, T1.n));
        if (shift + j > 0)
            packing_fill(&packing, everything, zero, tile_part(tiles[1], 0, j, shift + j, T1.n));
        end = j;
    }
    return packing_end(&packing);
}

const Kernel expand_kernel = {
    .name = "expand",
    OPERANDS(READ, READ_WRITE),
    .multiplications = qr_multiplications,
    .needs = {NEEDED(gemm), NEEDED(trsm), NEEDED(trmm)},
    .run = run_expand,
};

static Status run_identity(const KernelContext *context, const void *arguments, const Tile tiles[])
{
    Packing packing = packing_begin(context);

    packing_fill(&packing, everything, zero, tiles[0]);
    packing_fill(&packing, main_diagonal, one, rows_from(tiles[0], shift_of(arguments)));
    return packing_end(&packing);
}

const Kernel identity_kernel = {
    .name = "identity",
    OPERANDS(WRITE),
    .multiplications = area_of_first,
    .run = run_identity,
};
