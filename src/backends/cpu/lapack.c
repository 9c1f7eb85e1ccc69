#include "backends/cpu/lapack.h"

#include "backends/cpu/fortran.h"
#include "backends/cpu/openblas.h"
#include "base/services.h"

/* These are compiled Fortran, so each string's length follows the other arguments. */
typedef void Syevd(const char *job, const char *uplo, const int *n, void *a, const int *lda,
                   double *values, void *work, const int *lwork, int *iwork, const int *liwork,
                   int *info, size_t job_length, size_t uplo_length);
typedef void Heevd(const char *job, const char *uplo, const int *n, void *a, const int *lda,
                   double *values, void *work, const int *lwork, double *rwork, const int *lrwork,
                   int *iwork, const int *liwork, int *info, size_t job_length, size_t uplo_length);
typedef void Geqrf(const int *m, const int *n, void *a, const int *lda, void *tau, void *work,
                   const int *lwork, int *info);
typedef void Orgqr(const int *m, const int *n, const int *k, void *a, const int *lda,
                   const void *tau, void *work, const int *lwork, int *info);
typedef void Pbtrf(const char *uplo, const int *n, const int *k, void *ab, const int *ldab,
                   int *info, size_t uplo_length);

enum {
    PANEL = 64 /* columns of workspace, which let LAPACK work by blocks */
};

static const Status missing = {FLA_BLAS_UNAVAILABLE, "this OpenBLAS was built without LAPACK"};
static const Status no_memory = {FLA_OUT_OF_MEMORY, "no memory for LAPACK's workspace"};

static void *routine(FLA_Datatype type, const char *real_name, const char *complex_name)
{
    char name[16];

    snprintf(name, sizeof name, "%c%s_", "sdcz"[type_index(type)],
             is_complex(type) ? complex_name : real_name);
    return openblas_symbol(name);
}

Status hermitian_eigenpairs(Tile A, double values[])
{
    const dim_t reals = 2 * A.m * A.m + PANEL * A.m + 1;
    const dim_t complexes = is_complex(A.type) ? A.m * A.m + PANEL * A.m : 0;
    const dim_t integers = 5 * A.m + 3;
    void *solver = routine(A.type, "syevd", "heevd");
    int info = 0;

    if (!solver)
        return missing;
    if (reals > INT_MAX)
        return (Status){FLA_SIZE_TOO_LARGE, "the dense eigenproblem is too large for LAPACK"};

    double *work = allocate_aligned((2 * complexes + reals + integers) * sizeof(double));

    if (!work)
        return no_memory;

    double *real_work = work + 2 * complexes;
    int *integer_work = (void *)(real_work + reals);

    openblas_enter_for((double)A.m * (double)A.m * (double)A.m);
    if (is_complex(A.type))
        ((Heevd *)solver)("V", "L", INT(A.m), MATRIX(A), values, work, INT(complexes), real_work,
                          INT(reals), integer_work, INT(integers), &info, 1, 1);
    else
        ((Syevd *)solver)("V", "L", INT(A.m), MATRIX(A), values, real_work, INT(reals),
                          integer_work, INT(integers), &info, 1, 1);
    openblas_leave();
    free(work);
    return info == 0 ? status_ok : (Status){FLA_FAILURE, "LAPACK's eigensolver did not converge"};
}

Status householder_basis(Tile A)
{
    Geqrf *factor = routine(A.type, "geqrf", "geqrf");
    Orgqr *expand = routine(A.type, "orgqr", "ungqr");
    int info = 0;

    if (!factor || !expand)
        return missing;

    char *tau = allocate_aligned((PANEL + 1) * A.n * type_size(A.type));

    if (!tau)
        return no_memory;

    void *work = tau + A.n * type_size(A.type);

    openblas_enter_for((double)A.m * (double)A.n * (double)A.n);
    factor(INT(A.m), INT(A.n), MATRIX(A), tau, work, INT(PANEL * A.n), &info);
    if (info == 0)
        expand(INT(A.m), INT(A.n), INT(A.n), MATRIX(A), tau, work, INT(PANEL * A.n), &info);
    openblas_leave();
    free(tau);
    return info == 0 ? status_ok : (Status){FLA_FAILURE, "LAPACK's QR factorization failed"};
}

Status band_cholesky(Tile AB)
{
    Pbtrf *factor = routine(AB.type, "pbtrf", "pbtrf");
    int info = 0;

    if (!factor)
        return missing;
    openblas_enter_for((double)AB.n * (double)AB.m * (double)AB.m);
    factor("L", INT(AB.n), INT(AB.m - 1), MATRIX(AB), &info, 1);
    openblas_leave();
    if (info < 0)
        return (Status){FLA_FAILURE, "LAPACK refused the band"};
    return info == 0 ? status_ok : (Status){info - 1, "a pivot is not positive"};
}
