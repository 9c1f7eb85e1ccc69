/*
 * The operations of operations.h on memory of the current CUDA device. Include FLAME.h, not this
 * file.
 *
 * Each object gives only a shape and a datatype, and needs no buffer; the pointer after it is to
 * its elements, column-major with no gaps. Scalars are on the host. The work goes in the legacy
 * default stream, and only Trinv and SPDinv wait for it, to return their status.
 */
#ifndef TRIFLAME_FLAME_GPU_H
#define TRIFLAME_FLAME_GPU_H

#include "types.h"

FLA_Error FLA_Trsm_external_gpu(FLA_Side side, FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag,
                                FLA_Obj alpha, FLA_Obj A, void *A_gpu, FLA_Obj B, void *B_gpu);
FLA_Error FLA_Trsv_external_gpu(FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj A,
                                void *A_gpu, FLA_Obj x, void *x_gpu);
FLA_Error FLA_Trmm_external_gpu(FLA_Side side, FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag,
                                FLA_Obj alpha, FLA_Obj A, void *A_gpu, FLA_Obj B, void *B_gpu);
FLA_Error FLA_Trmv_external_gpu(FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj A,
                                void *A_gpu, FLA_Obj x, void *x_gpu);
FLA_Error FLA_Gemm_external_gpu(FLA_Trans transa, FLA_Trans transb, FLA_Obj alpha, FLA_Obj A,
                                void *A_gpu, FLA_Obj B, void *B_gpu, FLA_Obj beta, FLA_Obj C,
                                void *C_gpu);
FLA_Error FLA_Gemv_external_gpu(FLA_Trans trans, FLA_Obj alpha, FLA_Obj A, void *A_gpu, FLA_Obj x,
                                void *x_gpu, FLA_Obj beta, FLA_Obj y, void *y_gpu);
FLA_Error FLA_Herk_external_gpu(FLA_Uplo uplo, FLA_Trans trans, FLA_Obj alpha, FLA_Obj A,
                                void *A_gpu, FLA_Obj beta, FLA_Obj C, void *C_gpu);
FLA_Error FLA_Syrk_external_gpu(FLA_Uplo uplo, FLA_Trans trans, FLA_Obj alpha, FLA_Obj A,
                                void *A_gpu, FLA_Obj beta, FLA_Obj C, void *C_gpu);
FLA_Error FLA_Tbsv_external_gpu(FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj A,
                                void *A_gpu, FLA_Obj x, void *x_gpu);
FLA_Error FLA_Trinv_external_gpu(FLA_Uplo uplo, FLA_Diag diag, FLA_Obj A, void *A_gpu);
FLA_Error FLA_SPDinv_external_gpu(FLA_Uplo uplo, FLA_Obj A, void *A_gpu);

#endif
