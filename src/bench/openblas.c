/* Threaded OpenBLAS as a contender: loaded as a program would, and called as Fortran would. */
#include "backends/cpu/openblas.h"

#include <dlfcn.h>

#include "bench/contender.h"

/* The length of uplo comes last: some of these are in Fortran proper, and the others ignore it. */
typedef void LapackInPlace(const char *uplo, const int *n, void *a, const int *lda, int *info,
                           size_t);
typedef void LapackPotrs(const char *uplo, const int *n, const int *nrhs, const void *a,
                         const int *lda, void *b, const int *ldb, int *info, size_t);

/* Fortran takes everything by address. */
typedef struct Arguments {
    void *routine, *second_routine;
    Letters is;
    int m, n; /* of X */
    int rhs, bandwidth, lda, ldb;
    size_t column_bytes;
    Number alpha, beta;
    const void *a, *b;
    void *x;
    int info;
} Arguments;

static const int unit_stride = 1;

static void trtri(Arguments *p)
{
    ((FortranTrtri *)p->routine)(&p->is.uplo, &p->is.diag, &p->n, p->x, &p->m, &p->info);
}

static void trxm(Arguments *p)
{
    ((FortranTrxm *)p->routine)(&p->is.side, &p->is.uplo, &p->is.trans, &p->is.diag, &p->m, &p->n,
                                &p->alpha, p->a, &p->lda, p->x, &p->m);
}

static void trxv(Arguments *p)
{
    ((FortranTrxv *)p->routine)(&p->is.uplo, &p->is.trans, &p->is.diag, &p->m, p->a, &p->lda, p->x,
                                &unit_stride);
}

static void gemm(Arguments *p)
{
    ((FortranGemm *)p->routine)(&p->is.trans, "N", &p->m, &p->n, &p->m, &p->alpha, p->a, &p->lda,
                                p->b, &p->ldb, &p->beta, p->x, &p->m);
}

static void gemv(Arguments *p)
{
    ((FortranGemv *)p->routine)(&p->is.trans, &p->m, &p->m, &p->alpha, p->a, &p->lda, p->b,
                                &unit_stride, &p->beta, p->x, &unit_stride);
}

/* BLAS takes one column at a time. */
static void tbsv(Arguments *p)
{
    for (int j = 0; j < p->n; j++)
        ((FortranTbsv *)p->routine)(&p->is.uplo, &p->is.trans, &p->is.diag, &p->m, &p->bandwidth,
                                    p->a, &p->lda, (char *)p->x + (size_t)j * p->column_bytes,
                                    &unit_stride);
}

static void in_place(Arguments *p)
{
    ((LapackInPlace *)p->routine)(&p->is.uplo, &p->n, p->x, &p->m, &p->info, 1);
}

static void twice_in_place(Arguments *p)
{
    in_place(p);
    if (p->info == 0)
        ((LapackInPlace *)p->second_routine)(&p->is.uplo, &p->n, p->x, &p->m, &p->info, 1);
}

static void potrs(Arguments *p)
{
    ((LapackPotrs *)p->routine)(&p->is.uplo, &p->m, &p->n, p->a, &p->lda, p->x, &p->m, &p->info, 1);
}

static void rank_k(Arguments *p)
{
    ((FortranHerk *)p->routine)(&p->is.uplo, &p->is.trans, &p->n, &p->rhs, &p->alpha, p->b, &p->ldb,
                                &p->beta, p->x, &p->m);
}

static void hemm(Arguments *p)
{
    ((FortranHemm *)p->routine)(&p->is.side, &p->is.uplo, &p->m, &p->n, &p->alpha, p->a, &p->lda,
                                p->b, &p->ldb, &p->beta, p->x, &p->m);
}

typedef struct Call {
    const char *routine;
    void (*call)(Arguments *p);
    const char *real_routine; /* if it has another name for real numbers */
    const char *second_routine;
} Call;

static const Call calls[OPERATIONS] = {
    [TRINV] = {.routine = "trtri", .call = trtri},
    [TRSM] = {.routine = "trsm", .call = trxm},
    [TRSV] = {.routine = "trsv", .call = trxv},
    [TRMM] = {.routine = "trmm", .call = trxm},
    [TRMV] = {.routine = "trmv", .call = trxv},
    [GEMM] = {.routine = "gemm", .call = gemm},
    [GEMV] = {.routine = "gemv", .call = gemv},
    [TBSV] = {.routine = "tbsv", .call = tbsv},
    [CHOL] = {.routine = "potrf", .call = in_place},
    [CHOL_SOLVE] = {.routine = "potrs", .call = potrs},
    [TTMM] = {.routine = "lauum", .call = in_place},
    [SPDINV] = {.routine = "potrf", .call = twice_in_place, .second_routine = "potri"},
    [HERK] = {.routine = "herk", .call = rank_k, .real_routine = "syrk"},
    [SYRK] = {.routine = "syrk", .call = rank_k},
    [HEMM] = {.routine = "hemm", .call = hemm, .real_routine = "symm"},
    [QR_PANEL_SPLIT] = {.routine = "trtri", .call = trtri},
};

static Arguments arguments;
static void *library;

/* OpenBLAS would hang if the matrices left no room for its buffers, so it maps them first. */
static Status open_library(unsigned threads)
{
    static unsigned most_threads;
    void *handle = NULL;

    if (threads <= most_threads)
        return status_ok;

    const Status status = openblas_open_shared(threads, &handle);

    if (!is_ok(status))
        return status;
    library = handle;
    most_threads = threads;

    FortranFactor *potrf = dlsym(library, "dpotrf_");

    if (potrf)
        potrf("L", &unit_stride, &(double){1}, &unit_stride, &(int){0});
    return status_ok;
}

static void *typed_routine(char type, const char *routine)
{
    char name[16];

    snprintf(name, sizeof name, "%c%s_", type, routine);
    return dlsym(library, name);
}

static Status prepare(const Workload *workload)
{
    const Letters is = letters_of(workload->is);
    const Call *call = &calls[workload->index];
    const char *routine =
        call->real_routine && !is_complex(workload->is.type) ? call->real_routine : call->routine;
    const char *second = call->second_routine ? call->second_routine : routine;
    const Status status = open_library(1);

    if (!is_ok(status))
        return status;
    arguments = (Arguments){.routine = typed_routine(is.type, routine),
                            .second_routine = typed_routine(is.type, second),
                            .is = is,
                            .m = (int)workload->X.m,
                            .n = (int)workload->X.n,
                            .rhs = (int)workload->is.rhs,
                            .bandwidth = (int)workload->is.bandwidth,
                            .lda = (int)workload->A.cs,
                            .ldb = (int)workload->B.cs,
                            .column_bytes = workload->X.m * type_size(workload->is.type),
                            .alpha = number_as(workload->is.type, one),
                            .beta = number_as(workload->is.type, zero),
                            .a = workload->A.memory,
                            .b = workload->B.memory};
    if (arguments.routine && arguments.second_routine)
        return status_ok;
    return (Status){FLA_BLAS_UNAVAILABLE, "it lacks the routine"};
}

static Status solve(const Workload *workload, void *x)
{
    arguments.x = x;
    calls[workload->index].call(&arguments);
    return status_of_info(arguments.info);
}

const Contender openblas_contender = {"openblas", "OpenBLAS", prepare, solve, NULL};

int match_openblas_threads(void)
{
    const unsigned threads = FLASH_Queue_get_num_threads();
    const bool has_room = is_ok(open_library(threads));

    if (!library)
        return 0;

    void (*set_threads)(int threads) = dlsym(library, "openblas_set_num_threads");
    int (*get_threads)(void) = dlsym(library, "openblas_get_num_threads");

    if (has_room && !getenv("OPENBLAS_NUM_THREADS"))
        set_threads((int)threads);
    return get_threads();
}
