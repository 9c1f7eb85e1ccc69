/**
 * @file
 * Triangular solves and inverses, Cholesky, and products.
 *
 * An operation has up to three forms, which compute the same thing:
 *
 * | Form | Takes | Runs |
 * |---|---|---|
 * | `FLA_Op` | Flat objects | As a graph of tasks. It returns when the result is there |
 * | `FLASH_Op` | Hierarchical objects | The same, but inside a region it only submits the tasks |
 * | `FLA_Op_external` | Flat objects | In OpenBLAS, with no tasks |
 *
 * The blocks of hierarchical operands must be conformal, and square on a triangle's diagonal. On a
 * flat object or a single block, a `FLASH_` call is one task. A name with `_unb_external` is the
 * same function as the one with `_blk_external`.
 *
 * These rules hold for every call:
 *
 * - The matrices of a call share one datatype, and the output overlaps no input.
 * - A scalar is a constant such as FLA_ONE, or is 1 by 1 in that datatype or its real one.
 * - A vector is one row or one column.
 * - op(A) is A, transposed or conjugated as `trans` says. A^H is the conjugate transpose.
 * - Only the `uplo` triangle of a triangular A is used, without the diagonal if that is unit.
 */
#ifndef TRIFLAME_FLAME_OPERATIONS_H
#define TRIFLAME_FLAME_OPERATIONS_H

#include "types.h"

/**
 * Inverts a triangular matrix in place: `A := inv(A)`.
 *
 * As in LAPACK, the computed inverse X has a small `X A - I`. If you need `A X - I` small, invert
 * the transpose: attach the same array with its strides swapped, and name the other triangle.
 *
 * A zero on the diagonal returns its zero-based row, and leaves A untouched. Inside a region, the
 * row comes from FLASH_Queue_end(), and A is undefined.
 *
 * The reciprocal of a subnormal diagonal element may overflow. That row of the inverse then has
 * infinities, and the other rows keep their accuracy. Zeros in that row stay zeros, unless the call
 * works by blocks in a region or on device memory, where they may become NaN.
 */
FLA_Error FLA_Trinv(FLA_Uplo uplo, FLA_Diag diag, FLA_Obj A);
FLA_Error FLASH_Trinv(FLA_Uplo uplo, FLA_Diag diag, FLA_Obj A);
FLA_Error FLA_Trinv_blk_external(FLA_Uplo uplo, FLA_Diag diag, FLA_Obj A);
FLA_Error FLA_Trinv_unb_external(FLA_Uplo uplo, FLA_Diag diag, FLA_Obj A);

/**
 * Solves a triangular system with many right-hand sides.
 *
 * On the left, `B := alpha inv(op(A)) B`. On the right, `B := alpha B inv(op(A))`. As in BLAS, a
 * zero on the diagonal is not reported, and alpha = 0 clears B without reading A or B.
 */
FLA_Error FLA_Trsm(FLA_Side side, FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj alpha,
                   FLA_Obj A, FLA_Obj B);
FLA_Error FLASH_Trsm(FLA_Side side, FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj alpha,
                     FLA_Obj A, FLA_Obj B);
FLA_Error FLA_Trsm_external(FLA_Side side, FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag,
                            FLA_Obj alpha, FLA_Obj A, FLA_Obj B);

/**
 * Solves a triangular system with one vector: `x := inv(op(A)) x`. A zero on the diagonal is not
 * reported.
 */
FLA_Error FLA_Trsv(FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj A, FLA_Obj x);
FLA_Error FLASH_Trsv(FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj A, FLA_Obj x);
FLA_Error FLA_Trsv_external(FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj A, FLA_Obj x);

/**
 * Multiplies by a triangular matrix: `B := alpha op(A) B` on the left, or `B := alpha B op(A)` on
 * the right.
 */
FLA_Error FLA_Trmm(FLA_Side side, FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj alpha,
                   FLA_Obj A, FLA_Obj B);
FLA_Error FLASH_Trmm(FLA_Side side, FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj alpha,
                     FLA_Obj A, FLA_Obj B);
FLA_Error FLA_Trmm_external(FLA_Side side, FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag,
                            FLA_Obj alpha, FLA_Obj A, FLA_Obj B);

/** Multiplies a vector by a triangular matrix: `x := op(A) x`. */
FLA_Error FLA_Trmv(FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj A, FLA_Obj x);
FLA_Error FLASH_Trmv(FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj A, FLA_Obj x);
FLA_Error FLA_Trmv_external(FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj A, FLA_Obj x);

/**
 * Adds a triangular product to `beta C`. The product is that of FLA_Trmm(), but B is kept.
 *
 * The call takes workspace of B's size. With beta = 0, C is not read. C may be the very view B.
 */
FLA_Error FLA_Trmmsx(FLA_Side side, FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj alpha,
                     FLA_Obj A, FLA_Obj B, FLA_Obj beta, FLA_Obj C);
FLA_Error FLA_Trmmsx_external(FLA_Side side, FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag,
                              FLA_Obj alpha, FLA_Obj A, FLA_Obj B, FLA_Obj beta, FLA_Obj C);

/**
 * Adds the solution of a triangular system to `beta C`. The system is that of FLA_Trsm(), and the
 * rules are those of FLA_Trmmsx().
 */
FLA_Error FLA_Trsmsx(FLA_Side side, FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj alpha,
                     FLA_Obj A, FLA_Obj B, FLA_Obj beta, FLA_Obj C);
FLA_Error FLA_Trsmsx_external(FLA_Side side, FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag,
                              FLA_Obj alpha, FLA_Obj A, FLA_Obj B, FLA_Obj beta, FLA_Obj C);

/**
 * Adds the solution of a triangular system to a vector: `y := alpha inv(op(A)) x + beta y`. The
 * rules are those of FLA_Trmmsx().
 */
FLA_Error FLA_Trsvsx(FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj alpha, FLA_Obj A,
                     FLA_Obj x, FLA_Obj beta, FLA_Obj y);
FLA_Error FLA_Trsvsx_external(FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj alpha,
                              FLA_Obj A, FLA_Obj x, FLA_Obj beta, FLA_Obj y);

/**
 * Multiplies two matrices: `C := alpha op(A) op(B) + beta C`.
 *
 * With beta = 0, C is not read. With alpha = 0, A and B are not read.
 */
FLA_Error FLA_Gemm(FLA_Trans transa, FLA_Trans transb, FLA_Obj alpha, FLA_Obj A, FLA_Obj B,
                   FLA_Obj beta, FLA_Obj C);
FLA_Error FLASH_Gemm(FLA_Trans transa, FLA_Trans transb, FLA_Obj alpha, FLA_Obj A, FLA_Obj B,
                     FLA_Obj beta, FLA_Obj C);
FLA_Error FLA_Gemm_external(FLA_Trans transa, FLA_Trans transb, FLA_Obj alpha, FLA_Obj A, FLA_Obj B,
                            FLA_Obj beta, FLA_Obj C);

/** Multiplies a vector by a matrix: `y := alpha op(A) x + beta y`. Zeros count as in FLA_Gemm(). */
FLA_Error FLA_Gemv(FLA_Trans trans, FLA_Obj alpha, FLA_Obj A, FLA_Obj x, FLA_Obj beta, FLA_Obj y);
FLA_Error FLASH_Gemv(FLA_Trans trans, FLA_Obj alpha, FLA_Obj A, FLA_Obj x, FLA_Obj beta, FLA_Obj y);
FLA_Error FLA_Gemv_external(FLA_Trans trans, FLA_Obj alpha, FLA_Obj A, FLA_Obj x, FLA_Obj beta,
                            FLA_Obj y);

/**
 * Solves a system with a triangular band matrix: `X := inv(op(A)) X`.
 *
 * A has k diagonals beside the main one, and AB holds it in BLAS's band storage, which is k + 1 by
 * n. Column j of AB holds the band's part of column j of A. The main diagonal is the first row for
 * a lower triangle, and the last row for an upper one. The corner outside the matrix is not used,
 * and k may exceed n.
 *
 * X is a vector, or n by any number. Blocks of AB must be at least as tall as they are wide, or
 * hold all its rows. A zero on the diagonal is not reported.
 */
FLA_Error FLA_Tbsv(FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj AB, FLA_Obj X);
FLA_Error FLASH_Tbsv(FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj AB, FLA_Obj X);

/**
 * Updates the `uplo` triangle of a Hermitian matrix: `C := alpha op(A) op(A)^H + beta C`. alpha and
 * beta are real.
 */
FLA_Error FLA_Herk(FLA_Uplo uplo, FLA_Trans trans, FLA_Obj alpha, FLA_Obj A, FLA_Obj beta,
                   FLA_Obj C);
FLA_Error FLASH_Herk(FLA_Uplo uplo, FLA_Trans trans, FLA_Obj alpha, FLA_Obj A, FLA_Obj beta,
                     FLA_Obj C);
FLA_Error FLA_Herk_external(FLA_Uplo uplo, FLA_Trans trans, FLA_Obj alpha, FLA_Obj A, FLA_Obj beta,
                            FLA_Obj C);

/**
 * Updates the `uplo` triangle of a symmetric matrix: `C := alpha op(A) op(A)^T + beta C`. On real
 * data this is FLA_Herk().
 */
FLA_Error FLA_Syrk(FLA_Uplo uplo, FLA_Trans trans, FLA_Obj alpha, FLA_Obj A, FLA_Obj beta,
                   FLA_Obj C);
FLA_Error FLASH_Syrk(FLA_Uplo uplo, FLA_Trans trans, FLA_Obj alpha, FLA_Obj A, FLA_Obj beta,
                     FLA_Obj C);
FLA_Error FLA_Syrk_external(FLA_Uplo uplo, FLA_Trans trans, FLA_Obj alpha, FLA_Obj A, FLA_Obj beta,
                            FLA_Obj C);

/**
 * Updates the `uplo` triangle of a Hermitian matrix with two products: `C := alpha op(A) op(B)^H +
 * conj(alpha) op(B) op(A)^H + beta C`. beta is real.
 */
FLA_Error FLA_Her2k(FLA_Uplo uplo, FLA_Trans trans, FLA_Obj alpha, FLA_Obj A, FLA_Obj B,
                    FLA_Obj beta, FLA_Obj C);
FLA_Error FLASH_Her2k(FLA_Uplo uplo, FLA_Trans trans, FLA_Obj alpha, FLA_Obj A, FLA_Obj B,
                      FLA_Obj beta, FLA_Obj C);
FLA_Error FLA_Her2k_external(FLA_Uplo uplo, FLA_Trans trans, FLA_Obj alpha, FLA_Obj A, FLA_Obj B,
                             FLA_Obj beta, FLA_Obj C);

/**
 * Updates the `uplo` triangle of a symmetric matrix with two products: `C := alpha (op(A) op(B)^T +
 * op(B) op(A)^T) + beta C`.
 */
FLA_Error FLA_Syr2k(FLA_Uplo uplo, FLA_Trans trans, FLA_Obj alpha, FLA_Obj A, FLA_Obj B,
                    FLA_Obj beta, FLA_Obj C);
FLA_Error FLASH_Syr2k(FLA_Uplo uplo, FLA_Trans trans, FLA_Obj alpha, FLA_Obj A, FLA_Obj B,
                      FLA_Obj beta, FLA_Obj C);
FLA_Error FLA_Syr2k_external(FLA_Uplo uplo, FLA_Trans trans, FLA_Obj alpha, FLA_Obj A, FLA_Obj B,
                             FLA_Obj beta, FLA_Obj C);

/**
 * Multiplies by a Hermitian matrix: `C := alpha A B + beta C` on the left, or with `B A` on the
 * right. Only the `uplo` triangle of A is read.
 */
FLA_Error FLA_Hemm(FLA_Side side, FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj A, FLA_Obj B, FLA_Obj beta,
                   FLA_Obj C);
FLA_Error FLASH_Hemm(FLA_Side side, FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj A, FLA_Obj B,
                     FLA_Obj beta, FLA_Obj C);
FLA_Error FLA_Hemm_external(FLA_Side side, FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj A, FLA_Obj B,
                            FLA_Obj beta, FLA_Obj C);

/** Multiplies by a symmetric matrix, as FLA_Hemm() does by a Hermitian one. */
FLA_Error FLA_Symm(FLA_Side side, FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj A, FLA_Obj B, FLA_Obj beta,
                   FLA_Obj C);
FLA_Error FLASH_Symm(FLA_Side side, FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj A, FLA_Obj B,
                     FLA_Obj beta, FLA_Obj C);
FLA_Error FLA_Symm_external(FLA_Side side, FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj A, FLA_Obj B,
                            FLA_Obj beta, FLA_Obj C);

/**
 * Copies a matrix: `B := A`, or `B := op(A)`.
 *
 * Vectors may differ in orientation. On the host, A may also be a constant, overlap B, or have
 * another datatype. Such a copy is made at once, with no tasks. A real B takes the real part.
 */
FLA_Error FLA_Copy(FLA_Obj A, FLA_Obj B);
FLA_Error FLASH_Copy(FLA_Obj A, FLA_Obj B);
FLA_Error FLA_Copy_external(FLA_Obj A, FLA_Obj B);
FLA_Error FLA_Copyt(FLA_Trans trans, FLA_Obj A, FLA_Obj B);
FLA_Error FLASH_Copyt(FLA_Trans trans, FLA_Obj A, FLA_Obj B);
FLA_Error FLA_Copyt_external(FLA_Trans trans, FLA_Obj A, FLA_Obj B);

/**
 * Copies the `uplo` triangle of A to B, with the diagonal.
 *
 * The matrices may be rectangular, but their blocks are square. Flat ones on the host may differ in
 * datatype.
 */
FLA_Error FLA_Copyr(FLA_Uplo uplo, FLA_Obj A, FLA_Obj B);
FLA_Error FLASH_Copyr(FLA_Uplo uplo, FLA_Obj A, FLA_Obj B);
FLA_Error FLA_Copyr_external(FLA_Uplo uplo, FLA_Obj A, FLA_Obj B);

/**
 * Adds a multiple of one matrix to another: `B := B + alpha A`. Vectors may differ in orientation,
 * and A may be B.
 */
FLA_Error FLA_Axpy(FLA_Obj alpha, FLA_Obj A, FLA_Obj B);
FLA_Error FLASH_Axpy(FLA_Obj alpha, FLA_Obj A, FLA_Obj B);
FLA_Error FLA_Axpy_external(FLA_Obj alpha, FLA_Obj A, FLA_Obj B);

/** Adds a multiple of op(A) to a matrix: `B := B + alpha op(A)`. */
FLA_Error FLA_Axpyt(FLA_Trans trans, FLA_Obj alpha, FLA_Obj A, FLA_Obj B);
FLA_Error FLASH_Axpyt(FLA_Trans trans, FLA_Obj alpha, FLA_Obj A, FLA_Obj B);
FLA_Error FLA_Axpyt_external(FLA_Trans trans, FLA_Obj alpha, FLA_Obj A, FLA_Obj B);

/** Scales a matrix: `A := alpha A`. With alpha = 0, it clears A. */
FLA_Error FLA_Scal(FLA_Obj alpha, FLA_Obj A);
FLA_Error FLASH_Scal(FLA_Obj alpha, FLA_Obj A);
FLA_Error FLA_Scal_external(FLA_Obj alpha, FLA_Obj A);

/** Divides a matrix by a scalar: `A := A / alpha`. An alpha of 0 is an error. */
FLA_Error FLA_Inv_scal(FLA_Obj alpha, FLA_Obj A);
FLA_Error FLA_Inv_scal_external(FLA_Obj alpha, FLA_Obj A);

/**
 * Scales or divides as FLA_Scal() and FLA_Inv_scal() do, with alpha conjugated if `conj` says so.
 */
FLA_Error FLA_Scalc(FLA_Conj conj, FLA_Obj alpha, FLA_Obj A);
FLA_Error FLA_Scalc_external(FLA_Conj conj, FLA_Obj alpha, FLA_Obj A);
FLA_Error FLA_Inv_scalc(FLA_Conj conj, FLA_Obj alpha, FLA_Obj A);
FLA_Error FLA_Inv_scalc_external(FLA_Conj conj, FLA_Obj alpha, FLA_Obj A);

/**
 * Scales the `uplo` triangle, with the diagonal. A may be rectangular, but its blocks are square.
 */
FLA_Error FLA_Scalr(FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj A);
FLA_Error FLASH_Scalr(FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj A);
FLA_Error FLA_Scalr_external(FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj A);

/**
 * Computes the Cholesky factor of a Hermitian positive definite matrix, in place.
 *
 * The `uplo` triangle of A becomes L with `A = L L^H`, or U with `A = U^H U`.
 *
 * If A is not positive definite, or a pivot is NaN, the call returns the first such row. Only the
 * rows of L, or the columns of U, before that one are then defined.
 */
FLA_Error FLA_Chol(FLA_Uplo uplo, FLA_Obj A);
FLA_Error FLASH_Chol(FLA_Uplo uplo, FLA_Obj A);
FLA_Error FLA_Chol_blk_external(FLA_Uplo uplo, FLA_Obj A);
FLA_Error FLA_Chol_unb_external(FLA_Uplo uplo, FLA_Obj A);

/**
 * Solves a positive definite system from its Cholesky factor: `X := inv(L L^H) B`, or with `U^H U`.
 * A holds the factor, and X may be B.
 */
FLA_Error FLA_Chol_solve(FLA_Uplo uplo, FLA_Obj A, FLA_Obj B, FLA_Obj X);
FLA_Error FLASH_Chol_solve(FLA_Uplo uplo, FLA_Obj A, FLA_Obj B, FLA_Obj X);

/**
 * Multiplies a triangle by its conjugate transpose, as LAPACK's lauum does.
 *
 * The `uplo` triangle of A becomes that of `L^H L`, or of `U U^H`. Its diagonal must be real.
 */
FLA_Error FLA_Ttmm(FLA_Uplo uplo, FLA_Obj A);
FLA_Error FLASH_Ttmm(FLA_Uplo uplo, FLA_Obj A);
FLA_Error FLA_Ttmm_blk_external(FLA_Uplo uplo, FLA_Obj A);
FLA_Error FLA_Ttmm_unb_external(FLA_Uplo uplo, FLA_Obj A);

/**
 * Inverts a Hermitian positive definite matrix, in its `uplo` triangle. It fails as FLA_Chol()
 * does.
 *
 * The method is Cholesky, the triangular inverse and FLA_Ttmm(), in one graph. FLA_Hermitianize()
 * fills in the other triangle.
 *
 * On the cores, the `FLA_` form may take n^2 numbers of workspace, so that the inverse can start
 * before Cholesky ends. It does so if no block size or variant is chosen, and there are fewer than
 * 20 blocks for each thread. If memory is short, it works in place.
 */
FLA_Error FLA_SPDinv(FLA_Uplo uplo, FLA_Obj A);
FLA_Error FLASH_SPDinv(FLA_Uplo uplo, FLA_Obj A);
FLA_Error FLA_SPDinv_blk_external(FLA_Uplo uplo, FLA_Obj A);

/**
 * Reduces a generalized Hermitian eigenproblem to standard form, as LAPACK's hegst does.
 *
 * B holds a Cholesky factor, L or U. Only the `uplo` triangles of A and B are used.
 *
 * | `inv` | The problem | A becomes |
 * |---|---|---|
 * | FLA_INVERSE | `A x = lambda B x` | `inv(L) A inv(L^H)`, or `inv(U^H) A inv(U)` |
 * | FLA_NO_INVERSE | `A B x = lambda x`, `B A x = lambda x` | `L^H A L`, or `U A U^H` |
 *
 * In the first case, an eigenvector y of the result gives `x = inv(L^H) y`. A zero on B's diagonal
 * is not reported. Each diagonal block takes workspace for two copies of itself.
 */
FLA_Error FLA_Eig_gest(FLA_Inv inv, FLA_Uplo uplo, FLA_Obj A, FLA_Obj B);
FLA_Error FLASH_Eig_gest(FLA_Inv inv, FLA_Uplo uplo, FLA_Obj A, FLA_Obj B);
FLA_Error FLA_Eig_gest_blk_external(FLA_Inv inv, FLA_Uplo uplo, FLA_Obj A, FLA_Obj B);
FLA_Error FLA_Eig_gest_unb_external(FLA_Inv inv, FLA_Uplo uplo, FLA_Obj A, FLA_Obj B);

/**
 * Orthonormalizes the columns of a tall matrix by Cholesky QR: `A = Q R`.
 *
 * A becomes Q. R becomes upper triangular, with zeros below and a positive diagonal. Both are in
 * host memory, and A has no more columns than rows. Even in a region, the call waits for its
 * result.
 *
 * A step is one Herk, Chol and Trsm. Nearly orthogonal columns take one step, and most matrices
 * take two. All steps but the last shift the Gram matrix, so any condition number is handled. Each
 * factor of about `1 / sqrt(n eps)` in it takes a further step, for n columns.
 *
 * A column that depends on those before it gets a tiny diagonal element, if rounding leaves it any
 * direction. If not, its index is returned, and Q R is still A. A NaN or an infinity is an error.
 */
FLA_Error FLA_Chol_QR(FLA_Obj A, FLA_Obj R);
FLA_Error FLASH_Chol_QR(FLA_Obj A, FLA_Obj R);

/**
 * Splits the square diagonal block of a QR panel into its Householder vectors and inv(R).
 *
 * A has the vectors below its diagonal, and R on and above it. It becomes unit lower triangular,
 * with zeros above. Rinv becomes inv(R), with zeros below. A singular R fails as in FLA_Trinv().
 */
FLA_Error FLA_QR_panel_split(FLA_Obj A, FLA_Obj Rinv);
FLA_Error FLASH_QR_panel_split(FLA_Obj A, FLA_Obj Rinv);

#endif
