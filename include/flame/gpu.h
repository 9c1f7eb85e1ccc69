/**
 * @file
 * Matrices that live in a GPU's memory.
 *
 * Attach device memory to an object, and the ordinary calls run on it in place, in your stream. The
 * matrices of a call are all on one device, and its scalars are on the host. So FLA_Copy() does not
 * upload or download. On a device it also needs one datatype, and operands that do not overlap.
 *
 * **What waits.**
 *
 * - The triangular solves and products, the other products, Chol_solve, LU_nopiv_solve, Ttmm,
 *   Eig_gest, Hermitianize, Symmetrize, and all forms of Copy, Axpy and Scal between objects only
 *   queue their work.
 * - Trinv, Chol, SPDinv and LU wait for their stream, to return the row of a failed pivot. Calls
 *   that read pivots wait to check them. Trinv with a unit diagonal cannot fail, and can be
 *   captured.
 * - The calls of cholesky.h and condition.h wait, and FLA_Lobpcg() waits in every iteration. qr.h
 *   and batches.h say which of their calls do.
 * - Views and queries work as on the host. Every other call that touches elements gives
 *   FLA_WRONG_MEMORY, including the `_external` forms and FLA_Obj_free().
 *
 * The `FLA_` and `FLASH_` forms both queue their work at once. In a region, the failure of a
 * `FLASH_` call comes from FLASH_Queue_end(). `TRIFLAME_DEVICES` does not apply. A block size or a
 * variant that you have chosen makes the `FLA_` forms run by blocks, which is slower.
 *
 * **Streams and threads.** A call runs in its output's stream. If an input has another stream, the
 * call starts after what is in that stream. Whatever you queue there next starts after the call.
 * You may destroy a stream whenever CUDA allows it.
 *
 * Any thread may call, and a thread that waits does not block the others. The thread's current
 * device, context and capture mode are left as they were. Like most CUDA calls, attaching starts
 * device 0 if the thread has none yet. Memory and streams must belong to a device's primary
 * context, and not to one from `cuCtxCreate`.
 *
 * **cuBLAS handles.** Each stream gets a handle when it is first attached. After that, calls make
 * no `cudaMalloc` and never wait for the whole device, though CUDA may when it first loads a
 * kernel. The first 4 streams on a device keep their handles. Later streams share 12 more, and
 * record an event in each call. A stream that takes over a handle waits for that handle's last
 * work.
 *
 * If more threads are in calls at once, each gets a handle. Captures have handles of their own, and
 * calls on host arrays use four for each device. A handle holds about 64 MiB on an H200.
 * FLA_Finalize() waits for the device and frees the workspace, but keeps the handles.
 * `cudaDeviceReset` frees them.
 *
 * **CUDA graphs.** A call that only queues its work can be captured, in any mode and with no
 * warm-up. The exceptions are Trsmsx, Trsvsx and Trmmsx. You may attach during the capture, even to
 * memory that the capture has allocated.
 *
 * - A call that must wait returns FLA_INVALID_VALUE. It has queued nothing, and the capture stays
 *   valid.
 * - The output's stream decides whether a call is captured. An input's stream outside the capture
 *   is not ordered with the call, so have that input ready when you launch the graph. A call is
 *   refused if an input is being captured and its output is not.
 * - The graph keeps the addresses, and the values of alpha and beta.
 * - Workspace becomes memory nodes of the graph. So a graph may run beside direct calls, and after
 *   FLA_Finalize(). CUDA limits what else such a graph may do, such as being the child of another.
 * - One thread may capture a graph while another calls Triflame on host arrays, or calls
 *   FLA_Finalize().
 *
 * **Workspace.** A call takes at most half the size of its operands, plus 256 MiB. FLA_Lobpcg(),
 * updates of a factor and batches state their own needs. Workspace comes in stream order from one
 * pool for each device, which keeps it for later calls.
 *
 * | Call | Workspace |
 * |---|---|
 * | Trinv | 128 MiB or a quarter of A, whichever is more, but never much more than A |
 * | Trmm, Tbsv | 128 MiB or half the size of the operands, whichever is more |
 * | Trsm, Trsv, Chol | Tens of megabytes |
 * | LU_piv_inv | That of Trinv, and 32 MiB or an eighth of A, whichever is more |
 * | Trmv | A 128th of A |
 * | QR, LQ | 32 MiB, and copies of B and of a panel that is not stored by columns |
 * | Trsmsx, Trsvsx, Trmmsx | A copy of B |
 * | Eig_gest | Two copies of a diagonal block, of order 1024 at most |
 * | Ttmm | One copy of a diagonal block, of order 1536 at most |
 *
 * A large double complex product copies inputs whose columns are not aligned to 32 bytes. That
 * takes 128 MiB or half the size of its output, whichever is more. An operand is also copied if
 * neither of its strides is 1, or if it is conjugated without a transpose. Where those copies would
 * exceed 64 MiB, the operation copies one block at a time.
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
 * Makes CUDA memory the elements of a flat object, whose operations then run in `stream`.
 *
 * `buffer` is device, managed or pinned memory, aligned to the size of an element. It decides the
 * device. Pageable memory is refused. If the CUDA module has no code for the card, the call returns
 * FLA_DEVICE_UNAVAILABLE.
 *
 * `stream` is any `cudaStream_t` of that device. NULL is the legacy default stream, however your
 * code is compiled. `cudaStreamPerThread` means the stream of the thread that calls the operation.
 *
 * Attach again to change the buffer or the stream, for the object and all its views. Both remain
 * yours, so keep them alive, and free A with FLA_Obj_free_without_buffer().
 */
FLA_Error FLA_Obj_attach_cuda_buffer(void *buffer, dim_t rs, dim_t cs, struct CUstream_st *stream,
                                     FLA_Obj *A);

/**
 * Makes an OpenCL buffer the elements of a flat object, whose operations then run in `queue`.
 *
 * A starts at element number `offset`, and its last element must have an index under 2^31. A
 * vector's stride is that of its long side. `queue` is an in-order queue of the buffer's context.
 * The buffer's flags are not checked, and both kernels and the host may read it, or write it if it
 * is an output.
 *
 * The rules are those of CUDA memory, with these differences:
 *
 * - What CLBlast lacks runs on the host, on copies, and waits for the queue. That is Tbsv, Hemm,
 *   Symm, Her2k and Syr2k, also as steps of Eig_gest. It is also the diagonal blocks of Trinv,
 *   Chol, Ttmm and SPDinv, and the panels of LU and QR.
 * - The operands of a call share a context and a device. Their queues may differ.
 * - FLA_Lobpcg() refuses such an object.
 * - Overlap is found within one buffer, but not between a buffer and its sub-buffers.
 * - A product takes workspace of up to three matrices of order 2048, and Trmm a copy of 768 rows of
 *   B. Triflame retains up to 16 queues of a device, with their workspace, until FLA_Finalize(). It
 *   retains a context until the process ends.
 * - Finish the queue, or call FLA_Finalize(), before the program exits. PoCL can abort if it is
 *   still compiling then.
 */
FLA_Error FLA_Obj_attach_opencl_buffer(struct _cl_mem *buffer, size_t offset, dim_t rs, dim_t cs,
                                       struct _cl_command_queue *queue, FLA_Obj *A);

/** Returns whether A is attached to CUDA memory or to an OpenCL buffer. */
FLA_Bool FLA_Obj_is_on_device(FLA_Obj A);

/** Returns the stream that A was attached with, or NULL unless A is in CUDA memory. */
struct CUstream_st *FLA_Obj_cuda_stream(FLA_Obj A);

/**
 * Creates a sparse matrix from compressed rows in CUDA memory, as FLA_Sparse_create_from_csr()
 * does. The call waits for the work in `stream`, and then copies the arrays to the host.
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
 * Runs the named operation on device pointers, in libflame's form.
 *
 * Each call runs on the current CUDA device, in its legacy default stream. An object gives only a
 * shape and a datatype, and needs no buffer. The pointer after it is to its elements, column-major
 * with no gaps.
 *
 * The pointers are not checked. A pointer to other memory, or to too little, may overwrite other
 * data, or fault and end the CUDA context. If the CUDA module has no code for the card, a call
 * returns FLA_DEVICE_UNAVAILABLE before it writes anything.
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
