/*
 * libtriflame.so, opened at the first call and reached only through its own handle. Until then the
 * drop-in costs a process nothing, and the FLA_ names never meet those of a libflame that the
 * process uses as its LAPACK. A program that has loaded libtriflame.so shares it with the drop-in.
 */
#ifndef TRIFLAME_NETLIB_LIBRARY_H
#define TRIFLAME_NETLIB_LIBRARY_H

#include "FLAME.h"

typedef struct Library {
    __typeof__(FLA_malloc) *allocate;
    __typeof__(FLA_Trsm) *trsm, *trmm;
    __typeof__(FLA_Trsv) *trsv, *trmv;
    __typeof__(FLA_Tbsv) *tbsv;
    __typeof__(FLA_Trinv) *trinv;
    __typeof__(FLA_Chol) *chol, *ttmm;
    __typeof__(FLA_Chol_solve) *chol_solve;
} Library;

/* NULL if it cannot be used. There is no handler then, so the cause goes to stderr, once. */
const Library *triflame(void);

#endif
