#include "cli/structure.h"

#include "cli/matrices.h"

enum {
    STRIP = 64 /* rows, so that a walk along them stays in the cache */
};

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

static bool breaks_symmetry(const Tile *A, dim_t i, dim_t j)
{
    const Scalar a = element(A, i, j);
    const Scalar b = element(A, j, i);

    return !are_conjugates(a, b) &&
           !are_mirrored(A->type, a, b, element(A, i, i), element(A, j, j));
}

static Position find_asymmetry(const Tile *A)
{
    for (dim_t top = 0; top < A->m; top += STRIP) {
        const dim_t bottom = min_dim(top + STRIP, A->m);

        for (dim_t j = 0; j < bottom; j++) {
            for (dim_t i = max_dim(top, j); i < bottom; i++) {
                if (breaks_symmetry(A, i, j))
                    return (Position){i, j, true};
            }
        }
    }
    return (Position){0};
}

static void check_hermitian(Check *check, FLA_Obj A, const char *before, const char *after)
{
    const Tile tile = tile_of(A);
    const Position at = find_asymmetry(&tile);

    if (at.found && at.i == at.j)
        refuse(check, FLA_INVALID_VALUE, "%s Hermitian: entry %s, which is not real%s", before,
               mention(A, at.i, at.j).text, after);
    else if (at.found)
        refuse(check, FLA_INVALID_VALUE, "%s %s: entry %s, but %s%s", before,
               is_complex(tile.type) ? "Hermitian" : "symmetric", mention(A, at.i, at.j).text,
               mention(A, at.j, at.i).text, after);
}

Structure settle_structure(Check *check, FLA_Obj A, Structure claimed, FLA_Diag diag)
{
    if (!failed(check) && claimed == SPD)
        check_hermitian(check, A, "the matrix is not", "");
    if (failed(check) || claimed != UNDECIDED)
        return claimed;

    const Tile tile = tile_of(A);
    const Position above = find_nonzero(&tile, FLA_UPPER_TRIANGULAR);

    if (!above.found)
        return LOWER;

    const Position below = find_nonzero(&tile, FLA_LOWER_TRIANGULAR);

    if (!below.found)
        return UPPER;

    static const char advice[] = "; to use one triangle, give --lower or --upper";
    char reason[512];

    snprintf(reason, sizeof reason, "the matrix is not triangular, as entry %s and %s, and not",
             mention(A, below.i, below.j).text, mention(A, above.i, above.j).text);
    if (diag == FLA_UNIT_DIAG)
        refuse(check, FLA_INVALID_VALUE, "%s fit for --unit%s", reason, advice);
    else
        check_hermitian(check, A, reason, advice);
    return SPD;
}
