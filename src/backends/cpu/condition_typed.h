/* The loop of condition.c. Included once a datatype, with the macros below set. */
#if defined(REAL) && defined(PARTS) && defined(TYPED)

#include "backends/cpu/strided_typed.h"

/* An upper bound on the modulus that is quicker to compute. */
static INLINED double TYPED(size)(const Number *a)
{
    return fabs((double)a->part[0]) + (PARTS == 2 ? fabs((double)a->part[PARTS - 1]) : 0);
}

static INLINED double TYPED(modulus)(const Number *a)
{
    return PARTS == 2 ? hypot((double)a->part[0], (double)a->part[PARTS - 1]) : TYPED(size)(a);
}

/* The sum is split into lanes by hand, since a compiler may not reorder it. */
static INLINED double TYPED(weigh_row)(Strided L, long i, const double weights[])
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

static INLINED bool TYPED(substitute)(Strided L, long order, bool is_unit, bool by_rows)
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

/* Constant steps let the loops be vectorized. `step` is that from one number to the next. */
static INLINED bool TYPED(follow_storage)(Strided L, long step, long order, bool is_unit)
{
    if (L.down == step)
        return TYPED(substitute)((Strided){L.first, step, L.across, false}, order, is_unit, false);
    if (L.across == step)
        return TYPED(substitute)((Strided){L.first, L.down, step, false}, order, is_unit, true);
    return TYPED(substitute)(L, order, is_unit, labs(L.across) < labs(L.down));
}

/* This is on the critical path. An upper triangle, read from its last corner, is a lower one. */
VECTORIZED static bool TYPED(exceeds_bound)(const Triangle *A)
{
    const long order = (long)A->tile.m;
    const bool is_unit = A->diag == FLA_UNIT_DIAG;

    if (A->uplo == FLA_UPPER_TRIANGULAR)
        return TYPED(follow_storage)(strided_view(&A->tile, true, true), -PARTS, order, is_unit);
    return TYPED(follow_storage)(strided_view(&A->tile, false, false), PARTS, order, is_unit);
}

#undef LANES
#undef Number
#undef REAL
#undef PARTS
#undef TYPED
#endif
