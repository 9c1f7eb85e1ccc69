/**
 * @file
 * QR and LQ as LAPACK stores them, with its reflectors I - t u u^H.
 *
 * The objects are flat. This format and that of qr.h do not mix.
 */
#ifndef TRIFLAME_FLAME_LAPACK_FORMATS_H
#define TRIFLAME_FLAME_LAPACK_FORMATS_H

#include "qr.h"

/**
 * What geqrf and ungqr give, by the algorithms of qr.h: R has a real diagonal, with LAPACK's signs.
 * A and the vector t become its reflectors and their min(m, n) taus. Q and R may be NULL.
 *
 * *R gets the first min(m, n) rows of R, with zeros below the diagonal. *Q gets as many leading
 * columns as it has. It may start at A's first element, with A's strides, and then overwrites it.
 * On a device the call waits for its stream.
 */
FLA_Error FLA_QR_lapack(FLA_Obj A, FLA_Obj t, const FLA_Obj *Q, const FLA_Obj *R);

/**
 * These and the next are one call of OpenBLAS's LAPACK on the host, which programs use as a
 * reference: geqrf and gelqf.
 */
FLA_Error FLA_QR_blk_external(FLA_Obj A, FLA_Obj t);
FLA_Error FLA_LQ_blk_external(FLA_Obj A, FLA_Obj t);

/**
 * B := op(Q) B or B op(Q), from as many reflectors as t has: unmqr for FLA_COLUMNWISE, and unmlq
 * for FLA_ROWWISE. Complex data takes only FLA_NO_TRANSPOSE and FLA_CONJ_TRANSPOSE.
 */
FLA_Error FLA_Apply_Q_blk_external(FLA_Side side, FLA_Trans trans, FLA_Store storev, FLA_Obj A,
                                   FLA_Obj t, FLA_Obj B);

#endif
