/* The cuBLAS or cuSOLVER routine for each name in BLAS and LAPACK, on operands in device memory. */
#ifndef TRIFLAME_BENCH_CUDA_VENDOR_H
#define TRIFLAME_BENCH_CUDA_VENDOR_H

#include <cuComplex.h>
#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <cusolverDn.h>

#include "bench/workload.h"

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
    void *a, *b, *x, *auxiliary;
    void *work, *host_work;
    size_t work_bytes, host_work_bytes;
    int *info; /* on the device: an int, or one for each member of a batch that is factored */
    int members;
    void *a_array, *x_array; /* on the device: the addresses of the members of a batch */
} Arguments;

typedef void (*Untyped)(void);

typedef struct VendorRoutine {
    const char *name; /* in BLAS or LAPACK */
    Status (*call)(Untyped function, const Arguments *p);
    Untyped functions[FLOATING_TYPES]; /* of these, `call` gets the one for the datatype */

    /* NULL if it needs no workspace. Otherwise it gets one of the queries in the same way. */
    Status (*size_workspace)(Untyped query, Arguments *p);
    Untyped queries[FLOATING_TYPES];

    bool uses_solver;     /* such a routine sets info */
    bool sets_info;       /* though it is cuBLAS's */
    bool is_out_of_place; /* it reads b and writes x, though the operation overwrites B */
} VendorRoutine;

static inline bool has_info(const VendorRoutine *routine)
{
    return routine->uses_solver || routine->sets_info;
}

/* NULL if there is none of that name. */
const VendorRoutine *vendor_routine(const char *name, bool is_batched);

/* Queues the writing of the identity to x, from a vector of n ones. It needs the cuBLAS handle. */
Status write_identity(const Arguments *p, const void *ones, cudaStream_t in);

/* The arguments for a workload, with no handles and no memory yet. */
Arguments arguments_for(const Workload *workload);

Status cuda_status(cudaError_t error);
Status blas_status(cublasStatus_t status);
Status solver_status(cusolverStatus_t status);

#endif
