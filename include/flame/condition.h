/**
 * @file
 * Estimates of condition numbers, from a triangle or from factors.
 *
 * Each call sets `rcond` to about `1 / (|M| |inv(M)|)` in the 1-norm, in O(n^2) operations. `rcond`
 * is 1 for an empty M. It is 0 if M is singular, or if its condition number is beyond the
 * datatype's range. The scale of M does not matter.
 *
 * The square A is only read, and may be on a device. A NaN or an infinity in it is an error. The
 * scalars are on the host, and may have any floating-point datatype. Even in a region or a stream,
 * the call waits for its result.
 *
 * The estimate is Hager's, in Higham and Tisseur's form with two vectors. It usually takes four
 * solves with each factor, and at most ten. Its workspace is six vectors. Apart from rounding,
 * `rcond` is never too small, and it is seldom twice too large. Every run gives the same estimate.
 */
#ifndef TRIFLAME_FLAME_CONDITION_H
#define TRIFLAME_FLAME_CONDITION_H

#include "types.h"

/**
 * Estimates the reciprocal condition number of op(A), for a triangular A, as LAPACK's trcon does. A
 * transpose gives A's condition in the infinity norm.
 */
FLA_Error FLA_Triangular_rcond(FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj A,
                               FLA_Obj rcond);
FLA_Error FLASH_Triangular_rcond(FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj A,
                                 FLA_Obj rcond);

/**
 * Estimates the reciprocal condition number of M from its Cholesky factor A, as LAPACK's pocon
 * does.
 *
 * `norm` is the 1-norm of M. Pass FLA_ZERO if you do not have it. A norm that is 0 or has
 * overflowed is estimated from the factor, which doubles the time. FLA_Norm1() counts a complex
 * number as `|re| + |im|`, so its result can make `rcond` up to sqrt(2) times smaller.
 */
FLA_Error FLA_Chol_rcond(FLA_Uplo uplo, FLA_Obj A, FLA_Obj norm, FLA_Obj rcond);
FLA_Error FLASH_Chol_rcond(FLA_Uplo uplo, FLA_Obj A, FLA_Obj norm, FLA_Obj rcond);

/**
 * Estimates the reciprocal condition number of op(L U), as LAPACK's gecon does.
 *
 * A holds L and U, and `norm` is as for FLA_Chol_rcond(). The pivots are not needed, since they do
 * not change the condition.
 */
FLA_Error FLA_LU_rcond(FLA_Trans trans, FLA_Obj A, FLA_Obj norm, FLA_Obj rcond);
FLA_Error FLASH_LU_rcond(FLA_Trans trans, FLA_Obj A, FLA_Obj norm, FLA_Obj rcond);

#endif
