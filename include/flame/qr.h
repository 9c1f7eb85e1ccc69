/**
 * @file
 * QR and LQ by Householder reflectors, and least squares.
 *
 * operations.h explains the `FLA_` and `FLASH_` forms of each name.
 *
 * **How Q is stored.** A reflector is `H = I - u u^H / tau`, where u starts with a 1 and `tau = u^H
 * u / 2`. An m by n matrix has k = min(m, n) reflectors, and Q is their product. A run of them,
 * with the vectors V, is `I - V inv(T) V^H`: the UT transform. The triangle T has the taus on its
 * diagonal, and `V^H V` above.
 *
 * A flat T has any height b, and at least k columns. Each run of b columns holds one triangle, and
 * what lies below that is scratch. The height changes the factors only by rounding, and does not
 * limit the parallelism. A hierarchical T is at least k by k, with A's square blocks. Its outermost
 * diagonal blocks hold the triangles.
 *
 * **On device memory.** All the matrices of a call are on the device, except that W may be
 * anywhere. The solves wait for their stream, and so does the factorization of a tall matrix. The
 * other calls only queue their work. In a CUDA graph's capture, a tall matrix takes Householder's
 * method and does not wait. With OpenCL, the panels are factored on the host.
 */
#ifndef TRIFLAME_FLAME_QR_H
#define TRIFLAME_FLAME_QR_H

#include "types.h"

/**
 * The order of the reflectors in Q. FLA_FORWARD is `H0 H1 ...`, and FLA_BACKWARD is the reverse,
 * which gives Q^H.
 */
typedef int FLA_Direct;
#define FLA_FORWARD  800
#define FLA_BACKWARD 801

/**
 * Where the vectors lie. QR leaves them below the diagonal (FLA_COLUMNWISE), and LQ leaves them to
 * its right (FLA_ROWWISE).
 */
typedef int FLA_Store;
#define FLA_COLUMNWISE 900
#define FLA_ROWWISE    901

/**
 * Factors an m by n matrix as `A = Q R`.
 *
 * R overwrites the diagonal and what is above it. The vectors lie below, without their leading
 * ones.
 *
 * The call cannot fail on its numbers. A may have any rank. Its columns may have any scale, from
 * subnormal to a length of a quarter of the largest number. The error in each column of Q R is
 * small beside that column. A NaN spreads to the columns to its right.
 *
 * A real A ends up as LAPACK's geqrf leaves it, and tau is the reciprocal of LAPACK's. The
 * exception is a column with nothing to annihilate, such as the last of a square matrix. That
 * column is still reflected, with tau = 1/2, so its row of R changes sign. For a complex A, each
 * diagonal element of R has the opposite phase to the element that it replaces. A zero has the
 * sign of its real part.
 *
 * **Tall matrices.** Householder's method gives a matrix of few columns little to do in parallel.
 * So a flat matrix goes by blocks of rows if it has 8 to 1024 columns, and at least 16 times as
 * many rows. It also needs 32,768 rows on a device or on one thread, and down to 4096 on eight
 * threads or more. Triflame forms `A^H A`, and chooses by the columns, scaled to unit length:
 *
 * | The columns are | Method | Operations |
 * |---|---|---|
 * | Nearly orthogonal | Cholesky QR | 2 m n^2 |
 * | Well conditioned, up to about 1 / sqrt(eps) | Cholesky QR twice | 4 m n^2 |
 * | Anything else, or their squares are out of range | Householder's | 3 m n^2 |
 *
 * After Cholesky QR, the Householder vectors are reconstructed by the method of Ballard and others.
 * So A and T end up the same in each case, but for rounding. If the first of two passes falls
 * short, Householder's method goes on from there.
 */
FLA_Error FLA_QR_UT(FLA_Obj A, FLA_Obj T);
FLA_Error FLASH_QR_UT(FLA_Obj A, FLA_Obj T);

/**
 * Factors an m by n matrix as `A = L Q^H`, where `A^H = Q L^H`. The rows of A get the vectors of
 * that QR, not conjugated.
 */
FLA_Error FLA_LQ_UT(FLA_Obj A, FLA_Obj T);
FLA_Error FLASH_LQ_UT(FLA_Obj A, FLA_Obj T);

/**
 * Creates a T of the height that is fastest for A. The height depends on the number of threads.
 *
 * If A is on a device, T has no buffer. Attach device memory to it, and later free it with
 * FLA_Obj_free_without_buffer().
 */
FLA_Error FLA_QR_UT_create_T(FLA_Obj A, FLA_Obj *T);
FLA_Error FLA_LQ_UT_create_T(FLA_Obj A, FLA_Obj *T);

/** Creates a hierarchical copy A of a flat matrix F, and a T for it. */
FLA_Error FLASH_QR_UT_create_hier_matrices(FLA_Obj F, dim_t depth, const dim_t *b, FLA_Obj *A,
                                           FLA_Obj *T);
FLA_Error FLASH_LQ_UT_create_hier_matrices(FLA_Obj F, dim_t depth, const dim_t *b, FLA_Obj *A,
                                           FLA_Obj *T);

/**
 * Solves a least-squares problem: finds the X that minimizes `|M X - B|`.
 *
 * A and T hold the QR factors of M, which has m >= n. B is kept, unless X is B. Even in a region or
 * a stream, the call waits.
 *
 * M must have full rank. The call scales R's columns to unit length, and estimates its reciprocal
 * condition number. If that is below `max(m, n) eps` in both the 1-norm and the 2-norm, it returns
 * FLA_RANK_DEFICIENT and writes nothing. The limit is never above sqrt(eps), so that a float matrix
 * of many rows can still pass. The message names the rank, which comes from pivoting on a copy of
 * R.
 *
 * Factors with a NaN or an infinity give FLA_NOT_FINITE.
 */
FLA_Error FLA_QR_UT_solve(FLA_Obj A, FLA_Obj T, FLA_Obj B, FLA_Obj X);
FLA_Error FLASH_QR_UT_solve(FLA_Obj A, FLA_Obj T, FLA_Obj B, FLA_Obj X);

/**
 * Solves an underdetermined system: finds the X of least norm with `M X = B`.
 *
 * A and T hold the LQ factors of M, which has m <= n. The rest is as for FLA_QR_UT_solve().
 */
FLA_Error FLA_LQ_UT_solve(FLA_Obj A, FLA_Obj T, FLA_Obj B, FLA_Obj X);
FLA_Error FLASH_LQ_UT_solve(FLA_Obj A, FLA_Obj T, FLA_Obj B, FLA_Obj X);

/**
 * Multiplies by Q: `B := op(Q) B` on the left, or `B := B op(Q)` on the right.
 *
 * FLA_TRANSPOSE means FLA_CONJ_TRANSPOSE here, and FLA_CONJ_NO_TRANSPOSE is refused. W is
 * libflame's workspace. It may be any object, and is not touched.
 */
FLA_Error FLA_Apply_Q_UT(FLA_Side side, FLA_Trans trans, FLA_Direct direct, FLA_Store storev,
                         FLA_Obj A, FLA_Obj T, FLA_Obj W, FLA_Obj B);
FLA_Error FLASH_Apply_Q_UT(FLA_Side side, FLA_Trans trans, FLA_Direct direct, FLA_Store storev,
                           FLA_Obj A, FLA_Obj T, FLA_Obj W, FLA_Obj B);

/** Creates a W on the host, as high as one of T's triangles and as wide as B's longer side. */
FLA_Error FLA_Apply_Q_UT_create_workspace(FLA_Obj T, FLA_Obj B, FLA_Obj *W);
FLA_Error FLASH_Apply_Q_UT_create_workspace(FLA_Obj T, FLA_Obj B, FLA_Obj *W);

/**
 * Forms the leading columns of QR's Q, or the leading rows of LQ's Q^H, as many as Q has room for.
 *
 * Q may start at A's first element, with A's strides, and then overwrites A.
 */
FLA_Error FLA_QR_UT_form_Q(FLA_Obj A, FLA_Obj T, FLA_Obj Q);
FLA_Error FLA_LQ_UT_form_Q(FLA_Obj A, FLA_Obj T, FLA_Obj Q);

/** Copies the taus from T into a vector, as many as it has room for. */
FLA_Error FLA_QR_UT_recover_tau(FLA_Obj T, FLA_Obj tau);
FLA_Error FLA_LQ_UT_recover_tau(FLA_Obj T, FLA_Obj tau);

/** Builds a T of any height from the vectors in A and their taus. It takes only FLA_FORWARD. */
FLA_Error FLA_Accum_T_UT(FLA_Direct direct, FLA_Store storev, FLA_Obj A, FLA_Obj tau, FLA_Obj T);

/**
 * Finds the reflector H with `H (chi1; x2) = (r; 0)`, or with `(chi1, x2) H = (r, 0)` on the right.
 *
 * chi1 becomes r, which is the vector's norm times the phase of -chi1. x2 becomes u without its 1.
 */
FLA_Error FLA_Househ2_UT(FLA_Side side, FLA_Obj chi1, FLA_Obj x2, FLA_Obj tau);

/** Applies one reflector: `(a1; A2) := H (a1; A2)`, or `(a1, A2) := (a1, A2) H` on the right. */
FLA_Error FLA_Apply_H2_UT(FLA_Side side, FLA_Obj tau, FLA_Obj u2, FLA_Obj a1, FLA_Obj A2);

#endif
