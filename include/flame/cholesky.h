/**
 * @file
 * Updating a Cholesky factor, and factoring a band matrix.
 *
 * operations.h explains the `FLA_` and `FLASH_` forms of each name. FLA_Chol() itself is there too.
 *
 * The matrices may be in device memory, and workspace is taken in the same memory. Even in a region
 * or a stream, these calls wait for their results, so a CUDA graph cannot capture them.
 */
#ifndef TRIFLAME_FLAME_CHOLESKY_H
#define TRIFLAME_FLAME_CHOLESKY_H

#include "types.h"

/**
 * Turns the Cholesky factor of M into that of `M + X X^H`, in O(k n^2) operations.
 *
 * The `uplo` triangle of A holds the factor, and the other triangle is not touched. X has a column
 * for each of k observations, whichever triangle that is. X may have any blocks, and a single
 * vector may be a row. X is only read, and a NaN or an infinity in it is an error.
 *
 * An update cannot fail on its numbers. The factor may be singular, so you can start from zeros.
 * Each diagonal element keeps its sign, so the R of a QR factorization can be updated as an upper
 * factor.
 *
 * The method uses only plane rotations, and squares nothing of the factor's size. So the error in
 * each row is small beside that row's norm, at any scale.
 *
 * On a GPU, the host makes the rotations for each diagonal block, and the device applies them as
 * one product. On device memory that takes a round trip for every 256 columns, and the trips can
 * take longer than the products. After an error of the device, A is undefined.
 *
 * The workspace is a copy of X. A device also takes up to 16384 rows of 512 columns.
 */
FLA_Error FLA_Chol_update(FLA_Uplo uplo, FLA_Obj A, FLA_Obj X);
FLA_Error FLASH_Chol_update(FLA_Uplo uplo, FLA_Obj A, FLA_Obj X);

/**
 * Turns the Cholesky factor of M into that of `M - X X^H`. The arguments are those of
 * FLA_Chol_update().
 *
 * If the result would not be positive definite, the call returns the first such row, and A is
 * unchanged. It also fails if no more than 4 eps of the matrix would be left in some direction,
 * since rounding alone could explain that much.
 *
 * The errors are small beside M. So if a downdate removes nearly all of M, few digits of the rest
 * are right.
 *
 * A downdate first solves `L P = X` and tests `I - P^H P`, so it is somewhat slower than an update.
 * It also takes a second copy of X, and a k by k matrix. If k exceeds n, X is first reduced to n
 * columns.
 */
FLA_Error FLA_Chol_downdate(FLA_Uplo uplo, FLA_Obj A, FLA_Obj X);
FLA_Error FLASH_Chol_downdate(FLA_Uplo uplo, FLA_Obj A, FLA_Obj X);

/**
 * Computes the Cholesky factor of a Hermitian band matrix in place, in O(k^2 n) operations.
 *
 * AB holds the `uplo` triangle in the band storage of FLA_Tbsv(), but in any blocks. If the matrix
 * is not positive definite, or a pivot is NaN, the call returns the first such row, and the band is
 * undefined.
 *
 * The method depends on k, the number of diagonals beside the main one:
 *
 * - With k under 80, or under 128 in device memory, one core factors column after column. Device
 *   memory is copied there and back.
 * - A wider column-major band is factored by panels in place, if it is in device memory or k is
 *   under 512. The workspace is one panel.
 * - Otherwise, and on the GPUs from host memory, a window of dense blocks slides down the diagonal.
 *   The window is about half of k by k.
 *
 * A block size that you have set is used if it is at most k. The blocks of a hierarchical AB are
 * used unless they are more than 2 k wide, or AB is a part that cuts through them. In those cases a
 * flat copy is factored.
 */
FLA_Error FLA_Chol_band(FLA_Uplo uplo, FLA_Obj AB);
FLA_Error FLASH_Chol_band(FLA_Uplo uplo, FLA_Obj AB);

#endif
