/**
 * @file
 * QR and LQ as LAPACK stores them.
 *
 * LAPACK's reflectors are `I - t u u^H`. This format and that of qr.h do not mix. The objects are
 * flat.
 */
#ifndef TRIFLAME_FLAME_LAPACK_FORMATS_H
#define TRIFLAME_FLAME_LAPACK_FORMATS_H

#include "qr.h"

/**
 * Computes a QR factorization as LAPACK's geqrf and ungqr do, by the algorithms of qr.h.
 *
 * A and the vector t become the reflectors and their min(m, n) taus. R has a real diagonal, with
 * LAPACK's signs.
 *
 * Q and R may be NULL. `*R` gets the first min(m, n) rows of R, with zeros below the diagonal. `*Q`
 * gets as many leading columns as it has. It may start at A's first element, with A's strides, and
 * then overwrites A.
 *
 * The panels of a complex matrix are always factored on the host. On device memory, the call waits
 * for its stream.
 */
FLA_Error FLA_QR_lapack(FLA_Obj A, FLA_Obj t, const FLA_Obj *Q, const FLA_Obj *R);

/**
 * Computes QR or LQ with one call of OpenBLAS's geqrf or gelqf, on the host. Programs use these as
 * a reference.
 */
FLA_Error FLA_QR_blk_external(FLA_Obj A, FLA_Obj t);
FLA_Error FLA_LQ_blk_external(FLA_Obj A, FLA_Obj t);

/**
 * Multiplies by Q with one call of OpenBLAS, on the host: `B := op(Q) B`, or `B := B op(Q)`.
 *
 * It applies as many reflectors as t has, with unmqr for FLA_COLUMNWISE and unmlq for FLA_ROWWISE.
 * Complex data takes only FLA_NO_TRANSPOSE and FLA_CONJ_TRANSPOSE.
 */
FLA_Error FLA_Apply_Q_blk_external(FLA_Side side, FLA_Trans trans, FLA_Store storev, FLA_Obj A,
                                   FLA_Obj t, FLA_Obj B);

#endif
