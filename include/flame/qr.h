/**
 * @file
 * QR and LQ by Householder reflectors, and least squares.
 *
 * A reflector is H = I - u u^H / tau, where u starts with a 1 and tau = u^H u / 2. A run of them,
 * with the vectors V, is I - V inv(T) V^H: the UT transform. Its triangle T has the taus on its
 * diagonal, and V^H V above.
 *
 * An m by n matrix has k = min(m, n) reflectors. A flat T has any height b, and at least k columns.
 * Each run of b columns holds one triangle, and what lies below that is scratch. A hierarchical T
 * is at least k by k, with A's square blocks, and its diagonal blocks hold the triangles.
 */
#ifndef TRIFLAME_FLAME_QR_H
#define TRIFLAME_FLAME_QR_H

#include "types.h"

typedef int FLA_Direct;
#define FLA_FORWARD  800 /**< Q = H0 H1 ... */
#define FLA_BACKWARD 801 /**< Q = ... H1 H0 */

typedef int FLA_Store;
#define FLA_COLUMNWISE 900 /**< the vectors are below the diagonal, as QR leaves them */
#define FLA_ROWWISE    901 /**< they are to its right, as LQ leaves them */

/** A = Q R. R overwrites the diagonal and what is above it, and the vectors what is below. */
FLA_Error FLA_QR_UT(FLA_Obj A, FLA_Obj T);
FLA_Error FLASH_QR_UT(FLA_Obj A, FLA_Obj T);

/** A = L Q^H, where A^H = Q L^H. The rows of A get the vectors of that QR, not conjugated. */
FLA_Error FLA_LQ_UT(FLA_Obj A, FLA_Obj T);
FLA_Error FLASH_LQ_UT(FLA_Obj A, FLA_Obj T);

/** A new T whose height suits A. If A is on a device, T has no buffer: attach one there. */
FLA_Error FLA_QR_UT_create_T(FLA_Obj A, FLA_Obj *T);
FLA_Error FLA_LQ_UT_create_T(FLA_Obj A, FLA_Obj *T);

/** A hierarchical copy of a flat matrix, and a T for it. */
FLA_Error FLASH_QR_UT_create_hier_matrices(FLA_Obj F, dim_t depth, const dim_t *b, FLA_Obj *A,
                                           FLA_Obj *T);
FLA_Error FLASH_LQ_UT_create_hier_matrices(FLA_Obj F, dim_t depth, const dim_t *b, FLA_Obj *A,
                                           FLA_Obj *T);

/**
 * From the factors of a matrix M with m >= n, the X that minimizes |M X - B|. B is kept, unless X
 * is B. If M's rank is deficient, this gives FLA_RANK_DEFICIENT and writes nothing. Even in a
 * region or a stream, it waits.
 */
FLA_Error FLA_QR_UT_solve(FLA_Obj A, FLA_Obj T, FLA_Obj B, FLA_Obj X);
FLA_Error FLASH_QR_UT_solve(FLA_Obj A, FLA_Obj T, FLA_Obj B, FLA_Obj X);

/** The same with m <= n, for the X of least norm with M X = B. */
FLA_Error FLA_LQ_UT_solve(FLA_Obj A, FLA_Obj T, FLA_Obj B, FLA_Obj X);
FLA_Error FLASH_LQ_UT_solve(FLA_Obj A, FLA_Obj T, FLA_Obj B, FLA_Obj X);

/**
 * B := op(Q) B or B op(Q). FLA_TRANSPOSE means FLA_CONJ_TRANSPOSE here, and FLA_CONJ_NO_TRANSPOSE
 * is refused. W is libflame's workspace. It may be any object, and is not touched.
 */
FLA_Error FLA_Apply_Q_UT(FLA_Side side, FLA_Trans trans, FLA_Direct direct, FLA_Store storev,
                         FLA_Obj A, FLA_Obj T, FLA_Obj W, FLA_Obj B);
FLA_Error FLASH_Apply_Q_UT(FLA_Side side, FLA_Trans trans, FLA_Direct direct, FLA_Store storev,
                           FLA_Obj A, FLA_Obj T, FLA_Obj W, FLA_Obj B);

/** A new W on the host, as high as one of T's triangles and as wide as B's longer side. */
FLA_Error FLA_Apply_Q_UT_create_workspace(FLA_Obj T, FLA_Obj B, FLA_Obj *W);
FLA_Error FLASH_Apply_Q_UT_create_workspace(FLA_Obj T, FLA_Obj B, FLA_Obj *W);

/**
 * Q := as many leading columns of QR's Q as it has, or leading rows of LQ's Q^H. Q may start at A's
 * first element, with A's strides, and then overwrites it.
 */
FLA_Error FLA_QR_UT_form_Q(FLA_Obj A, FLA_Obj T, FLA_Obj Q);
FLA_Error FLA_LQ_UT_form_Q(FLA_Obj A, FLA_Obj T, FLA_Obj Q);

/** The vector tau := as many of the taus in T as it has room for. */
FLA_Error FLA_QR_UT_recover_tau(FLA_Obj T, FLA_Obj tau);
FLA_Error FLA_LQ_UT_recover_tau(FLA_Obj T, FLA_Obj tau);

/** T := the triangles, for any height, from the vectors in A and their taus. Only FLA_FORWARD. */
FLA_Error FLA_Accum_T_UT(FLA_Direct direct, FLA_Store storev, FLA_Obj A, FLA_Obj tau, FLA_Obj T);

/**
 * Finds the H with H (chi1; x2) = (r; 0), or with (chi1, x2) H = (r, 0) on the right. Then
 * chi1 := r, and x2 := u without its 1. r is the vector's norm times the phase of -chi1.
 */
FLA_Error FLA_Househ2_UT(FLA_Side side, FLA_Obj chi1, FLA_Obj x2, FLA_Obj tau);

/** (a1; A2) := H (a1; A2), or (a1, A2) := (a1, A2) H on the right. */
FLA_Error FLA_Apply_H2_UT(FLA_Side side, FLA_Obj tau, FLA_Obj u2, FLA_Obj a1, FLA_Obj A2);

#endif
