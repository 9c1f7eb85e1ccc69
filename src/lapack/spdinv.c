/* The inverse of a positive definite matrix. */
#include "lapack/lapack.h"

/*
 * With X = inv(L), the residual of X' X is small only if X L - I is. Nothing waits between the
 * sweeps: each starts on the blocks that the one before has finished.
 */
static void invert(const Problem *problem)
{
    const FLA_Obj A = problem->operands[0];

    chol(A, 0);                      /* A := L, where A = L L' */
    left_inverse(lower, nonunit, A); /* A := inv(L) */
    ttmm(A);                         /* A := inv(L)' inv(L) */
}

static FLA_Error call_spdinv(const char *function, Entry entry, FLA_Uplo uplo, FLA_Obj A)
{
    static const TriangleAlgorithm algorithm = {
        invert,
        FAMILY_MASK(CHOL_FAMILY) | FAMILY_MASK(TRINV_FAMILY) | FAMILY_MASK(TTMM_FAMILY),
        3,
        {&chol_kernel, &trinv_kernel, &ttmm_kernel}};

    return call_on_triangle(function, entry, &algorithm, uplo, A);
}

FLATTENED FLA_Error FLA_SPDinv(FLA_Uplo uplo, FLA_Obj A)
{
    return call_spdinv(__func__, FLAT, uplo, A);
}

FLA_Error FLASH_SPDinv(FLA_Uplo uplo, FLA_Obj A)
{
    return call_spdinv(__func__, HIERARCHICAL, uplo, A);
}

FLA_Error FLA_SPDinv_blk_external(FLA_Uplo uplo, FLA_Obj A)
{
    return call_spdinv(__func__, EXTERNAL, uplo, A);
}

FLA_Error FLA_SPDinv_external_gpu(FLA_Uplo uplo, FLA_Obj A, void *A_gpu)
{
    return call_spdinv(__func__, EXTERNAL_GPU, uplo, ON_GPU(A, A_gpu));
}
