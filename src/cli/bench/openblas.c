/* Threaded OpenBLAS as a contender, called through its Fortran interface. */
#include "kernels/cpu/openblas.h"
#include "cli/bench/contender.h"

/* Fortran takes everything by address. */
typedef struct Arguments {
    void *routine;
    Letters is;
    int m, n; /* of X */
    int lda, ldb;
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

static const struct {
    const char *routine;
    void (*call)(Arguments *p);
} calls[OPERATIONS] = {
    [TRINV] = {"trtri", trtri}, [TRSM] = {"trsm", trxm}, [TRSV] = {"trsv", trxv},
    [TRMM] = {"trmm", trxm},    [TRMV] = {"trmv", trxv}, [GEMM] = {"gemm", gemm},
    [GEMV] = {"gemv", gemv},
};

static Arguments arguments;

static Status prepare(const Workload *workload)
{
    const Letters is = letters_of(workload->is);
    char name[16];

    snprintf(name, sizeof name, "%c%s_", is.type, calls[workload->index].routine);
    arguments = (Arguments){.routine = openblas_symbol(name),
                            .is = is,
                            .m = (int)workload->X.m,
                            .n = (int)workload->X.n,
                            .lda = (int)workload->A.cs,
                            .ldb = (int)workload->B.cs,
                            .alpha = number_as(workload->is.type, one),
                            .beta = number_as(workload->is.type, zero),
                            .a = workload->A.memory,
                            .b = workload->B.memory};
    return arguments.routine ? all_well : (Status){FLA_BLAS_UNAVAILABLE, "it lacks the routine"};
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
    void (*set_threads)(int threads) = openblas_symbol("openblas_set_num_threads");
    int (*get_threads)(void) = openblas_symbol("openblas_get_num_threads");

    if (!getenv("OPENBLAS_NUM_THREADS"))
        set_threads((int)FLASH_Queue_get_num_threads());
    return get_threads();
}
