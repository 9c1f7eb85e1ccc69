/*
 * What the module keeps for a device until the process ends, or the program resets that device.
 * Destroying a cuBLAS handle would invalidate any graph capture on the device, whatever its thread
 * and mode, so handles are reused instead. Any thread may call these.
 */
#ifndef TRIFLAME_BACKENDS_CUDA_HANDLES_H
#define TRIFLAME_BACKENDS_CUDA_HANDLES_H

#include "backends/cuda/module.h"

#ifdef __cplusplus
extern "C" {
#endif

/* For the current device. A handle is released only when its work is done. */
Status acquire_blas_handle(int device, cublasHandle_t *blas);
Status release_blas_handle(cublasHandle_t blas);

/* Before each call of cuBLAS: keeps the type's full precision, whatever the environment says. */
Status set_math_mode(cublasHandle_t blas, FLA_Datatype type);
cublasComputeType_t compute_type_for(FLA_Datatype type); /* for the calls that take one too */

/*
 * The stream handles of a device share one pool of workspace, so that an idle stream holds none.
 * Release a pool that was set even if acquiring it failed. The last release destroys it.
 */
Status acquire_shared_pool(int device, cudaMemPool_t *pool);
Status release_shared_pool(cudaMemPool_t pool);

/* A non-blocking stream of the current device, which is the same at every call. */
Status find_private_stream(int device, cudaStream_t *stream);

#ifdef __cplusplus
}
#endif

#endif
