/*
 * The comparison matrix of L is |L| with the entries off the diagonal negated. Its inverse bounds
 * |inv(L)|. So one substitution with it, on the row sums of |L|, bounds the norm of |inv(L)| |L|.
 */
#include "backends/cpu/condition.h"

#include "backends/cpu/strided.h"

enum {
    MOST_CONDITION = 30,
    SUM_LANES = 8
};

#define TYPED_LOOPS "backends/cpu/condition_typed.h"
#include "base/each_type.h"

bool may_be_ill_conditioned(const Triangle *A)
{
    static bool (*const loops[])(const Triangle *A) = {exceeds_bound_s, exceeds_bound_d,
                                                       exceeds_bound_c, exceeds_bound_z};

    return A->tile.m > LARGEST_BOUNDED_ORDER || loops[type_index(A->tile.type)](A);
}
