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
    const Case args = case_of_routines(workload);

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
        .members = (int)args.batch,
    };
}

/*
 * The four versions of a routine differ only in what their pointers point to. So each is called
 * with the prototype of the version for doubles.
 */
#define AS(prototype, function) ((__typeof__(&(prototype)))(function))
#define VERSIONS_AS(prefix, real, complex)                                                         \
    {                                                                                              \
        (Untyped) prefix##S##real, (Untyped)prefix##D##real, (Untyped)prefix##C##complex,          \
            (Untyped)prefix##Z##complex                                                            \
    }
#define VERSIONS(prefix, name) VERSIONS_AS(prefix, name, name)
#define ALPHA(p)               (&(p)->alpha.wide.real)
#define BETA(p)                (&(p)->beta.wide.real)

Status write_identity(const Arguments *p, const void *ones, cudaStream_t in)
{
    static const Untyped functions[] = VERSIONS(cublas, copy);
    const Untyped copy = functions[type_index(p->type)];
    const size_t bytes = (size_t)p->m * (size_t)p->n * type_size(p->type);
    const Status status = cuda_status(cudaMemsetAsync(p->x, 0, bytes, in));

    if (!is_ok(status))
        return status;
    return blas_status(AS(cublasDcopy, copy)(p->blas, p->n, ones, 1, p->x, p->m + 1));
}

static Status trsm(Untyped function, const Arguments *p)
{
    return blas_status(AS(cublasDtrsm, function)(p->blas, p->side, p->uplo, p->trans, p->diag, p->m,
                                                 p->n, ALPHA(p), p->a, p->lda, p->x, p->m));
}

static Status trmm(Untyped function, const Arguments *p)
{
    return blas_status(AS(cublasDtrmm, function)(p->blas, p->side, p->uplo, p->trans, p->diag, p->m,
                                                 p->n, ALPHA(p), p->a, p->lda, p->b, p->ldb, p->x,
                                                 p->m));
}

static Status trxv(Untyped function, const Arguments *p)
{
    return blas_status(AS(cublasDtrsv, function)(p->blas, p->uplo, p->trans, p->diag, p->m, p->a,
                                                 p->lda, p->x, 1));
}

static Status gemm(Untyped function, const Arguments *p)
{
    return blas_status(AS(cublasDgemm, function)(p->blas, p->trans, CUBLAS_OP_N, p->m, p->n, p->m,
                                                 ALPHA(p), p->a, p->lda, p->b, p->ldb, BETA(p),
                                                 p->x, p->m));
}

static Status gemv(Untyped function, const Arguments *p)
{
    return blas_status(AS(cublasDgemv, function)(p->blas, p->trans, p->m, p->m, ALPHA(p), p->a,
                                                 p->lda, p->b, 1, BETA(p), p->x, 1));
}

/* cuBLAS takes one column at a time. */
static Status tbsv(Untyped function, const Arguments *p)
{
    const size_t column_bytes = (size_t)p->m * type_size(p->type);
    Status status = status_ok;

    for (size_t j = 0; j < (size_t)p->n && is_ok(status); j++)
        status = blas_status(
            AS(cublasDtbsv, function)(p->blas, p->uplo, p->trans, p->diag, p->m, p->bandwidth, p->a,
                                      p->lda, (void *)((char *)p->x + j * column_bytes), 1));
    return status;
}

static Status rank_k(Untyped function, const Arguments *p)
{
    return blas_status(AS(cublasDsyrk, function)(p->blas, p->uplo, p->trans, p->n, p->rhs, ALPHA(p),
                                                 p->b, p->ldb, BETA(p), p->x, p->m));
}

static Status hemm(Untyped function, const Arguments *p)
{
    return blas_status(AS(cublasDsymm, function)(p->blas, p->side, p->uplo, p->m, p->n, ALPHA(p),
                                                 p->a, p->lda, p->b, p->ldb, BETA(p), p->x, p->m));
}

/* trtri has one version, which takes the datatype as an argument. */
static const cudaDataType data_types[FLOATING_TYPES] = {CUDA_R_32F, CUDA_R_64F, CUDA_C_32F,
                                                        CUDA_C_64F};

static Status size_trtri(Untyped query, Arguments *p)
{
    (void)query;
    return solver_status(cusolverDnXtrtri_bufferSize(p->solver, p->uplo, p->diag, p->n,
                                                     data_types[type_index(p->type)], p->x, p->m,
                                                     &p->work_bytes, &p->host_work_bytes));
}

static Status trtri(Untyped function, const Arguments *p)
{
    (void)function;
    return solver_status(
        cusolverDnXtrtri(p->solver, p->uplo, p->diag, p->n, data_types[type_index(p->type)], p->x,
                         p->m, p->work, p->work_bytes, p->host_work, p->host_work_bytes, p->info));
}

/* Makes the workspace large enough for one more routine. */
static Status size_in_place(Untyped query, Arguments *p)
{
    int elements = 0;
    const Status status = solver_status(
        AS(cusolverDnDpotrf_bufferSize, query)(p->solver, p->uplo, p->n, p->x, p->m, &elements));

    p->work_bytes = max_dim(p->work_bytes, (size_t)elements * type_size(p->type));
    return status;
}

static Status in_place(Untyped function, const Arguments *p)
{
    const int elements = (int)(p->work_bytes / type_size(p->type));

    return solver_status(AS(cusolverDnDpotrf, function)(p->solver, p->uplo, p->n, p->x, p->m,
                                                        p->work, elements, p->info));
}

static Status potrf(Untyped function, const Arguments *p)
{
    Arguments on_a = *p;

    on_a.x = p->a;
    return in_place(function, &on_a);
}

static Status potrs(Untyped function, const Arguments *p)
{
    return solver_status(AS(cusolverDnDpotrs, function)(p->solver, p->uplo, p->m, p->n, p->a,
                                                        p->lda, p->x, p->m, p->info));
}

/* The queries of getrf and geqrf have one prototype. */
static Status size_rectangular(Untyped query, Arguments *p)
{
    int elements = 0;
    const Status status = solver_status(
        AS(cusolverDnDgetrf_bufferSize, query)(p->solver, p->m, p->n, p->x, p->m, &elements));

    p->work_bytes = max_dim(p->work_bytes, (size_t)elements * type_size(p->type));
    return status;
}

static Status getrf(Untyped function, const Arguments *p)
{
    return solver_status(AS(cusolverDnDgetrf, function)(p->solver, p->m, p->n, p->a, p->lda,
                                                        p->work, p->auxiliary, p->info));
}

static Status getrs(Untyped function, const Arguments *p)
{
    return solver_status(AS(cusolverDnDgetrs, function)(p->solver, CUBLAS_OP_N, p->m, p->n, p->a,
                                                        p->lda, p->auxiliary, p->x, p->m, p->info));
}

static Status geqrf(Untyped function, const Arguments *p)
{
    const int elements = (int)(p->work_bytes / type_size(p->type));

    return solver_status(AS(cusolverDnDgeqrf, function)(p->solver, p->m, p->n, p->x, p->m,
                                                        p->auxiliary, p->work, elements, p->info));
}

static Status solve_batched(const Arguments *p, cublasOperation_t trans)
{
    static const Untyped functions[] = VERSIONS(cublas, trsmBatched);

    return blas_status(AS(cublasDtrsmBatched, functions[type_index(p->type)])(
        p->blas, p->side, p->uplo, trans, p->diag, p->m, p->n, ALPHA(p), p->a_array, p->lda,
        p->x_array, p->m, p->members));
}

static Status trsm_batched(Untyped function, const Arguments *p)
{
    (void)function;
    return solve_batched(p, p->trans);
}

/* cuBLAS has no batched trmm. The workload stores A's zeros, so that gemm can stand in. */
static Status trmm_batched(Untyped function, const Arguments *p)
{
    const long long a_stride = (long long)p->lda * p->lda;
    const long long stride = (long long)p->m * p->n;

    if (p->side == CUBLAS_SIDE_LEFT)
        return blas_status(AS(cublasDgemmStridedBatched, function)(
            p->blas, p->trans, CUBLAS_OP_N, p->m, p->n, p->m, ALPHA(p), p->a, p->lda, a_stride,
            p->b, p->ldb, stride, BETA(p), p->x, p->m, stride, p->members));
    return blas_status(AS(cublasDgemmStridedBatched, function)(
        p->blas, CUBLAS_OP_N, p->trans, p->m, p->n, p->n, ALPHA(p), p->b, p->ldb, stride, p->a,
        p->lda, a_stride, BETA(p), p->x, p->m, stride, p->members));
}

static Status potrf_batched(Untyped function, const Arguments *p)
{
    return solver_status(AS(cusolverDnDpotrfBatched, function)(p->solver, p->uplo, p->n, p->a_array,
                                                               p->lda, p->info, p->members));
}

static Status getrf_batched(Untyped function, const Arguments *p)
{
    return blas_status(AS(cublasDgetrfBatched, function)(p->blas, p->n, p->a_array, p->lda,
                                                         p->auxiliary, p->info, p->members));
}

/* Solves with L and then L^H, or with U^H and then U. */
static Status solve_twice_batched(const Arguments *p)
{
    const cublasOperation_t adjoint = is_complex(p->type) ? CUBLAS_OP_C : CUBLAS_OP_T;
    const bool is_lower = p->uplo == CUBLAS_FILL_MODE_LOWER;
    const Status status = solve_batched(p, is_lower ? CUBLAS_OP_N : adjoint);

    return is_ok(status) ? solve_batched(p, is_lower ? adjoint : CUBLAS_OP_N) : status;
}

/* cuSOLVER's takes only one column. */
static Status potrs_batched(Untyped function, const Arguments *p)
{
    if (p->n > 1)
        return solve_twice_batched(p);
    return solver_status(AS(cusolverDnDpotrsBatched, function)(
        p->solver, p->uplo, p->m, 1, p->a_array, p->lda, p->x_array, p->m, p->info, p->members));
}

const VendorRoutine *vendor_routine(const char *name, bool is_batched)
{
    static const VendorRoutine batched[] = {
        {"trsm", .call = trsm_batched},
        {"trmm", trmm_batched, VERSIONS(cublas, gemmStridedBatched), .is_out_of_place = true},
        {"potrf", potrf_batched, VERSIONS(cusolverDn, potrfBatched), .uses_solver = true},
        {"potrs", potrs_batched, VERSIONS(cusolverDn, potrsBatched), .uses_solver = true},
        {"getrf", getrf_batched, VERSIONS(cublas, getrfBatched), .sets_info = true},
        {0},
    };
    static const VendorRoutine routines[] = {
        {"trsm", trsm, .functions = VERSIONS(cublas, trsm)},
        {"trsv", trxv, .functions = VERSIONS(cublas, trsv)},
        {"trmm", trmm, VERSIONS(cublas, trmm), .is_out_of_place = true}, /* cuBLAS's faster form */
        {"trmv", trxv, .functions = VERSIONS(cublas, trmv)},
        {"gemm", gemm, .functions = VERSIONS(cublas, gemm)},
        {"gemv", gemv, .functions = VERSIONS(cublas, gemv)},
        {"tbsv", tbsv, .functions = VERSIONS(cublas, tbsv)},
        {"herk", rank_k, .functions = VERSIONS_AS(cublas, syrk, herk)},
        {"syrk", rank_k, .functions = VERSIONS(cublas, syrk)},
        {"hemm", hemm, .functions = VERSIONS_AS(cublas, symm, hemm)},
        {"trtri", trtri, .size_workspace = size_trtri, .uses_solver = true},
        {"potrf", potrf, VERSIONS(cusolverDn, potrf), size_in_place,
         VERSIONS(cusolverDn, potrf_bufferSize), .uses_solver = true},
        {"potri", in_place, VERSIONS(cusolverDn, potri), size_in_place,
         VERSIONS(cusolverDn, potri_bufferSize), .uses_solver = true},
        {"lauum", in_place, VERSIONS(cusolverDn, lauum), size_in_place,
         VERSIONS(cusolverDn, lauum_bufferSize), .uses_solver = true},
        {"potrs", potrs, VERSIONS(cusolverDn, potrs), .uses_solver = true},
        {"getrf", getrf, VERSIONS(cusolverDn, getrf), size_rectangular,
         VERSIONS(cusolverDn, getrf_bufferSize), .uses_solver = true},
        {"getrs", getrs, VERSIONS(cusolverDn, getrs), .uses_solver = true},
        {"geqrf", geqrf, VERSIONS(cusolverDn, geqrf), size_rectangular,
         VERSIONS(cusolverDn, geqrf_bufferSize), .uses_solver = true},
        {0},
    };

    for (const VendorRoutine *row = is_batched ? batched : routines; row->name; row++) {
        if (strcmp(row->name, name) == 0)
            return row;
    }
    return NULL;
}
