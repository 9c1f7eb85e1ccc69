#include "bench/cuda/vendor.h"

Status cuda_status(cudaError_t error)
{
    if (error == cudaSuccess)
        return status_ok;
    return (Status){FLA_DEVICE_FAILURE, cudaGetErrorString(error)};
}

Status blas_status(cublasStatus_t status)
{
    if (status == CUBLAS_STATUS_SUCCESS)
        return status_ok;
    return (Status){FLA_DEVICE_FAILURE, cublasGetStatusString(status)};
}

/* cuSOLVER has no texts of its own. */
Status solver_status(cusolverStatus_t status)
{
    static char cause[64];

    if (status == CUSOLVER_STATUS_SUCCESS)
        return status_ok;
    snprintf(cause, sizeof cause, "cuSOLVER returned status %d", (int)status);
    return (Status){FLA_DEVICE_FAILURE, cause};
}

Arguments arguments_for(const Workload *workload)
{
    static const cublasOperation_t transes[] = {CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C};
    const Case args = workload->args;

    return (Arguments){
        .alpha = number_as(args.type, one),
        .beta = number_as(args.type, zero),
        .type = args.type,
        .side = args.side == FLA_LEFT ? CUBLAS_SIDE_LEFT : CUBLAS_SIDE_RIGHT,
        .uplo = args.uplo == FLA_LOWER_TRIANGULAR ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER,
        .trans = transes[args.trans - FLA_NO_TRANSPOSE],
        .diag = args.diag == FLA_UNIT_DIAG ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT,
        .m = (int)workload->X.m,
        .n = (int)workload->X.n,
        .rhs = (int)args.rhs,
        .bandwidth = (int)args.bandwidth,
        .lda = (int)workload->A.cs,
        .ldb = (int)workload->B.cs,
    };
}

/* The four versions of a routine differ only in what their pointers point to. */
typedef void (*Untyped)(void);

static Untyped of_type(FLA_Datatype type, Untyped s, Untyped d, Untyped c, Untyped z)
{
    if (is_complex(type))
        return is_single(type) ? c : z;
    return is_single(type) ? s : d;
}

#define TYPED_AS(type, prefix, real, complex)                                                      \
    of_type(type, (Untyped)prefix##S##real, (Untyped)prefix##D##real, (Untyped)prefix##C##complex, \
            (Untyped)prefix##Z##complex)
#define TYPED(type, prefix, name) TYPED_AS(type, prefix, name, name)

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
typedef cublasStatus_t Tbsv(cublasHandle_t handle, cublasFillMode_t uplo, cublasOperation_t trans,
                            cublasDiagType_t diag, int n, int k, const void *a, int lda, void *x,
                            int incx);
typedef cublasStatus_t RankK(cublasHandle_t handle, cublasFillMode_t uplo, cublasOperation_t trans,
                             int n, int k, const void *alpha, const void *a, int lda,
                             const void *beta, void *c, int ldc);
typedef cublasStatus_t Hemm(cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t uplo,
                            int m, int n, const void *alpha, const void *a, int lda, const void *b,
                            int ldb, const void *beta, void *c, int ldc);
typedef cusolverStatus_t WorkspaceQuery(cusolverDnHandle_t handle, cublasFillMode_t uplo, int n,
                                        void *a, int lda, int *lwork);
typedef cusolverStatus_t InPlace(cusolverDnHandle_t handle, cublasFillMode_t uplo, int n, void *a,
                                 int lda, void *work, int lwork, int *info);
typedef cusolverStatus_t Potrs(cusolverDnHandle_t handle, cublasFillMode_t uplo, int n, int nrhs,
                               const void *a, int lda, void *b, int ldb, int *info);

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

/* cuBLAS takes one column at a time. */
static Status tbsv(const Arguments *p)
{
    Tbsv *routine = (Tbsv *)TYPED(p->type, cublas, tbsv);
    const size_t column_bytes = (size_t)p->m * type_size(p->type);
    Status status = status_ok;

    for (size_t j = 0; j < (size_t)p->n && is_ok(status); j++)
        status = blas_status(routine(p->blas, p->uplo, p->trans, p->diag, p->m, p->bandwidth, p->a,
                                     p->lda, (char *)p->x + j * column_bytes, 1));
    return status;
}

static Status rank_k(RankK *routine, const Arguments *p)
{
    return blas_status(routine(p->blas, p->uplo, p->trans, p->n, p->rhs, &p->alpha, p->b, p->ldb,
                               &p->beta, p->x, p->m));
}

static Status herk(const Arguments *p)
{
    return rank_k((RankK *)TYPED_AS(p->type, cublas, syrk, herk), p);
}

static Status syrk(const Arguments *p)
{
    return rank_k((RankK *)TYPED(p->type, cublas, syrk), p);
}

static Status hemm(const Arguments *p)
{
    Hemm *routine = (Hemm *)TYPED_AS(p->type, cublas, symm, hemm);

    return blas_status(routine(p->blas, p->side, p->uplo, p->m, p->n, &p->alpha, p->a, p->lda, p->b,
                               p->ldb, &p->beta, p->x, p->m));
}

/* Makes the workspace large enough for one more routine. */
static Status grow_workspace(WorkspaceQuery *query, Arguments *p)
{
    int elements = 0;
    const Status status = solver_status(query(p->solver, p->uplo, p->n, p->x, p->m, &elements));

    p->work_bytes = max_dim(p->work_bytes, (size_t)elements * type_size(p->type));
    return status;
}

static Status in_place(InPlace *routine, const Arguments *p)
{
    const int elements = (int)(p->work_bytes / type_size(p->type));

    return solver_status(routine(p->solver, p->uplo, p->n, p->x, p->m, p->work, elements, p->info));
}

static Status size_potrf(Arguments *p)
{
    return grow_workspace((WorkspaceQuery *)TYPED(p->type, cusolverDn, potrf_bufferSize), p);
}

static Status potrf(const Arguments *p)
{
    return in_place((InPlace *)TYPED(p->type, cusolverDn, potrf), p);
}

static Status size_lauum(Arguments *p)
{
    return grow_workspace((WorkspaceQuery *)TYPED(p->type, cusolverDn, lauum_bufferSize), p);
}

static Status lauum(const Arguments *p)
{
    return in_place((InPlace *)TYPED(p->type, cusolverDn, lauum), p);
}

static Status size_potri(Arguments *p)
{
    return grow_workspace((WorkspaceQuery *)TYPED(p->type, cusolverDn, potri_bufferSize), p);
}

static Status potri(const Arguments *p)
{
    return in_place((InPlace *)TYPED(p->type, cusolverDn, potri), p);
}

static Status potrs(const Arguments *p)
{
    Potrs *routine = (Potrs *)TYPED(p->type, cusolverDn, potrs);

    return solver_status(
        routine(p->solver, p->uplo, p->m, p->n, p->a, p->lda, p->x, p->m, p->info));
}

const VendorRoutine *vendor_routine(const char *name)
{
    static const VendorRoutine routines[] = {
        {"trsm", .call = trsm},
        {"trsv", .call = trsv},
        {"trmm", trmm, .is_out_of_place = true}, /* cuBLAS's faster form */
        {"trmv", .call = trmv},
        {"gemm", .call = gemm},
        {"gemv", .call = gemv},
        {"tbsv", .call = tbsv},
        {"herk", .call = herk},
        {"syrk", .call = syrk},
        {"hemm", .call = hemm},
        {"trtri", trtri, size_trtri, .uses_solver = true},
        {"potrf", potrf, size_potrf, .uses_solver = true},
        {"potri", potri, size_potri, .uses_solver = true},
        {"lauum", lauum, size_lauum, .uses_solver = true},
        {"potrs", potrs, .uses_solver = true},
    };

    for (size_t k = 0; k < sizeof routines / sizeof routines[0]; k++) {
        if (strcmp(routines[k].name, name) == 0)
            return &routines[k];
    }
    return NULL;
}
