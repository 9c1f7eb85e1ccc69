/* The dense matrix behind a file: memory for it, and a walk over it in the file's order. */
#include "base/memory.h"
#include "base/storage.h"
#include "io/formats.h"

FLA_Obj create_zeros(Check *check, FLA_Datatype type, dim_t m, dim_t n)
{
    char use[80];

    snprintf(use, sizeof use, "a dense %lu by %lu matrix", m, n);

    void *zeros = allocate_tile(check, type, m, n, use).memory;
    const FLA_Obj A = create_over(check, check_array(check, type, m, n, zeros, 0, 0), no_blocks);

    if (!A.base)
        free(zeros);
    return A;
}

bool next_piece(Check *check, Piece *piece)
{
    const dim_t m = failed(check) ? 0 : scalar_rows(piece->whole);
    const dim_t n = failed(check) ? 0 : scalar_columns(piece->whole);

    piece->i += piece->tile.m;
    if (piece->i == m) {
        piece->i = 0;
        piece->j += piece->tile.n;
    }
    if (m == 0 || piece->j >= n) {
        free(piece->tile.memory);
        return false;
    }
    piece->tile =
        tile_packed(piece->whole.base->datatype, min_dim(m - piece->i, PIECE_NUMBERS),
                    min_dim(n - piece->j, max_dim(PIECE_NUMBERS / m, 1)), piece->tile.memory);
    if (!piece->tile.memory)
        piece->tile.memory = malloc(min_dim(m * n, PIECE_NUMBERS) * type_size(piece->tile.type));
    if (!piece->tile.memory)
        refuse(check, FLA_OUT_OF_MEMORY, "no memory for a buffer");
    return !failed(check);
}
