#include "cli/bench/cuda/vendor.h"

Status cuda_status(cudaError_t error)
{
    if (error == cudaSuccess)
        return all_well;
    return (Status){FLA_DEVICE_FAILURE, cudaGetErrorString(error)};
}

Status blas_status(cublasStatus_t status)
{
    if (status == CUBLAS_STATUS_SUCCESS)
        return all_well;
    return (Status){FLA_DEVICE_FAILURE, cublasGetStatusString(status)};
}

/* cuSOLVER has no texts of its own. */
Status solver_status(cusolverStatus_t status)
{
    static char cause[64];

    if (status == CUSOLVER_STATUS_SUCCESS)
        return all_well;
    snprintf(cause, sizeof cause, "cuSOLVER returned status %d", (int)status);
    return (Status){FLA_DEVICE_FAILURE, cause};
}

/* The four versions of a routine differ only in what their pointers point to. */
typedef void (*Untyped)(void);

static Untyped of_type(FLA_Datatype type, Untyped s, Untyped d, Untyped c, Untyped z)
{
    const Untyped versions[FLOATING_TYPES] = {s, d, c, z};

    return versions[type_index(type)];
}

#define TYPED(type, prefix, name)                                                                  \
    of_type(type, (Untyped)prefix##S##name, (Untyped)prefix##D##name, (Untyped)prefix##C##name,    \
            (Untyped)prefix##Z##name)

typedef cublasStatus_t Trsm(cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t uplo,
                            cublasOperation_t trans, cublasDiagType_t diag, int m, int n,
                            const void *alpha, const void *a, int lda, void *b, int ldb);
typedef cublasStatus_t Trmm(cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t uplo,
                            cublasOperation_t trans, cublasDiagType_t diag, int m, int n,
                            const void *alpha, const void *a, int lda, const void *b, int ldb,
                            void *c, int ldc);
typedef cublasStatus_t Trxv(cublasHandle_t handle, cublasFillMode_t uplo, cublasOperation_t trans,
                            cublasDiagType_t diag, int n, const void *a, int lda, void *x,
                            int incx);
typedef cublasStatus_t Gemm(cublasHandle_t handle, cublasOperation_t transa,
                            cublasOperation_t transb, int m, int n, int k, const void *alpha,
                            const void *a, int lda, const void *b, int ldb, const void *beta,
                            void *c, int ldc);
typedef cublasStatus_t Gemv(cublasHandle_t handle, cublasOperation_t trans, int m, int n,
                            const void *alpha, const void *a, int lda, const void *x, int incx,
                            const void *beta, void *y, int incy);

static cudaDataType data_type(FLA_Datatype type)
{
    static const cudaDataType types[FLOATING_TYPES] = {CUDA_R_32F, CUDA_R_64F, CUDA_C_32F,
                                                       CUDA_C_64F};

    return types[type_index(type)];
}

static Status size_trtri(Arguments *p)
{
    return solver_status(cusolverDnXtrtri_bufferSize(p->solver, p->uplo, p->diag, p->n,
                                                     data_type(p->type), p->x, p->m, &p->work_bytes,
                                                     &p->host_work_bytes));
}

static Status trtri(const Arguments *p)
{
    return solver_status(cusolverDnXtrtri(p->solver, p->uplo, p->diag, p->n, data_type(p->type),
                                          p->x, p->m, p->work, p->work_bytes, p->host_work,
                                          p->host_work_bytes, p->info));
}

static Status trsm(const Arguments *p)
{
    Trsm *routine = (Trsm *)TYPED(p->type, cublas, trsm);

    return blas_status(routine(p->blas, p->side, p->uplo, p->trans, p->diag, p->m, p->n, &p->alpha,
                               p->a, p->lda, p->x, p->m));
}

static Status trmm(const Arguments *p)
{
    Trmm *routine = (Trmm *)TYPED(p->type, cublas, trmm);

    return blas_status(routine(p->blas, p->side, p->uplo, p->trans, p->diag, p->m, p->n, &p->alpha,
                               p->a, p->lda, p->b, p->ldb, p->x, p->m));
}

static Status trxv(Trxv *routine, const Arguments *p)
{
    return blas_status(routine(p->blas, p->uplo, p->trans, p->diag, p->m, p->a, p->lda, p->x, 1));
}

static Status trsv(const Arguments *p)
{
    return trxv((Trxv *)TYPED(p->type, cublas, trsv), p);
}

static Status trmv(const Arguments *p)
{
    return trxv((Trxv *)TYPED(p->type, cublas, trmv), p);
}

static Status gemm(const Arguments *p)
{
    Gemm *routine = (Gemm *)TYPED(p->type, cublas, gemm);

    return blas_status(routine(p->blas, p->trans, CUBLAS_OP_N, p->m, p->n, p->m, &p->alpha, p->a,
                               p->lda, p->b, p->ldb, &p->beta, p->x, p->m));
}

static Status gemv(const Arguments *p)
{
    Gemv *routine = (Gemv *)TYPED(p->type, cublas, gemv);

    return blas_status(routine(p->blas, p->trans, p->m, p->m, &p->alpha, p->a, p->lda, p->b, 1,
                               &p->beta, p->x, 1));
}

const VendorRoutine vendor_routines[OPERATIONS] = {
    [TRINV] = {.call = trtri, .size_workspace = size_trtri, .sets_info = true},
    [TRSM] = {.call = trsm},
    [TRSV] = {.call = trsv},
    [TRMM] = {.call = trmm, .is_out_of_place = true}, /* cuBLAS's faster form */
    [TRMV] = {.call = trmv},
    [GEMM] = {.call = gemm},
    [GEMV] = {.call = gemv},
};
