/**
 * @file
 * Estimates of condition numbers, from a triangle or from factors.
 *
 * Each sets rcond to about 1 / (|M| |inv(M)|) in the 1-norm, in O(n^2) operations. But for rounding
 * it is never too small, and it is seldom twice too large. It is 1 for an empty M, and 0 for one
 * that is singular or whose condition number is out of range. The scale of M does not matter.
 *
 * The square A is only read, and may be on a device. A NaN or an infinity in it is an error. The
 * scalars are on the host, and may have any floating-point datatype. Even in a region, the call
 * waits for its result.
 */
#ifndef TRIFLAME_FLAME_CONDITION_H
#define TRIFLAME_FLAME_CONDITION_H

#include "types.h"

/** M is op(A), for a triangular A. So a transpose gives A's condition in the infinity norm. */
FLA_Error FLA_Triangular_rcond(FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj A,
                               FLA_Obj rcond);
FLA_Error FLASH_Triangular_rcond(FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj A,
                                 FLA_Obj rcond);

/**
 * M is the matrix whose Cholesky factor A holds. `norm` is the 1-norm of M. If it is 0, as with
 * FLA_ZERO, or has overflowed, it is estimated from the factor too, which takes as long again.
 */
FLA_Error FLA_Chol_rcond(FLA_Uplo uplo, FLA_Obj A, FLA_Obj norm, FLA_Obj rcond);
FLA_Error FLASH_Chol_rcond(FLA_Uplo uplo, FLA_Obj A, FLA_Obj norm, FLA_Obj rcond);

/** The same where M is op(L U), and A holds L and U. Pivots do not change the condition. */
FLA_Error FLA_LU_rcond(FLA_Trans trans, FLA_Obj A, FLA_Obj norm, FLA_Obj rcond);
FLA_Error FLASH_LU_rcond(FLA_Trans trans, FLA_Obj A, FLA_Obj norm, FLA_Obj rcond);

#endif
