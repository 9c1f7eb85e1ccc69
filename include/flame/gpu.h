/**
 * @file
 * Operations on data that lives on a GPU.
 */
#ifndef TRIFLAME_FLAME_GPU_H
#define TRIFLAME_FLAME_GPU_H

#include "sparse.h"
#include "types.h"

struct CUstream_st; /* a cudaStream_t points to one */

/* NOLINTBEGIN(bugprone-reserved-identifier): OpenCL's names */
struct _cl_mem;           /* a cl_mem points to one */
struct _cl_command_queue; /* and a cl_command_queue to one of these */
/* NOLINTEND(bugprone-reserved-identifier) */

/**
 * FLA_Obj_attach_buffer for a flat object and CUDA memory. The FLA_ and FLASH_ operations then run
 * on A and its views in place, in `stream`, and only those whose result or status needs the host
 * wait for it. NULL is the legacy default stream. Attach again to change the buffer or the stream.
 * Both remain the caller's: free A with FLA_Obj_free_without_buffer.
 *
 * The matrices of a call are all on one device, and its scalars on the host. Any other mix, and
 * any call that works only on the host, gives FLA_WRONG_MEMORY. A call that need not wait can be
 * captured in a CUDA graph. In a capture, any other gives FLA_INVALID_VALUE.
 */
FLA_Error FLA_Obj_attach_cuda_buffer(void *buffer, dim_t rs, dim_t cs, struct CUstream_st *stream,
                                     FLA_Obj *A);

/**
 * The same for an OpenCL buffer, in which A starts at element number `offset`, and an in-order
 * queue of the buffer's context. What CLBlast lacks runs on the host, and waits for the queue:
 * Tbsv, Hemm, Symm, Her2k and Syr2k, also as steps of Eig_gest, and the diagonal blocks of Trinv,
 * Chol, Ttmm and SPDinv.
 */
FLA_Error FLA_Obj_attach_opencl_buffer(struct _cl_mem *buffer, size_t offset, dim_t rs, dim_t cs,
                                       struct _cl_command_queue *queue, FLA_Obj *A);

/**
 * Whether A is attached to a device's memory. FLA_Obj_buffer_at_view then points into CUDA's, and
 * is NULL for OpenCL's.
 */
FLA_Bool FLA_Obj_is_on_device(FLA_Obj A);

/** The stream that A was attached with. NULL unless A is in CUDA memory. */
struct CUstream_st *FLA_Obj_cuda_stream(FLA_Obj A);

/**
 * FLA_Sparse_create_from_csr and _csr64 for three arrays in CUDA memory. These too make a copy,
 * for which they wait behind the work in `stream`.
 */
FLA_Error FLA_Sparse_create_from_cuda_csr(FLA_Datatype datatype, dim_t m, dim_t n,
                                          const int *row_starts, const int *columns,
                                          const void *values, struct CUstream_st *stream,
                                          FLA_Sparse *A);
FLA_Error FLA_Sparse_create_from_cuda_csr64(FLA_Datatype datatype, dim_t m, dim_t n,
                                            const long *row_starts, const long *columns,
                                            const void *values, struct CUstream_st *stream,
                                            FLA_Sparse *A);

/**
 * libflame's form of the same operations, on the current CUDA device and in its legacy default
 * stream. Each object gives only a shape and a datatype, and needs no buffer; the pointer after it
 * is to its elements, column-major with no gaps.
 *
 * The pointers are not checked against the device or the shape. One to other memory, or to too
 * little, may overwrite other data, or fault and end the CUDA context.
 */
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
FLA_Error FLA_Her2k_external_gpu(FLA_Uplo uplo, FLA_Trans trans, FLA_Obj alpha, FLA_Obj A,
                                 void *A_gpu, FLA_Obj B, void *B_gpu, FLA_Obj beta, FLA_Obj C,
                                 void *C_gpu);
FLA_Error FLA_Syr2k_external_gpu(FLA_Uplo uplo, FLA_Trans trans, FLA_Obj alpha, FLA_Obj A,
                                 void *A_gpu, FLA_Obj B, void *B_gpu, FLA_Obj beta, FLA_Obj C,
                                 void *C_gpu);
FLA_Error FLA_Hemm_external_gpu(FLA_Side side, FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj A, void *A_gpu,
                                FLA_Obj B, void *B_gpu, FLA_Obj beta, FLA_Obj C, void *C_gpu);
FLA_Error FLA_Symm_external_gpu(FLA_Side side, FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj A, void *A_gpu,
                                FLA_Obj B, void *B_gpu, FLA_Obj beta, FLA_Obj C, void *C_gpu);
FLA_Error FLA_Copy_external_gpu(FLA_Obj A, void *A_gpu, FLA_Obj B, void *B_gpu);
FLA_Error FLA_Axpy_external_gpu(FLA_Obj alpha, FLA_Obj A, void *A_gpu, FLA_Obj B, void *B_gpu);
FLA_Error FLA_Scal_external_gpu(FLA_Obj alpha, FLA_Obj A, void *A_gpu);
FLA_Error FLA_Scalr_external_gpu(FLA_Uplo uplo, FLA_Obj alpha, FLA_Obj A, void *A_gpu);
FLA_Error FLA_Tbsv_external_gpu(FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj A,
                                void *A_gpu, FLA_Obj x, void *x_gpu);
FLA_Error FLA_Trinv_external_gpu(FLA_Uplo uplo, FLA_Diag diag, FLA_Obj A, void *A_gpu);
FLA_Error FLA_SPDinv_external_gpu(FLA_Uplo uplo, FLA_Obj A, void *A_gpu);

#endif
