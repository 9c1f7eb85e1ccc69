/*
 * If the whole block is zero to rounding, its values cannot tell a null space from the end of a
 * crowded spectrum. Inverse iteration with a shift d below zero can. After p steps, random vectors
 * have values of about d / (4 p) if the spectrum is crowded like a string's, and d / (8 p) if like
 * a beam's. If it has a gap of about d or more, they reach zero.
 */
#include "base/rounding.h"
#include "eigen/convergence.h"

enum {
    SHIFT_EPSILONS = 16, /* enough to outweigh the errors of the factor */
    STEPS = 8,
    LEAST_VECTORS = 8, /* one or two may hold little but the lowest mode, by chance */
    SAFETY_FACTOR = 5
};

static double shift_distance(const Basis *basis, double size)
{
    return SHIFT_EPSILONS * epsilon(basis->array.type) * size;
}

/* Rounding the entries of A scatters its zero eigenvalues. The lowest value shows by how much. */
static double null_bound(const Basis *basis, double size)
{
    return shift_distance(basis, size) / (SAFETY_FACTOR * 8 * STEPS) +
           2 * fabs(basis_pair(basis, 0).value);
}

bool may_be_null_space(const Basis *basis, double size)
{
    const double bound = null_bound(basis, size);

    return basis_pair(basis, basis->m - 1).value < bound &&
           bound < epsilon(basis->array.type) * size;
}

double confirm_null_space(Basis *basis, Preconditioner *T, double size)
{
    const double old_shift = T->shift;
    const double bound = null_bound(basis, size);

    move_shift(basis->space, T, 0, shift_distance(basis, size));
    for (dim_t tried = 0; tried < LEAST_VECTORS; tried += basis->m) {
        if (!basis_sinks_below(basis, T, bound, STEPS)) {
            move_shift(basis->space, T, old_shift, 0);
            return 0;
        }
    }
    return bound;
}
