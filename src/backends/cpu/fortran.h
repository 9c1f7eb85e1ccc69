/* Tiles and scalars as the arguments of a Fortran routine, which takes everything by address. */
#ifndef TRIFLAME_BACKENDS_CPU_FORTRAN_H
#define TRIFLAME_BACKENDS_CPU_FORTRAN_H

#include "kernels/routines.h"

#define INT(value)          (&(const int){(int)(value)})
#define TRANS(tile)         (&(const char){blas_trans(tile)})
#define UPLO(triangle)      (blas_uplo(triangle) == FLA_LOWER_TRIANGULAR ? "L" : "U")
#define DIAG(triangle)      ((triangle).diag == FLA_UNIT_DIAG ? "U" : "N")
#define NUMBER(tile, value) ((const Number[]){number_as((tile).type, value)})
#define MATRIX(tile)        tile_address(tile), INT(blas_ld(tile))
#define VECTOR(tile)        tile_address(tile), INT(blas_increment(tile))

#endif
