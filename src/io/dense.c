#include "io/dense.h"

#include "base/memory.h"
#include "base/storage.h"

FLA_Obj create_zeros(Check *check, FLA_Datatype type, dim_t m, dim_t n)
{
    const double bytes = (double)m * (double)n * (double)type_size(type);

    check_memory(check, bytes, "a dense %lu by %lu matrix", m, n);

    Tile array = check_layout(check, type, m, n, 0, 0);

    if (!failed(check) && !tile_is_empty(array)) {
        array.memory = calloc(m * n, type_size(type));
        if (!array.memory)
            refuse(check, FLA_OUT_OF_MEMORY, "cannot allocate %s for a dense %lu by %lu matrix",
                   amount(bytes).text, m, n);
    }

    const FLA_Obj A = create_over(check, array, no_blocks);

    if (A.base)
        A.base->buffer = array.memory;
    else
        free(array.memory);
    return A;
}

Piece pieces_of(Check *check, FLA_Obj A)
{
    Piece piece = {.whole = A};
    const dim_t all = failed(check) ? 0 : scalar_rows(A) * scalar_columns(A);

    if (all == 0)
        return piece;

    const FLA_Datatype type = A.base->datatype;

    piece.tile = tile_packed(type, 0, 0, malloc(min_dim(all, PIECE_NUMBERS) * type_size(type)));
    if (!piece.tile.memory)
        refuse(check, FLA_OUT_OF_MEMORY, "no memory for a buffer");
    return piece;
}

bool next_piece(const Check *check, Piece *piece)
{
    if (!piece->tile.memory)
        return false;

    const dim_t m = scalar_rows(piece->whole);
    const dim_t n = scalar_columns(piece->whole);

    piece->i += piece->tile.m;
    if (piece->i == m) {
        piece->i = 0;
        piece->j += piece->tile.n;
    }
    if (failed(check) || m == 0 || piece->j == n) {
        free(piece->tile.memory);
        return false;
    }
    piece->tile =
        tile_packed(piece->tile.type, min_dim(m - piece->i, PIECE_NUMBERS),
                    min_dim(n - piece->j, max_dim(PIECE_NUMBERS / m, 1)), piece->tile.memory);
    return true;
}
