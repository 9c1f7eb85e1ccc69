/*
 * Jacobi's eigenvalue method. LAPACK is many times faster, but its errors are proportional to the
 * largest element. The errors of a Jacobi rotation are proportional to the elements that it mixes,
 * so the small eigenpairs of a badly scaled matrix keep their digits.
 */
#ifndef TRIFLAME_EIGEN_JACOBI_H
#define TRIFLAME_EIGEN_JACOBI_H

#include "base/check.h"

/*
 * V := the eigenvectors of a Hermitian A, whose lower triangle is read and which is lost. Both are
 * column-major, in double precision. The values ascend.
 */
void jacobi_eigenpairs(Check *check, Tile A, Tile V, double values[]);

void swap_columns(Tile A, dim_t i, dim_t j);

#endif
