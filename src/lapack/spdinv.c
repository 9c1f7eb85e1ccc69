/* The inverse of a positive definite matrix, and its last sweep on its own. */
#include "lapack/lapack.h"
#include "supermatrix/region.h"

static void ttmm(FLA_Obj A)
{
    if (is_leaf(A)) {
        submit(&ttmm_kernel, (Arguments){.uplo = lower, .diag = nonunit}, &A);
        return;
    }
    for (dim_t k = 0; k < rows(A); k++) {
        const Partition a = partition_at(A, k);

        herk(HERMITIAN, one, adjoint(a.A10), one, a.A00);             /* A00 += A10' A10 */
        trmm(other_uplo(lower), nonunit, one, adjoint(a.A11), a.A10); /* A10 := A11' A10 */
        ttmm(block_at(A, k, k));                                      /* A11 := A11' A11 */
    }
}

static void multiply_by_adjoint(const Problem *problem)
{
    ttmm(problem->operands[0]);
}

/* Nothing waits between the sweeps: each starts on the blocks that the one before has finished. */
static void invert(const Problem *problem)
{
    const FLA_Obj A = problem->operands[0];

    chol(A, 0);           /* A := L, where A = L L' */
    trinv(nonunit, A, 0); /* A := inv(L) */
    ttmm(A);              /* A := inv(L)' inv(L) */
}

FLA_Error FLA_Ttmm(FLA_Uplo uplo, FLA_Obj A)
{
    return call_on_triangle(__func__, FLAT, multiply_by_adjoint, 1, uplo, A);
}

FLA_Error FLASH_Ttmm(FLA_Uplo uplo, FLA_Obj A)
{
    return call_on_triangle(__func__, HIERARCHICAL, multiply_by_adjoint, 1, uplo, A);
}

FLA_Error FLA_Ttmm_blk_external(FLA_Uplo uplo, FLA_Obj A)
{
    return call_on_triangle(__func__, EXTERNAL, multiply_by_adjoint, 1, uplo, A);
}

FLA_Error FLA_SPDinv(FLA_Uplo uplo, FLA_Obj A)
{
    return call_on_triangle(__func__, FLAT, invert, 3, uplo, A);
}

FLA_Error FLASH_SPDinv(FLA_Uplo uplo, FLA_Obj A)
{
    return call_on_triangle(__func__, HIERARCHICAL, invert, 3, uplo, A);
}

FLA_Error FLA_SPDinv_blk_external(FLA_Uplo uplo, FLA_Obj A)
{
    return call_on_triangle(__func__, EXTERNAL, invert, 3, uplo, A);
}

FLA_Error FLA_SPDinv_external_gpu(FLA_Uplo uplo, FLA_Obj A, void *A_gpu)
{
    return call_on_triangle(__func__, EXTERNAL_GPU, invert, 3, uplo, ON_GPU(A, A_gpu));
}
