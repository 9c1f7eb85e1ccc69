#include "kernels/block_reflector.h"

static const FLA_Uplo upper = FLA_UPPER_TRIANGULAR;
static const FLA_Diag nonunit = FLA_NONUNIT_DIAG;

static bool is_large_copy(bool flips, Tile A)
{
    return tile_bytes(A) > MOST_COPIED_BYTES && !is_blas_matrix(flips ? tile_transposed(A) : A);
}

void multiply_in_pieces(Packing *packing, Scalar alpha, Tile A, Tile B, Scalar beta, Tile C)
{
    const bool flips = prefers_transpose(C);
    const dim_t longest = max_dim(A.n, max_dim(C.m, C.n));
    const dim_t half = longest / 2;

    if (A.n == 0 || tile_is_empty(C))
        return;
    if (!is_large_copy(flips, A) && !is_large_copy(flips, B) && !is_large_copy(flips, C)) {
        packing_run(packing, &gemm_kernel, (Arguments){alpha, .beta = beta}, (Tile[]){A, B, C});
    } else if (longest == A.n) {
        multiply_in_pieces(packing, alpha, tile_columns(A, 0, half), first_rows(B, half), beta, C);
        multiply_in_pieces(packing, alpha, tile_columns(A, half, A.n - half), rows_from(B, half),
                           one, C);
    } else if (longest == C.m) {
        multiply_in_pieces(packing, alpha, first_rows(A, half), B, beta, first_rows(C, half));
        multiply_in_pieces(packing, alpha, rows_from(A, half), B, beta, rows_from(C, half));
    } else {
        multiply_in_pieces(packing, alpha, tile_transposed(B), tile_transposed(A), beta,
                           tile_transposed(C));
    }
}

void divide_by_triangle(Packing *packing, bool is_adjoint, Tile T, Tile W)
{
    const Arguments arguments = {one, .uplo = is_adjoint ? other_uplo(upper) : upper,
                                 .diag = nonunit};

    packing_run(packing, &trsm_kernel, arguments, (Tile[]){is_adjoint ? tile_adjoint(T) : T, W});
}

Vectors explicit_vectors(Packing *packing, Tile V, Tile room)
{
    const Tile top = tile_packed(V.type, V.n, V.n, room.memory);

    packing_copy(packing, everything, first_rows(V, V.n), top);
    packing_run(packing, &triangularize_kernel,
                (Arguments){.uplo = FLA_LOWER_TRIANGULAR, .diag = FLA_UNIT_DIAG}, &top);
    return (Vectors){top, rows_from(V, V.n)};
}

/* A device's herk is slow on tall matrices. */
void form_products(Packing *packing, Vectors V, Tile G)
{
    multiply_in_pieces(packing, one, tile_adjoint(V.top), V.top, zero, G);
    if (packing->context->stream || !is_column_major(V.rest) || V.rest.conj || V.rest.m == 0)
        multiply_in_pieces(packing, one, tile_adjoint(V.rest), V.rest, one, G);
    else
        packing_run(packing, &herk_kernel,
                    (Arguments){one, one, upper, nonunit, .symmetry = HERMITIAN},
                    (Tile[]){tile_adjoint(V.rest), G});
}

Workspace reflector_workspace(Packing *packing, FLA_Datatype type, dim_t width, dim_t columns)
{
    const dim_t most = MOST_COPIED_BYTES / (width * type_size(type));
    const dim_t share = divide_up(columns, divide_up(columns, most));
    const Tile top = scratch_tile(packing, type, width, width);

    return (Workspace){top, scratch_tile(packing, type, width, share)};
}

void apply_block_reflector(Packing *packing, Workspace room, bool is_adjoint, Vectors V, Tile T,
                           Tile C)
{
    for (dim_t j = 0; j < C.n; j += room.W.n) {
        const Tile W = tile_packed(C.type, T.n, min_dim(room.W.n, C.n - j), room.W.memory);
        const Tile C1 = tile_part(C, 0, j, T.n, W.n);
        const Tile C2 = tile_part(C, T.n, j, V.rest.m, W.n);

        multiply_in_pieces(packing, one, tile_adjoint(V.top), C1, zero, W);
        multiply_in_pieces(packing, one, tile_adjoint(V.rest), C2, one, W);
        divide_by_triangle(packing, is_adjoint, T, W);
        multiply_in_pieces(packing, minus_one, V.top, W, one, C1);
        multiply_in_pieces(packing, minus_one, V.rest, W, one, C2);
    }
}
