/* The loop of condition.c. Included once a datatype, with the macros below set. */
#if defined(REAL) && defined(PARTS) && defined(TYPED)

#include "kernels/cpu/walk_typed.h"

/* No less than the modulus, and quicker. */
static INLINED double TYPED(size)(const Number *a)
{
    return fabs((double)a->part[0]) + (PARTS == 2 ? fabs((double)a->part[PARTS - 1]) : 0);
}

static INLINED double TYPED(modulus)(const Number *a)
{
    return PARTS == 2 ? hypot((double)a->part[0], (double)a->part[PARTS - 1]) : TYPED(size)(a);
}

/* In lanes, since a compiler may not reorder one sum. */
static INLINED double TYPED(weigh_row)(Walk L, long i, const double weights[])
{
    double lanes[SUM_LANES] = {0};
    double sum = 0;
    long j = 0;

    for (; j + SUM_LANES <= i; j += SUM_LANES) {
        for (long k = 0; k < SUM_LANES; k++)
            lanes[k] += TYPED(size)(TYPED(at)(L, i, j + k)) * weights[j + k];
    }
    for (; j < i; j++)
        sum += TYPED(size)(TYPED(at)(L, i, j)) * weights[j];
    for (long k = 0; k < SUM_LANES; k++)
        sum += lanes[k];
    return sum;
}

static INLINED bool TYPED(substitute)(Walk L, long order, bool is_unit, bool by_rows)
{
    double x[LARGEST_BOUNDED_ORDER]; /* the weights so far, and then the sums of the rows to come */

    memset(x, 0, (size_t)order * sizeof *x);
    for (long j = 0; j < order; j++) {
        const double pivot = is_unit ? 1 : TYPED(modulus)(TYPED(at)(L, j, j));
        const double bound = 1 + (by_rows ? TYPED(weigh_row)(L, j, x) : x[j]) / pivot;

        if (!(bound <= MOST_CONDITION))
            return true;
        x[j] = 1 + bound;
        for (long i = j + 1; i < order && !by_rows; i++)
            x[i] += TYPED(size)(TYPED(at)(L, i, j)) * (1 + bound);
    }
    return false;
}

/* Every task waits for this, so it reads A in the order of its storage. */
VECTORIZED static bool TYPED(exceeds_bound)(const Triangle *A)
{
    const Walk L = walk_of(&A->tile, false, false);
    const long order = (long)A->tile.m;
    const bool is_unit = A->diag == FLA_UNIT_DIAG;

    if (L.down == PARTS)
        return TYPED(substitute)((Walk){L.first, PARTS, L.across, false}, order, is_unit, false);
    if (L.across == PARTS)
        return TYPED(substitute)((Walk){L.first, L.down, PARTS, false}, order, is_unit, true);
    return TYPED(substitute)(L, order, is_unit, L.across < L.down);
}

#undef LANES
#undef Number
#undef REAL
#undef PARTS
#undef TYPED
#endif
