/* The kernels of reflectors.h that factor a panel and apply it. */
#include "kernels/reflectors.h"

#include "kernels/block_reflector.h"
#include "kernels/triangular_factor.h"

enum {
    FAST_ON_CORE = 24, /* narrower reflectors are bound by memory */
    FAST_ON_DEVICE = 96,
    FEWEST_MERGED = 4 /* triangles, for which one wide reflector repays its T */
};

static Status run_qr(const KernelContext *context, const void *arguments, const Tile tiles[])
{
    const dim_t shift = shift_of(arguments);
    const Tile given = rows_from(tiles[1], shift);
    const dim_t k = min_dim(given.m, given.n);
    const Tile T = tile_columns(tiles[0], 0, k);
    const Tile first = triangle_from(T, shift, 0, k);
    const bool is_in_place = first.n == k && is_column_major(first) && !first.conj;
    Packing packing = packing_begin(context);
    const Tile whole = is_in_place ? first : scratch_tile(&packing, T.type, k, k);
    const Workspace room =
        given.n > k ? reflector_workspace(&packing, T.type, k, given.n - k) : (Workspace){0};
    const Tile V = matrix_output(&packing, everything, tile_columns(given, 0, k));

    if (is_ok(packing.status))
        packing.status = context->routines->qr(context->stream, V, whole);
    if (!is_in_place)
        store_triangles(&packing, whole, shift, T);
    if (given.n > k)
        apply_block_reflector(&packing, room, true, explicit_vectors(&packing, V, room.top), whole,
                              tile_columns(given, k, given.n - k));
    return packing_end(&packing);
}

const Kernel qr_kernel = {
    .name = "qr",
    OPERANDS(READ_WRITE, READ_WRITE),
    .multiplications = qr_multiplications,
    .needs = {NEEDED(qr), NEEDED(gemm), NEEDED(trsm)},
    .run = run_qr,
    .tiny = TINY_QR,
};

/* Narrow triangles make slow products. So one wide triangle is computed again, if C is wide too. */
static Status run_reflect(const KernelContext *context, const void *arguments, const Tile tiles[])
{
    const bool is_adjoint = transposes(((const Arguments *)arguments)->trans);
    const dim_t shift = shift_of(arguments);
    const Tile V = rows_from(tiles[0], shift);
    const Tile C = rows_from(tiles[2], shift);
    const dim_t k = min_dim(V.m, V.n);
    const Tile T = tile_columns(tiles[1], 0, k);
    const bool merges = T.m < (context->stream ? FAST_ON_DEVICE : FAST_ON_CORE) &&
                        FEWEST_MERGED * T.m <= min_dim(k, C.n);
    const dim_t most = divide_up(k, divide_up(k, min_dim(merges ? C.n : k, WIDEST_REFLECTOR)));
    Packing packing = packing_begin(context);
    const Workspace room = reflector_workspace(&packing, C.type, most, C.n);
    const Tile merged = merges ? scratch_tile(&packing, C.type, most, most) : T;

    for (dim_t done = 0; done < k;) {
        Tile T1 = is_adjoint ? triangle_from(T, shift, done, most)
                             : triangle_before(T, shift, k - done, most);
        const dim_t n = merges ? min_dim(most, k - done) : T1.n;
        const dim_t j = is_adjoint ? done : k - done - n;
        const Vectors V1 = explicit_vectors(&packing, vectors_at(V, j, n), room.top);

        if (merges) {
            T1 = tile_part(merged, 0, 0, n, n);
            form_products(&packing, V1, T1);
            copy_tau(&packing, tile_columns(T, j, n), shift + j, tile_diagonal(T1));
        }
        apply_block_reflector(&packing, room, is_adjoint, V1, T1, rows_from(C, j));
        done += n;
    }
    return packing_end(&packing);
}

const Kernel reflect_kernel = {
    .name = "reflect",
    OPERANDS(READ, READ, READ_WRITE),
    .multiplications = reflect_multiplications,
    .needs = {NEEDED(gemm), NEEDED(gemv), NEEDED(trsm)},
    .run = run_reflect,
};

static Status run_conjugate(const KernelContext *context, const void *arguments, const Tile tiles[])
{
    return context->routines->scale(context->stream, triangle(FLA_LOWER_TRIANGULAR, FLA_UNIT_DIAG),
                                    minus_one,
                                    imaginary_parts(rows_from(tiles[0], shift_of(arguments))));
}

const Kernel conjugate_kernel = {
    .name = "conjugate",
    OPERANDS(READ_WRITE),
    .multiplications = area_of_first,
    .run = run_conjugate,
};
