/* The sweeps of plane rotations that update and downdate a lower Cholesky factor L. */
#ifndef TRIFLAME_LAPACK_ROTATION_SWEEP_H
#define TRIFLAME_LAPACK_ROTATION_SWEEP_H

#include "dispatch/entry.h"

/*
 * L := the factor of L L' + Z Z'. Z is overwritten. Like G and Y below, it is column-major, in L's
 * memory, and in square blocks like L's.
 */
void sweep_update(Check *check, Entry entry, FLA_Obj Z, FLA_Obj L);

/*
 * L := the factor of L (I - Y' Y) L', for a lower triangle G with G G' + Y Y' = I. Z has the shape
 * of Y', and starts as zeros. All of them are overwritten.
 */
void sweep_downdate(Check *check, Entry entry, FLA_Obj G, FLA_Obj Y, FLA_Obj Z, FLA_Obj L);

#endif
