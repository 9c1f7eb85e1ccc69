/* Swapping, transposing, negating and conjugating, all in place and exact. */
#include "base/elements.h"
#include "base/leaves.h"
#include "utilities/arguments.h"

enum {
    PIECE_SIDE = 16 /* a square piece stays in the cache, even if only one tile runs by columns */
};

static void swap_tiles(Tile A, Tile B, void *context)
{
    Number held[PIECE_SIDE * PIECE_SIDE];
    const dim_t height = sizeof held / sizeof *held / min_dim(A.n, PIECE_SIDE);

    if (tile_runs_by_rows(A)) {
        swap_tiles(tile_transposed(A), tile_transposed(B), context);
        return;
    }
    for (dim_t j = 0; j < A.n; j += PIECE_SIDE) {
        for (dim_t i = 0; i < A.m; i += height) {
            const Tile old =
                tile_packed(A.type, min_dim(height, A.m - i), min_dim(PIECE_SIDE, A.n - j), held);
            const Tile a = tile_part(A, i, j, old.m, old.n);
            const Tile b = tile_part(B, i, j, old.m, old.n);

            tile_copy(everything, a, old);
            tile_copy(everything, b, a);
            tile_copy(everything, old, b);
        }
    }
}

static FLA_Error swap(const char *function, FLA_Obj A, FLA_Obj B)
{
    Check check = check_call(function);

    check_stored(&check, "A", A);
    check_stored(&check, "B", B);
    check_same_datatype(&check, "A", A, "B", B);
    if (failed(&check) || is_same_view(A, B))
        return check.error;
    A = aligned_with(A, B);
    check_same_shape(&check, "A", A, "B", B);
    check_apart(&check, "A", A, "B", B);
    if (failed(&check))
        return check.error;
    await_object(A, TO_WRITE);
    await_object(B, TO_WRITE);
    for_each_pair(A, B, swap_tiles, NULL);
    return FLA_SUCCESS;
}

FLA_Error FLA_Swap(FLA_Obj A, FLA_Obj B)
{
    return swap(__func__, A, B);
}

FLA_Error FLA_Swap_external(FLA_Obj A, FLA_Obj B)
{
    return swap(__func__, A, B);
}

static void transpose(Tile A)
{
    const dim_t first = A.m / 2;
    const dim_t rest = A.m - first;

    if (first == 0)
        return;
    transpose(tile_part(A, 0, 0, first, first));
    swap_tiles(tile_part(A, first, 0, rest, first),
               tile_transposed(tile_part(A, 0, first, first, rest)), NULL);
    transpose(tile_part(A, first, first, rest, rest));
}

FLA_Error FLA_Transpose(FLA_Obj A)
{
    Check check = check_call(__func__);

    check_stored(&check, "A", A);
    check_flat(&check, "A", A);
    check_square(&check, "A", A);
    if (failed(&check))
        return check.error;
    await_object(A, TO_WRITE);
    transpose(tile_of(A));
    return FLA_SUCCESS;
}

static void negate_leaf(Tile leaf, dim_t i, dim_t j, void *context)
{
    (void)i, (void)j, (void)context;
    tile_scale(everything, minus_one, leaf);
}

static void conjugate_leaf(Tile leaf, dim_t i, dim_t j, void *context)
{
    if (is_complex(leaf.type))
        negate_leaf(imaginary_parts(leaf), i, j, context);
}

static FLA_Error change_signs(const char *function, VisitLeaf *change, FLA_Obj A)
{
    Check check = check_call(function);

    check_matrix(&check, "A", A);
    if (failed(&check))
        return check.error;
    await_object(A, TO_WRITE);
    for_each_leaf(A, change, NULL);
    return FLA_SUCCESS;
}

FLA_Error FLA_Negate(FLA_Obj A)
{
    return change_signs(__func__, negate_leaf, A);
}

FLA_Error FLA_Conjugate(FLA_Obj A)
{
    return change_signs(__func__, conjugate_leaf, A);
}
