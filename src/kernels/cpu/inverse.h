/* The inverse of a triangle on one core. */
#ifndef TRIFLAME_KERNELS_CPU_INVERSE_H
#define TRIFLAME_KERNELS_CPU_INVERSE_H

#include "kernels/routines.h"

/* The routine trinv, built on a routine trsm of host memory. Any diagonal is allowed. */
void invert_by_halves(TriangularUpdate *trsm, Triangle A, int *pivot);

#endif
