/**
 * @file
 * Changes of a Cholesky factor, and the factor of a band. The forms
 * of each name are those of operations.h, but even in a region these calls wait for their results.
 */
#ifndef TRIFLAME_FLAME_CHOLESKY_H
#define TRIFLAME_FLAME_CHOLESKY_H

#include "types.h"

/**
 * The uplo triangle of A holds the Cholesky factor of some M, and becomes that of M + X X^H. X is a
 * vector, or n by k in any blocks, and is only read. This takes O(k n^2) operations. The factor may
 * be singular, or all zeros. A NaN or an infinity in X is an error.
 */
FLA_Error FLA_Chol_update(FLA_Uplo uplo, FLA_Obj A, FLA_Obj X);
FLA_Error FLASH_Chol_update(FLA_Uplo uplo, FLA_Obj A, FLA_Obj X);

/**
 * The same for M - X X^H. If that is not positive definite, or only by a few rounding errors, it
 * returns the first such row, as Chol would, and A is unchanged.
 */
FLA_Error FLA_Chol_downdate(FLA_Uplo uplo, FLA_Obj A, FLA_Obj X);
FLA_Error FLASH_Chol_downdate(FLA_Uplo uplo, FLA_Obj A, FLA_Obj X);

/**
 * AB holds the uplo triangle of a Hermitian band matrix, in the band storage of Tbsv but in any
 * blocks. It becomes the Cholesky factor. If the matrix is not positive definite, or a pivot is
 * NaN, it returns the first such row, and the band is undefined.
 */
FLA_Error FLA_Chol_band(FLA_Uplo uplo, FLA_Obj AB);
FLA_Error FLASH_Chol_band(FLA_Uplo uplo, FLA_Obj AB);

#endif
