/*
 * QR and LQ as LAPACK stores them, with its reflectors I - t u u^H. Include FLAME.h, not this file.
 *
 * Each is one call of OpenBLAS's LAPACK, on flat objects on the host. Programs use them as a
 * reference for the operations of qr.h. The two formats do not mix.
 */
#ifndef TRIFLAME_FLAME_LAPACK_FORMATS_H
#define TRIFLAME_FLAME_LAPACK_FORMATS_H

#include "qr.h"

/* geqrf and gelqf. The vector t has min(m, n) elements. */
FLA_Error FLA_QR_blk_external(FLA_Obj A, FLA_Obj t);
FLA_Error FLA_LQ_blk_external(FLA_Obj A, FLA_Obj t);

/*
 * B := op(Q) B or B op(Q), from as many reflectors as t has: unmqr for FLA_COLUMNWISE, and unmlq
 * for FLA_ROWWISE. Complex data takes only FLA_NO_TRANSPOSE and FLA_CONJ_TRANSPOSE.
 */
FLA_Error FLA_Apply_Q_blk_external(FLA_Side side, FLA_Trans trans, FLA_Store storev, FLA_Obj A,
                                   FLA_Obj t, FLA_Obj B);

#endif
