/* Substitution. On small triangles, OpenBLAS's routines run at a tenth of its gemm's rate. */
#ifndef TRIFLAME_BACKENDS_CPU_SUBSTITUTION_H
#define TRIFLAME_BACKENDS_CPU_SUBSTITUTION_H

#include "backends/cpu/strided.h"
#include "kernels/routines.h"

enum {
    SMALL_ORDER = 32 /* the largest order that the next two take */
};

/* L X = alpha B, with L lower triangular. */
typedef struct System {
    Strided L, B;
    long order, nrhs;
    bool is_unit;
    Scalar alpha;
} System;

/* Any case of trsm as such a system. */
System system_for(FLA_Side side, Scalar alpha, Triangle A, Tile B);

/* trsm, and the solution of A X = I, for a diagonal whose reciprocals are in range. */
void small_trsm(FLA_Side side, Scalar alpha, Triangle A, Tile B);
void small_trinv(Triangle A);

/* Implements Routines.trinv with the given trsm for host memory. Any diagonal is allowed. */
void trinv_recursive(TriangularUpdate *trsm, Triangle A, int *pivot);

#endif
