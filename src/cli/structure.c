#include "cli/structure.h"

#include "cli/matrices.h"

enum {
    STRIP = 64 /* rows that are compared at a time, so that they stay in the cache */
};

/* Room for the errors of a computed inverse, or of a product in single precision. */
static const double most_asymmetry = 1e-5;

typedef enum Tolerance {
    EXACT,
    ROUNDING,
    COMPUTED
} Tolerance;

/* The first pair that is beyond the tolerance, and the largest asymmetry before it. */
typedef struct Asymmetry {
    Position beyond;
    double largest;
} Asymmetry;

static bool is_within(const Tile *A, Tolerance tolerance, dim_t i, dim_t j, double *largest)
{
    const Scalar a = element(A, i, j);
    const Scalar b = element(A, j, i);

    if (are_conjugates(a, b) || tolerance == EXACT)
        return are_conjugates(a, b);

    const Scalar aii = element(A, i, i);
    const Scalar ajj = element(A, j, j);

    if (tolerance == COMPUTED) {
        const double gap = modulus((Scalar){a.real - b.real, a.imag + b.imag}) /
                           sqrt(modulus(aii)) / sqrt(modulus(ajj));

        *largest = fmax(*largest, gap);
        if (gap <= most_asymmetry)
            return true;
    }
    return are_mirrored(A->type, a, b, aii, ajj);
}

static Asymmetry find_asymmetry(const Tile *A, Tolerance tolerance)
{
    double largest = 0;

    for (dim_t top = 0; top < A->m; top += STRIP) {
        const dim_t bottom = min_dim(top + STRIP, A->m);

        for (dim_t j = 0; j < bottom; j++) {
            for (dim_t i = max_dim(top, j); i < bottom; i++) {
                if (!is_within(A, tolerance, i, j, &largest))
                    return (Asymmetry){{i, j, true}, largest};
            }
        }
    }
    return (Asymmetry){.largest = largest};
}

double measure_asymmetry(Check *check, FLA_Obj A)
{
    if (failed(check))
        return 0;

    const Tile tile = tile_of(A);
    const Asymmetry asymmetry = find_asymmetry(&tile, COMPUTED);
    const Position at = asymmetry.beyond;

    if (at.found && at.i == at.j)
        refuse(check, FLA_INVALID_VALUE, "the matrix is not Hermitian: entry %s, which is not real",
               describe_entry(A, at.i, at.j).text);
    else if (at.found)
        refuse(check, FLA_INVALID_VALUE,
               "the matrix is not %s: entry %s, but %s; chol --lower or --upper uses one triangle, "
               "and solve and inv take any matrix without --spd",
               is_complex(tile.type) ? "Hermitian" : "symmetric",
               describe_entry(A, at.i, at.j).text, describe_entry(A, at.j, at.i).text);
    return asymmetry.largest;
}

Structure detect_structure(Check *check, FLA_Obj A, FLA_Diag diag)
{
    if (failed(check) || A.m != A.n)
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
    if (!find_asymmetry(&tile, EXACT).beyond.found)
        return HERMITIAN_EXACTLY;
    return find_asymmetry(&tile, ROUNDING).beyond.found ? GENERAL : HERMITIAN_TO_ROUNDING;
}
