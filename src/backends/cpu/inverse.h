/* The inverse of a triangle on one core. */
#ifndef TRIFLAME_BACKENDS_CPU_INVERSE_H
#define TRIFLAME_BACKENDS_CPU_INVERSE_H

#include "kernels/routines.h"

/* Implements Routines.trinv with the given trsm for host memory. Any diagonal is allowed. */
void trinv_recursive(TriangularUpdate *trsm, Triangle A, int *pivot);

#endif
