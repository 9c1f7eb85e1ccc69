/*
 * A light mode of an ill-conditioned B is a vector x for which x^H B x is tiny beside the terms
 * that it is summed from. Rounding errors then grow in its Ritz value. They can make that value
 * wrong, put it in the wrong place among the others, or push the mode out of the block.
 */
#include "eigen/convergence.h"

#include "base/rounding.h"

/* A vector is light if its mass is under this share of the largest that its 2-norm allows. */
static const double light_share = 0.01;

/* An error bound above this share of a value leaves it in doubt: 4% in single precision. */
static double doubtful_share(const Basis *basis)
{
    return pow(epsilon(basis->array.type), 0.2);
}

/* The rounding error of a value, where `size` is the norm of (|A| + |value| |B|) |x|. */
static double value_error(const Basis *basis, Pair pair, double size)
{
    return epsilon(basis->array.type) / 2 * size * pair.norm_of_x;
}

/* A bound on that error from the norms of A and B, which needs no pass over the vector. */
static double error_bound(const Basis *basis, Pair pair)
{
    return value_error(basis, pair, basis_term_bound(basis, pair) * pair.norm_of_bx);
}

void track_rough_mode(const Basis *basis, RoughMode *rough)
{
    for (dim_t j = 0; j < basis->m && basis->conditioning < 1; j++) {
        const Pair pair = basis_pair(basis, j);

        if (light_share * basis->B.norm * pow(pair.norm_of_x, 2) < 1 ||
            error_bound(basis, pair) <= doubtful_share(basis) * fabs(pair.value))
            continue;
        if (rough->error > 0 && pair.value >= rough->value - rough->error / 8)
            return;

        const double error = value_error(basis, pair, basis_term_size(basis, j) * pair.norm_of_bx);

        if (error > doubtful_share(basis) * fabs(pair.value))
            *rough = (RoughMode){pair.value, error};
        return;
    }
}

/* The modulus of value j. If that is zero to rounding, the next value that is not stands for it. */
static double scale_of_value(const Basis *basis, dim_t j)
{
    for (; j < basis->m; j++) {
        const Pair pair = basis_pair(basis, j);

        if (fabs(pair.value) > error_bound(basis, pair))
            return fabs(pair.value);
    }
    return INFINITY;
}

bool is_in_doubt(const Basis *basis, dim_t j, RoughMode rough)
{
    return rough.error > 0 && basis_pair(basis, j).value > rough.value - rough.error &&
           rough.error > doubtful_share(basis) * scale_of_value(basis, j);
}
