/**
 * @file
 * The operations.
 *
 *   FLA_Op           takes flat objects, runs a task graph over their arrays, and returns when the
 *                    result is there.
 *   FLASH_Op         takes hierarchical objects with conformal blocks. Inside a region it only adds
 *                    tasks to the region's graph. On flat objects it is one task.
 *   FLA_Op_external  takes flat objects, and goes straight to OpenBLAS, past the queue.
 *
 * A name with _unb_external is the same function as the one with _blk_external.
 *
 * The matrices of a call share one datatype, and the output overlaps no input. A scalar is a
 * constant, or 1 by 1 in that datatype or its real one. op(A) is A, transposed or conjugated as
 * trans says. Only the uplo triangle of a triangular A is used, without the diagonal if that is
 * unit. A vector is one row or one column.
 */
#ifndef TRIFLAME_FLAME_OPERATIONS_H
#define TRIFLAME_FLAME_OPERATIONS_H

#include "types.h"

/**
 * A := inv(A), A triangular. As in LAPACK, the computed inverse X has a small X A - I. A zero on
 * the diagonal returns its zero-based row and leaves A untouched; inside a region the row comes
 * from FLASH_Queue_end, and A is undefined.
 */
FLA_Error FLA_Trinv(FLA_Uplo uplo, FLA_Diag diag, FLA_Obj A);
FLA_Error FLASH_Trinv(FLA_Uplo uplo, FLA_Diag diag, FLA_Obj A);
FLA_Error FLA_Trinv_blk_external(FLA_Uplo uplo, FLA_Diag diag, FLA_Obj A);
FLA_Error FLA_Trinv_unb_external(FLA_Uplo uplo, FLA_Diag diag, FLA_Obj A);

/**
 * B := alpha inv(op(A)) B on the left, or alpha B inv(op(A)) on the right, A triangular. As in
 * BLAS, a zero on the diagonal is not reported, and alpha = 0 clears B without reading A or B.
 */
FLA_Error FLA_Trsm(FLA_Side side, FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj alpha,
                   FLA_Obj A, FLA_Obj B);
FLA_Error FLASH_Trsm(FLA_Side side, FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj alpha,
                     FLA_Obj A, FLA_Obj B);
FLA_Error FLA_Trsm_external(FLA_Side side, FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag,
                            FLA_Obj alpha, FLA_Obj A, FLA_Obj B);

/** x := inv(op(A)) x, A triangular. A zero on the diagonal is not reported. */
FLA_Error FLA_Trsv(FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj A, FLA_Obj x);
FLA_Error FLASH_Trsv(FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj A, FLA_Obj x);
FLA_Error FLA_Trsv_external(FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj A, FLA_Obj x);

/** B := alpha op(A) B on the left, or alpha B op(A) on the right, A triangular. */
FLA_Error FLA_Trmm(FLA_Side side, FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj alpha,
                   FLA_Obj A, FLA_Obj B);
FLA_Error FLASH_Trmm(FLA_Side side, FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj alpha,
                     FLA_Obj A, FLA_Obj B);
FLA_Error FLA_Trmm_external(FLA_Side side, FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag,
                            FLA_Obj alpha, FLA_Obj A, FLA_Obj B);

/** x := op(A) x, A triangular. */
FLA_Error FLA_Trmv(FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj A, FLA_Obj x);
FLA_Error FLASH_Trmv(FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj A, FLA_Obj x);
FLA_Error FLA_Trmv_external(FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj A, FLA_Obj x);

/**
 * Trmm, Trsm and Trsv that keep B or x, and add their result to beta C or beta y. They take
 * workspace of that size. With beta = 0, the output is not read. It may be the very view B or x.
 */
FLA_Error FLA_Trmmsx(FLA_Side side, FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj alpha,
                     FLA_Obj A, FLA_Obj B, FLA_Obj beta, FLA_Obj C);
FLA_Error FLA_Trmmsx_external(FLA_Side side, FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag,
                              FLA_Obj alpha, FLA_Obj A, FLA_Obj B, FLA_Obj beta, FLA_Obj C);
FLA_Error FLA_Trsmsx(FLA_Side side, FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj alpha,
                     FLA_Obj A, FLA_Obj B, FLA_Obj beta, FLA_Obj C);
FLA_Error FLA_Trsmsx_external(FLA_Side side, FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag,
                              FLA_Obj alpha, FLA_Obj A, FLA_Obj B, FLA_Obj beta, FLA_Obj C);
FLA_Error FLA_Trsvsx(FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj alpha, FLA_Obj A,
                     FLA_Obj x, FLA_Obj beta, FLA_Obj y);
FLA_Error FLA_Trsvsx_external(FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj alpha,
                              FLA_Obj A, FLA_Obj x, FLA_Obj beta, FLA_Obj y);

/**
 * C := alpha op(A) op(B) + beta C. With beta = 0, C is not read; with alpha = 0, nor are A and B.
 */
FLA_Error FLA_Gemm(FLA_Trans transa, FLA_Trans transb, FLA_Obj alpha, FLA_Obj A, FLA_Obj B,
                   FLA_Obj beta, FLA_Obj C);
FLA_Error FLASH_Gemm(FLA_Trans transa, FLA_Trans transb, FLA_Obj alpha, FLA_Obj A, FLA_Obj B,
                     FLA_Obj beta, FLA_Obj C);
FLA_Error FLA_Gemm_external(FLA_Trans transa, FLA_Trans transb, FLA_Obj alpha, FLA_Obj A, FLA_Obj B,
                            FLA_Obj beta, FLA_Obj C);

/** y := alpha op(A) x + beta y, with the same rules for zeros. */
FLA_Error FLA_Gemv(FLA_Trans trans, FLA_Obj alpha, FLA_Obj A, FLA_Obj x, FLA_Obj beta, FLA_Obj y);
FLA_Error FLASH_Gemv(FLA_Trans trans, FLA_Obj alpha, FLA_Obj A, FLA_Obj x, FLA_Obj beta, FLA_Obj y);
FLA_Error FLA_Gemv_external(FLA_Trans trans, FLA_Obj alpha, FLA_Obj A, FLA_Obj x, FLA_Obj beta,
                            FLA_Obj y);

/**
 * X := inv(op(A)) X, for a triangular A with k diagonals beside the main one. AB is BLAS's band
 * storage, k + 1 by n, and k may exceed n. X is a vector, or n by any number. Blocks of AB must be
 * at least as tall as they are wide, or hold all its rows. A zero on the diagonal is not reported.
 */
FLA_Error FLA_Tbsv(FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj AB, FLA_Obj X);
FLA_Error FLASH_Tbsv(FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj AB, FLA_Obj X);

/**
 * The uplo triangle of C := alpha op(A) op(A)^H + beta C, with real alpha and beta; and the same
 * with op(A)^T and any scalars. On real data they are one operation.
 */
FLA_Error FLA_Herk(FLA_Uplo uplo, FLA_Trans trans, FLA_Obj alpha, FLA_Obj A, FLA_Obj beta,
                   FLA_Obj C);
FLA_Error FLASH_Herk(FLA_Uplo uplo, FLA_Trans trans, FLA_Obj alpha, FLA_Obj A, FLA_Obj beta,
                     FLA_Obj C);
FLA_Error FLA_Herk_external(FLA_Uplo uplo, FLA_Trans trans, FLA_Obj alpha, FLA_Obj A, FLA_Obj beta,
                            FLA_Obj C);
FLA_Error FLA_Syrk(FLA_Uplo uplo, FLA_Trans trans, FLA_Obj alpha, FLA_Obj A, FLA_Obj beta,
                   FLA_Obj C);
FLA_Error FLASH_Syrk(FLA_Uplo uplo, FLA_Trans trans, FLA_Obj alpha, FLA_Obj A, FLA_Obj beta,
                     FLA_Obj C);
FLA_Error FLA_Syrk_external(FLA_Uplo uplo, FLA_Trans trans, FLA_Obj alpha, FLA_Obj A, FLA_Obj beta,
                            FLA_Obj C);

/**
 * The uplo triangle of C := alpha op(A) op(B)^H + conj(alpha) op(B) op(A)^H + beta C, with a real
 * beta; and of C := alpha (op(A) op(B)^T + op(B) op(A)^T) + beta C, with any scalars.
 */
FLA_Error FLA_Her2k(FLA_Uplo uplo, FLA_Trans trans, FLA_Obj alpha, FLA_Obj A, FLA_Obj B,
                    FLA_Obj beta, FLA_Obj C);
FLA_Error FLASH_Her2k(FLA_Uplo uplo, FLA_Trans trans, FLA_Obj alpha, FLA_Obj A, FLA_Obj B,
                      FLA_Obj beta, FLA_Obj C);
FLA_Error FLA_Her2k_external(FLA_Uplo uplo, FLA_Trans trans, FLA_Obj alpha, FLA_Obj A, FLA_Obj B,
                             FLA_Obj beta, FLA_Obj C);
FLA_Error FLA_Syr2k(FLA_Uplo uplo, FLA_Trans trans, FLA_Obj alpha, FLA_Obj A, FLA_Obj B,
                    FLA_Obj beta, FLA_Obj C);
FLA_Error FLASH_Syr2k(FLA_Uplo uplo, FLA_Trans trans, FLA_Obj alpha, FLA_Obj A, FLA_Obj B,
                      FLA_Obj beta, FLA_Obj C);
FLA_Error FLA_Syr2k_external(FLA_Uplo uplo, FLA_Trans trans, FLA_Obj alpha, FLA_Obj A, FLA_Obj B,
                             FLA_Obj beta, FLA_Obj C);

/**
 * C := alpha A B + beta C on the left, or with B A on the right. A is Hermitian, or for Symm
 * symmetric, and only its uplo triangle is read.
 */
FLA_Error FLA_Hemm(FLA_Side side, FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj A, FLA_Obj B, FLA_Obj beta,
                   FLA_Obj C);
FLA_Error FLASH_Hemm(FLA_Side side, FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj A, FLA_Obj B,
                     FLA_Obj beta, FLA_Obj C);
FLA_Error FLA_Hemm_external(FLA_Side side, FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj A, FLA_Obj B,
                            FLA_Obj beta, FLA_Obj C);
FLA_Error FLA_Symm(FLA_Side side, FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj A, FLA_Obj B, FLA_Obj beta,
                   FLA_Obj C);
FLA_Error FLASH_Symm(FLA_Side side, FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj A, FLA_Obj B,
                     FLA_Obj beta, FLA_Obj C);
FLA_Error FLA_Symm_external(FLA_Side side, FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj A, FLA_Obj B,
                            FLA_Obj beta, FLA_Obj C);

/**
 * B := op(A). Vectors may differ in orientation. A may be a constant, overlap B, or have another
 * datatype, of which a real B takes the real part; such a copy is made at once, on the host.
 */
FLA_Error FLA_Copy(FLA_Obj A, FLA_Obj B);
FLA_Error FLASH_Copy(FLA_Obj A, FLA_Obj B);
FLA_Error FLA_Copy_external(FLA_Obj A, FLA_Obj B);
FLA_Error FLA_Copyt(FLA_Trans trans, FLA_Obj A, FLA_Obj B);
FLA_Error FLASH_Copyt(FLA_Trans trans, FLA_Obj A, FLA_Obj B);
FLA_Error FLA_Copyt_external(FLA_Trans trans, FLA_Obj A, FLA_Obj B);

/**
 * The uplo triangle of B := that of A, with the diagonal. The matrices may be rectangular, but
 * their blocks are square. Flat ones on the host may differ in datatype.
 */
FLA_Error FLA_Copyr(FLA_Uplo uplo, FLA_Obj A, FLA_Obj B);
FLA_Error FLASH_Copyr(FLA_Uplo uplo, FLA_Obj A, FLA_Obj B);
FLA_Error FLA_Copyr_external(FLA_Uplo uplo, FLA_Obj A, FLA_Obj B);

/** B += alpha A. Vectors may differ in orientation, and A may be B. */
FLA_Error FLA_Axpy(FLA_Obj alpha, FLA_Obj A, FLA_Obj B);
FLA_Error FLASH_Axpy(FLA_Obj alpha, FLA_Obj A, FLA_Obj B);
FLA_Error FLA_Axpy_external(FLA_Obj alpha, FLA_Obj A, FLA_Obj B);

/** B += alpha op(A). */
FLA_Error FLA_Axpyt(FLA_Trans trans, FLA_Obj alpha, FLA_Obj A, FLA_Obj B);
FLA_Error FLASH_Axpyt(FLA_Trans trans, FLA_Obj alpha, FLA_Obj A, FLA_Obj B);
FLA_Error FLA_Axpyt_external(FLA_Trans trans, FLA_Obj alpha, FLA_Obj A, FLA_Obj B);

/** A := alpha A, where alpha = 0 clears A; and A := A / alpha, where it is an error. */
FLA_Error FLA_Scal(FLA_Obj alpha, FLA_Obj A);
FLA_Error FLASH_Scal(FLA_Obj alpha, FLA_Obj A);
FLA_Error FLA_Scal_external(FLA_Obj alpha, FLA_Obj A);
FLA_Error FLA_Inv_scal(FLA_Obj alpha, FLA_Obj A);
FLA_Error FLA_Inv_scal_external(FLA_Obj alpha, FLA_Obj A);

/** The same, with alpha conjugated if conj says so. */
FLA_Error FLA_Scalc(FLA_Conj conj, FLA_Obj alpha, FLA_Obj A);
FLA_Error FLA_Scalc_external(FLA_Conj conj, FLA_Obj alpha, FLA_Obj A);
FLA_Error FLA_Inv_scalc(FLA_Conj conj, FLA_Obj alpha, FLA_Obj A);
FLA_Error FLA_Inv_scalc_external(FLA_Conj conj, FLA_Obj alpha, FLA_Obj A);

/** Scal on the uplo triangle, with the diagonal. A may be rectangular, but its blocks are square.
 */
FLA_Error FLA_Scalr(FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj A);
FLA_Error FLASH_Scalr(FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj A);
FLA_Error FLA_Scalr_external(FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj A);

/**
 * The Cholesky factor, over the uplo triangle of a Hermitian A: A = L L^H, or U^H U. If A is not
 * positive definite, or a pivot is NaN, it returns the first such row, and only the rows of L
 * (or columns of U) before that one are defined.
 */
FLA_Error FLA_Chol(FLA_Uplo uplo, FLA_Obj A);
FLA_Error FLASH_Chol(FLA_Uplo uplo, FLA_Obj A);
FLA_Error FLA_Chol_blk_external(FLA_Uplo uplo, FLA_Obj A);
FLA_Error FLA_Chol_unb_external(FLA_Uplo uplo, FLA_Obj A);

/** X := inv(L L^H) B, or with U^H U, where A holds the factor. X may be B. */
FLA_Error FLA_Chol_solve(FLA_Uplo uplo, FLA_Obj A, FLA_Obj B, FLA_Obj X);
FLA_Error FLASH_Chol_solve(FLA_Uplo uplo, FLA_Obj A, FLA_Obj B, FLA_Obj X);

/**
 * The uplo triangle of A := L^H L, or U U^H, for a triangle with a real diagonal: LAPACK's lauum.
 */
FLA_Error FLA_Ttmm(FLA_Uplo uplo, FLA_Obj A);
FLA_Error FLASH_Ttmm(FLA_Uplo uplo, FLA_Obj A);
FLA_Error FLA_Ttmm_blk_external(FLA_Uplo uplo, FLA_Obj A);
FLA_Error FLA_Ttmm_unb_external(FLA_Uplo uplo, FLA_Obj A);

/** The uplo triangle of A := inv(A), A Hermitian and positive definite. It fails as Chol does. */
FLA_Error FLA_SPDinv(FLA_Uplo uplo, FLA_Obj A);
FLA_Error FLASH_SPDinv(FLA_Uplo uplo, FLA_Obj A);
FLA_Error FLA_SPDinv_blk_external(FLA_Uplo uplo, FLA_Obj A);

/**
 * Reduces a generalized Hermitian eigenproblem to standard form, as LAPACK's hegst does. B holds a
 * Cholesky factor, L or U, and only the uplo triangles of A and B are used.
 *
 *   FLA_INVERSE      A := inv(L) A inv(L^H), or inv(U^H) A inv(U), for A x = lambda B x
 *   FLA_NO_INVERSE   A := L^H A L, or U A U^H, for A B x = lambda x and B A x = lambda x
 *
 * As in Trsm, a zero on B's diagonal is not reported.
 */
FLA_Error FLA_Eig_gest(FLA_Inv inv, FLA_Uplo uplo, FLA_Obj A, FLA_Obj B);
FLA_Error FLASH_Eig_gest(FLA_Inv inv, FLA_Uplo uplo, FLA_Obj A, FLA_Obj B);
FLA_Error FLA_Eig_gest_blk_external(FLA_Inv inv, FLA_Uplo uplo, FLA_Obj A, FLA_Obj B);
FLA_Error FLA_Eig_gest_unb_external(FLA_Inv inv, FLA_Uplo uplo, FLA_Obj A, FLA_Obj B);

/**
 * A = Q R by Cholesky QR, for an A with no more columns than rows. A := Q, with orthonormal
 * columns, and R := upper triangular, with zeros below and a positive diagonal. The step is shifted
 * and repeated while A is ill-conditioned, so even in a region the call waits for its result.
 *
 * A column that depends on those before it gets a tiny diagonal element, if rounding leaves it any
 * direction. If not, its index is returned, and Q R is still A. A NaN or an infinity is an error.
 */
FLA_Error FLA_Chol_QR(FLA_Obj A, FLA_Obj R);
FLA_Error FLASH_Chol_QR(FLA_Obj A, FLA_Obj R);

/**
 * Takes the square diagonal block of a QR panel, with Householder vectors below the diagonal and R
 * on and above it. Leaves A unit lower triangular with zeros above, and Rinv := inv(R) with zeros
 * below. A singular R fails as in Trinv.
 */
FLA_Error FLA_QR_panel_split(FLA_Obj A, FLA_Obj Rinv);
FLA_Error FLASH_QR_panel_split(FLA_Obj A, FLA_Obj Rinv);

#endif
