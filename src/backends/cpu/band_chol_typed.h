/* The loops of band_chol.c. Included once a datatype, with the macros below set. */
#if defined(REAL) && defined(PARTS) && defined(TYPED)

#include "backends/cpu/strided_typed.h"

/* y -= alpha x, for a y whose numbers are `step` reals apart. */
static INLINED void TYPED(subtract)(long count, Number alpha, const Number *restrict x,
                                    REAL *restrict y, long step)
{
    for (long i = 0; i < count; i++) {
        y[i * step] -= alpha.part[0] * x[i].part[0];
        if (PARTS == 2) {
            y[i * step] += alpha.part[PARTS - 1] * x[i].part[PARTS - 1];
            y[i * step + 1] -=
                alpha.part[0] * x[i].part[PARTS - 1] + alpha.part[PARTS - 1] * x[i].part[0];
        }
    }
}

/* The lower triangle of A -= l l', where `row` holds l'. This follows A's storage. */
static INLINED void TYPED(update)(Strided A, long order, const Number l[], const Number row[])
{
    for (long j = 0; j < order; j++) {
        if (A.down == PARTS)
            TYPED(subtract)(order - j, row[j], &l[j], TYPED(at)(A, j, j)->part, PARTS);
        else if (A.across == PARTS)
            TYPED(subtract)(j + 1, l[j], row, TYPED(at)(A, j, 0)->part, PARTS);
        else
            TYPED(subtract)(order - j, row[j], &l[j], TYPED(at)(A, j, j)->part, A.down);
    }
}

VECTORIZED static FLA_Error TYPED(factor)(Strided A, long n, long bandwidth)
{
    Number l[WIDEST_NARROW_BAND];
    Number row[WIDEST_NARROW_BAND];

    for (long j = 0; j < n; j++) {
        const long below = bandwidth < n - 1 - j ? bandwidth : n - 1 - j;
        const REAL pivot = TYPED(at)(A, j, j)->part[0];

        if (!(pivot > 0))
            return (FLA_Error)j;

        const REAL root = (REAL)sqrt((double)pivot);
        const REAL inverse = 1 / root;

        *TYPED(at)(A, j, j) = (Number){{root}};
        for (long i = 0; i < below; i++) {
            Number *a = TYPED(at)(A, j + 1 + i, j);

            for (long part = 0; part < PARTS; part++) {
                l[i].part[part] = a->part[part] *= inverse;
                row[i].part[part] = part == 0 ? l[i].part[part] : -l[i].part[part];
            }
        }
        if (below > 0)
            TYPED(update)
        ((Strided){TYPED(at)(A, j + 1, j + 1), A.down, A.across, false}, below, l, row);
    }
    return FLA_SUCCESS;
}

#undef LANES
#undef Number
#undef REAL
#undef PARTS
#undef TYPED
#endif
