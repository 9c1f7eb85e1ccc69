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

static const Status no_host_memory = {FLA_OUT_OF_MEMORY, "out of host memory"};

Status cuda_create_pool(int device, cudaMemPool_t *pool);

/* For callers' own memory: see Backend. */
Status cuda_borrow_stream(Stream **stream, int **pivot);
void cuda_return_stream(Stream *stream);

extern const Routines cuda_routines;

/* Routines that are built from the others. */
TriangularUpdate cuda_trsm;
Factorization cuda_trinv, cuda_chol, cuda_ttmm;

/* Our own kernels, on tiles of any layout. */
Status cuda_copy(Stream *stream, Band band, Tile from, Tile to);
Status cuda_scale(Stream *stream, Band band, Scalar alpha, Tile A);
Status cuda_fill(Stream *stream, Band band, Scalar value, Tile A);

/* Copies a triangle's inverse over it, unless its diagonal has a zero: that sets *pivot instead. */
Status cuda_accept_inverse(Stream *stream, Tile inverse, Triangle A, int *pivot);

TriangularVectorUpdate cuda_trmv;

/* A leaf of trsm_by_halves, and the largest order that it takes. */
Status cuda_substitute(Stream *stream, FLA_Side side, Scalar alpha, Triangle A, Tile B);
dim_t cuda_substitution_order(FLA_Datatype type);

/* B := inv(A) B, reading only so many diagonals beside A's main one; and the most that it takes. */
Status cuda_substitute_band(Stream *stream, Triangle A, dim_t bandwidth, Tile B);
dim_t cuda_substitution_bandwidth(FLA_Datatype type);

/* B := alpha inv(A) B in one launch, for a B of few columns in any layout. */
Status cuda_solve_by_stripes(Stream *stream, Scalar alpha, Triangle A, Tile B);

enum {
    CUDA_CHOL_ORDER = 32
};

/* A leaf of chol_by_halves, for a column-major tile of that order at most. */
Status cuda_small_chol(Stream *stream, Triangle A, dim_t first_row, int *pivot);

#ifdef __cplusplus
}
#endif

#endif
