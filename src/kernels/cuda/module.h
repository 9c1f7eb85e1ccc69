/* What the files of the CUDA module share. */
#ifndef TRIFLAME_KERNELS_CUDA_MODULE_H
#define TRIFLAME_KERNELS_CUDA_MODULE_H

#include <cublas_v2.h>
#include <cuda_runtime_api.h>

#include "kernels/routines.h"

#ifdef __cplusplus
extern "C" {
#endif

struct Stream {
    cudaStream_t queue;
    cublasHandle_t blas; /* NULL on a stream that only copies */
    cudaMemPool_t pool;  /* for workspace */
};

Status from_cuda(cudaError_t error);
Status from_cublas(cublasStatus_t error);

extern const Routines cuda_routines;

/* Our own kernels, on tiles of any layout. */
Status cuda_copy(Stream *stream, Band band, Tile from, Tile to);
Status cuda_scale(Stream *stream, Band band, Scalar alpha, Tile A);
Status cuda_fill(Stream *stream, Band band, Scalar value, Tile A);
Status cuda_find_zero_pivot(Stream *stream, Tile A, int *pivot);

#ifdef __cplusplus
}
#endif

#endif
