/*
 * ScaLAPACK 2.2's real norm estimators read `est` before they have set it, and their callers, such
 * as pdporfs, leave it uninitialised. The ranks then branch on whatever an earlier call has left on
 * the stack, and hang if that differs. After the drop-in's calls it can, so these set `est` first.
 */
#include "scalapack/blacs.h"

#define DEFINE_LACON(symbol, Real)                                                                 \
    __attribute__((visibility("default"))) void symbol(                                            \
        const int *n, Real *v, const int *iv, const int *jv, const int *descv, Real *x,            \
        const int *ix, const int *jx, const int *descx, int *isgn, Real *est, int *kase);          \
    void symbol(const int *n, Real *v, const int *iv, const int *jv, const int *descv, Real *x,    \
                const int *ix, const int *jx, const int *descx, int *isgn, Real *est, int *kase)   \
    {                                                                                              \
        __typeof__(symbol) *next = required_symbol(#symbol);                                       \
                                                                                                   \
        if (*kase == 0)                                                                            \
            *est = next ? 0 : NAN;                                                                 \
        if (next)                                                                                  \
            next(n, v, iv, jv, descv, x, ix, jx, descx, isgn, est, kase);                          \
    }

DEFINE_LACON(pslacon_, float)
DEFINE_LACON(pdlacon_, double)
