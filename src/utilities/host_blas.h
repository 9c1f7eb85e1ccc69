/*
 * The BLAS routines that no task needs, on host tiles of any layout. No tile is empty, sizes fit an
 * int, and a vector is a column. Vectors may be conjugated, and so may the A of gemv and trmv.
 */
#ifndef TRIFLAME_UTILITIES_HOST_BLAS_H
#define TRIFLAME_UTILITIES_HOST_BLAS_H

#include "kernels/routines.h"

/* Nothing below works until this has succeeded. */
Status host_blas_load(void);

/* The 2-norm of a vector whose norm is `norm`, continued by x, of any length. */
double host_nrm2(double norm, Tile x);

/* *rho := x^T y. */
Status host_dot(Tile x, Tile y, Scalar *rho);

/* y := alpha A x + beta y, where beta = 0 does not read y. In the last, y may be x. */
Status host_gemv(Scalar alpha, Tile A, Tile x, Scalar beta, Tile y);
Status host_symv(Symmetry symmetry, FLA_Uplo uplo, Scalar alpha, Tile A, Tile x, Scalar beta,
                 Tile y);
Status host_trmv(Scalar alpha, Triangle A, Tile x, Scalar beta, Tile y);

/* A += alpha x y^T. */
Status host_ger(Scalar alpha, Tile x, Tile y, Tile A);

/* A += alpha x x^T or alpha x x^H, in one triangle. */
Status host_syr(Symmetry symmetry, FLA_Uplo uplo, Scalar alpha, Tile x, Tile A);

#endif
