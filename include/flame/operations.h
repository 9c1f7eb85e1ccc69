/*
 * The operations. Include FLAME.h, not this file.
 *
 *   FLA_Op           takes flat objects, runs a task graph over their arrays, and returns when the
 *                    result is there.
 *   FLASH_Op         takes hierarchical objects with conformal blocks. Inside a region it only adds
 *                    tasks to the region's graph. On flat objects it is one task.
 *   FLA_Op_external  takes flat objects, and is one OpenBLAS call that bypasses the queue.
 *
 * The matrices of a call share one datatype, and the output overlaps no input. A scalar is a
 * constant, or 1 by 1 in that datatype or its real one. op(A) is A, transposed or conjugated as
 * trans says. Only the uplo triangle of a triangular A is used, without the diagonal if that is
 * unit. A vector is one row or one column.
 */
#ifndef TRIFLAME_FLAME_OPERATIONS_H
#define TRIFLAME_FLAME_OPERATIONS_H

#include "types.h"

/*
 * A := inv(A), A triangular. A zero on the diagonal returns its zero-based row and leaves A
 * untouched; inside a region the row comes from FLASH_Queue_end, and A is undefined.
 */
FLA_Error FLA_Trinv(FLA_Uplo uplo, FLA_Diag diag, FLA_Obj A);
FLA_Error FLASH_Trinv(FLA_Uplo uplo, FLA_Diag diag, FLA_Obj A);
FLA_Error FLA_Trinv_blk_external(FLA_Uplo uplo, FLA_Diag diag, FLA_Obj A);

/*
 * B := alpha inv(op(A)) B on the left, or alpha B inv(op(A)) on the right, A triangular. As in
 * BLAS, a zero on the diagonal is not reported, and alpha = 0 clears B without reading A or B.
 */
FLA_Error FLA_Trsm(FLA_Side side, FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj alpha,
                   FLA_Obj A, FLA_Obj B);
FLA_Error FLASH_Trsm(FLA_Side side, FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj alpha,
                     FLA_Obj A, FLA_Obj B);
FLA_Error FLA_Trsm_external(FLA_Side side, FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag,
                            FLA_Obj alpha, FLA_Obj A, FLA_Obj B);

/* x := inv(op(A)) x, A triangular. A zero on the diagonal is not reported. */
FLA_Error FLA_Trsv(FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj A, FLA_Obj x);
FLA_Error FLASH_Trsv(FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj A, FLA_Obj x);
FLA_Error FLA_Trsv_external(FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj A, FLA_Obj x);

/* B := alpha op(A) B on the left, or alpha B op(A) on the right, A triangular. */
FLA_Error FLA_Trmm(FLA_Side side, FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj alpha,
                   FLA_Obj A, FLA_Obj B);
FLA_Error FLASH_Trmm(FLA_Side side, FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj alpha,
                     FLA_Obj A, FLA_Obj B);
FLA_Error FLA_Trmm_external(FLA_Side side, FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag,
                            FLA_Obj alpha, FLA_Obj A, FLA_Obj B);

/* x := op(A) x, A triangular. */
FLA_Error FLA_Trmv(FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj A, FLA_Obj x);
FLA_Error FLASH_Trmv(FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj A, FLA_Obj x);
FLA_Error FLA_Trmv_external(FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj A, FLA_Obj x);

/* C := alpha op(A) op(B) + beta C. With beta = 0, C is not read; with alpha = 0, nor are A and B.
 */
FLA_Error FLA_Gemm(FLA_Trans transa, FLA_Trans transb, FLA_Obj alpha, FLA_Obj A, FLA_Obj B,
                   FLA_Obj beta, FLA_Obj C);
FLA_Error FLASH_Gemm(FLA_Trans transa, FLA_Trans transb, FLA_Obj alpha, FLA_Obj A, FLA_Obj B,
                     FLA_Obj beta, FLA_Obj C);
FLA_Error FLA_Gemm_external(FLA_Trans transa, FLA_Trans transb, FLA_Obj alpha, FLA_Obj A, FLA_Obj B,
                            FLA_Obj beta, FLA_Obj C);

/* y := alpha op(A) x + beta y, with the same rules for zeros. */
FLA_Error FLA_Gemv(FLA_Trans trans, FLA_Obj alpha, FLA_Obj A, FLA_Obj x, FLA_Obj beta, FLA_Obj y);
FLA_Error FLASH_Gemv(FLA_Trans trans, FLA_Obj alpha, FLA_Obj A, FLA_Obj x, FLA_Obj beta, FLA_Obj y);
FLA_Error FLA_Gemv_external(FLA_Trans trans, FLA_Obj alpha, FLA_Obj A, FLA_Obj x, FLA_Obj beta,
                            FLA_Obj y);

#endif
