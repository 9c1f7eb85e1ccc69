/* The numerical rank of a matrix, from the R of its QR. */
#ifndef TRIFLAME_LAPACK_RANK_H
#define TRIFLAME_LAPACK_RANK_H

#include "base/check.h"

/*
 * Refuses a matrix of V's shape if its columns, each scaled to unit length, are dependent to
 * working precision. R is the upper triangle of a flat square view, in any memory.
 */
void check_full_rank(Check *check, FLA_Obj V, FLA_Obj R);

#endif
