#include "cli/structure.h"

#include "cli/matrices.h"

enum {
    STRIP = 64 /* rows that are compared at a time, so that they stay in the cache */
};

static bool breaks_symmetry(const Tile *A, bool allows_rounding, dim_t i, dim_t j)
{
    const Scalar a = element(A, i, j);
    const Scalar b = element(A, j, i);

    return !are_conjugates(a, b) &&
           !(allows_rounding && are_mirrored(A->type, a, b, element(A, i, i), element(A, j, j)));
}

static Position find_asymmetry(const Tile *A, bool allows_rounding)
{
    for (dim_t top = 0; top < A->m; top += STRIP) {
        const dim_t bottom = min_dim(top + STRIP, A->m);

        for (dim_t j = 0; j < bottom; j++) {
            for (dim_t i = max_dim(top, j); i < bottom; i++) {
                if (breaks_symmetry(A, allows_rounding, i, j))
                    return (Position){i, j, true};
            }
        }
    }
    return (Position){0};
}

static void check_hermitian(Check *check, FLA_Obj A)
{
    const Tile tile = tile_of(A);
    const Position at = find_asymmetry(&tile, true);

    if (at.found && at.i == at.j)
        refuse(check, FLA_INVALID_VALUE, "the matrix is not Hermitian: entry %s, which is not real",
               describe_entry(A, at.i, at.j).text);
    else if (at.found)
        refuse(check, FLA_INVALID_VALUE, "the matrix is not %s: entry %s, but %s",
               is_complex(tile.type) ? "Hermitian" : "symmetric",
               describe_entry(A, at.i, at.j).text, describe_entry(A, at.j, at.i).text);
}

Structure determine_structure(Check *check, FLA_Obj A, Structure claimed, FLA_Diag diag)
{
    if (!failed(check) && claimed == SPD)
        check_hermitian(check, A);
    if (failed(check) || claimed != UNDECIDED)
        return claimed;
    if (A.m != A.n)
        return GENERAL;

    const Tile tile = tile_of(A);
    const Position above = find_nonzero(tile, FLA_UPPER_TRIANGULAR);

    if (!above.found)
        return LOWER;

    const Position below = find_nonzero(tile, FLA_LOWER_TRIANGULAR);

    if (!below.found)
        return UPPER;
    if (diag == FLA_UNIT_DIAG)
        refuse(check, FLA_INVALID_VALUE,
               "the matrix is not triangular, as entry %s and %s, and not fit for --unit; to use "
               "one triangle, give --lower or --upper",
               describe_entry(A, below.i, below.j).text, describe_entry(A, above.i, above.j).text);
    if (!find_asymmetry(&tile, false).found)
        return HERMITIAN_EXACTLY;
    return find_asymmetry(&tile, true).found ? GENERAL : HERMITIAN_TO_ROUNDING;
}
