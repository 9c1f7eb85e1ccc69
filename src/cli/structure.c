#include "cli/structure.h"

#include "cli/matrices.h"

typedef struct Position {
    dim_t i, j;
    bool found;
} Position;

/* tile_get is too slow for a walk over the whole matrix. */
static inline Scalar element(const Tile *A, dim_t i, dim_t j)
{
    const bool has_imag = is_complex(A->type);
    const dim_t k = (i + j * A->cs) * (has_imag ? 2 : 1);
    const float *narrow = A->memory;
    const double *wide = A->memory;

    if (is_single(A->type))
        return (Scalar){narrow[k], has_imag ? narrow[k + 1] : 0};
    return (Scalar){wide[k], has_imag ? wide[k + 1] : 0};
}

/* A nonzero that lies strictly within the uplo triangle. */
static Position find_nonzero(const Tile *A, FLA_Uplo uplo)
{
    const bool below = uplo == FLA_LOWER_TRIANGULAR;

    for (dim_t j = 0; j < A->n; j++) {
        for (dim_t i = below ? j + 1 : 0; i < (below ? A->m : j); i++) {
            if (!is_zero(element(A, i, j)))
                return (Position){i, j, true};
        }
    }
    return (Position){0};
}

Structure settle_structure(Check *check, FLA_Obj A, Structure claimed)
{
    if (failed(check) || claimed != UNDECIDED)
        return claimed;

    const Tile tile = tile_of(A);
    const Position above = find_nonzero(&tile, FLA_UPPER_TRIANGULAR);

    if (!above.found)
        return LOWER;

    const Position below = find_nonzero(&tile, FLA_LOWER_TRIANGULAR);

    if (!below.found)
        return UPPER;

    refuse(check, FLA_INVALID_VALUE,
           "the matrix is not triangular, as entry %s and %s; to use one triangle, give --lower or "
           "--upper",
           mention(A, below.i, below.j).text, mention(A, above.i, above.j).text);
    return UNDECIDED;
}
