/* The cuBLAS or cuSOLVER routine for each operation, on operands in device memory. */
#ifndef TRIFLAME_BENCH_CUDA_VENDOR_H
#define TRIFLAME_BENCH_CUDA_VENDOR_H

#include <cuComplex.h>
#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <cusolverDn.h>

#include "bench/workload.h"

enum {
    MAX_INFOS = 2 /* cuSOLVER calls in one operation */
};

typedef struct Arguments {
    _Alignas(cuDoubleComplex) Number alpha, beta;
    cublasHandle_t blas;
    cusolverDnHandle_t solver;
    FLA_Datatype type;
    cublasSideMode_t side;
    cublasFillMode_t uplo;
    cublasOperation_t trans;
    cublasDiagType_t diag;
    int m, n; /* of X */
    int rhs, bandwidth, lda, ldb;
    void *a, *b, *x;
    void *work, *host_work;
    size_t work_bytes, host_work_bytes;
    void *info; /* MAX_INFOS ints, on the device */
} Arguments;

typedef struct VendorRoutine {
    Status (*call)(const Arguments *p);
    Status (*size_workspace)(Arguments *p); /* NULL if it needs none */
    bool sets_info;
    bool is_out_of_place; /* it reads b and writes x, though the operation overwrites B */
} VendorRoutine;

extern const VendorRoutine vendor_routines[OPERATIONS];

/* With no handles and no memory. */
Arguments arguments_for(const Workload *workload);

Status cuda_status(cudaError_t error);
Status blas_status(cublasStatus_t status);
Status solver_status(cusolverStatus_t status);

#endif
