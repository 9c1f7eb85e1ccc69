/* The inner loop of loops.c, once for each datatype. */
#if defined(REAL) && defined(PARTS) && defined(TYPED)
#include "backends/cpu/strided_typed.h"

static INLINED void TYPED(accumulate)(REAL sign, Number a, Number x, Number *y)
{
    for (int p = 0; p < PARTS; p++)
        x.part[p] *= sign;
    *y = TYPED(plus_product)(*y, a, x);
}

static void TYPED(add_product)(int sign, Strided A, long m, long n, Strided x, Strided y)
{
    if (n == 1 || (m > 1 && labs(A.down) <= labs(A.across))) {
        for (long j = 0; j < n; j++) {
            const Number factor = TYPED(get)(x, j, 0);

            for (long i = 0; i < m; i++)
                TYPED(accumulate)((REAL)sign, TYPED(get)(A, i, j), factor, TYPED(at)(y, i, 0));
        }
        return;
    }
    for (long i = 0; i < m; i++) {
        Number sum = *TYPED(at)(y, i, 0);

        for (long j = 0; j < n; j++)
            TYPED(accumulate)((REAL)sign, TYPED(get)(A, i, j), TYPED(get)(x, j, 0), &sum);
        *TYPED(at)(y, i, 0) = sum;
    }
}

#undef LANES
#undef Number
#undef REAL
#undef PARTS
#undef TYPED
#endif
