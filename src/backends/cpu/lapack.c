/* The LAPACK routines that the eigensolver takes from OpenBLAS, on column-major tiles. */
#include "backends/cpu/cpu.h"
#include "backends/cpu/fortran.h"
#include "backends/cpu/openblas.h"
#include "base/services.h"

enum {
    PANEL = 64 /* columns of workspace, which let LAPACK work by blocks */
};

static const Status no_memory = {FLA_OUT_OF_MEMORY, "no memory for LAPACK's workspace"};

Status hermitian_eigenpairs(Tile A, double values[])
{
    const dim_t reals = 2 * A.m * A.m + PANEL * A.m + 1;
    const dim_t complexes = is_complex(A.type) ? A.m * A.m + PANEL * A.m : 0;
    const dim_t integers = 5 * A.m + 3;
    const Status available = openblas_require(EIGENSOLVER_ROUTINES);
    void *solver = openblas(A.type)->heevd;
    int info = 0;

    if (!is_ok(available))
        return available;
    if (reals > INT_MAX)
        return (Status){FLA_SIZE_TOO_LARGE, "the dense eigenproblem is too large for LAPACK"};

    double *work = allocate_aligned((2 * complexes + reals + integers) * sizeof(double));

    if (!work)
        return no_memory;

    double *real_work = work + 2 * complexes;
    int *integer_work = (void *)(real_work + reals);

    openblas_enter_for((double)A.m * (double)A.m * (double)A.m);
    if (is_complex(A.type))
        ((FortranHeevd *)solver)("V", "L", INT(A.m), MATRIX(A), values, work, INT(complexes),
                                 real_work, INT(reals), integer_work, INT(integers), &info, 1, 1);
    else
        ((FortranSyevd *)solver)("V", "L", INT(A.m), MATRIX(A), values, real_work, INT(reals),
                                 integer_work, INT(integers), &info, 1, 1);
    openblas_leave();
    free(work);
    return info == 0 ? status_ok : (Status){FLA_FAILURE, "LAPACK's eigensolver did not converge"};
}

Status householder_basis(Tile A)
{
    const Status available = openblas_require(EIGENSOLVER_ROUTINES);
    int info = 0;

    if (!is_ok(available))
        return available;

    char *tau = allocate_aligned((PANEL + 1) * A.n * type_size(A.type));

    if (!tau)
        return no_memory;

    void *work = tau + A.n * type_size(A.type);

    openblas_enter_for((double)A.m * (double)A.n * (double)A.n);
    openblas(A.type)->geqrf(INT(A.m), INT(A.n), MATRIX(A), tau, work, INT(PANEL * A.n), &info);
    if (info == 0)
        openblas(A.type)->ungqr(INT(A.m), INT(A.n), INT(A.n), MATRIX(A), tau, work,
                                INT(PANEL * A.n), &info);
    openblas_leave();
    free(tau);
    return info == 0 ? status_ok : (Status){FLA_FAILURE, "LAPACK's QR factorization failed"};
}
