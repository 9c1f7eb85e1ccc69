/* The inverse of a positive definite matrix. */
#include "lapack/lapack.h"

/* Rows of inv(L), given the inverse of their own triangle, and the factor that lies before them. */
static void finish_rows(FLA_Obj L00, FLA_Obj L10, FLA_Obj X11)
{
    trmm(lower, nonunit, minus_one, X11, L10); /* L10 := -X11 L10     */
    trsm_right(lower, nonunit, one, L00, L10); /* L10 := L10 inv(L00) */
}

/*
 * The tasks of left_inverse, with the leading triangle of L read from a copy in W. In place, no row
 * can be inverted before those below it, which Cholesky finishes last. This way the leading rows
 * keep the threads busy meanwhile.
 */
static void left_inverse_with_copy(FLA_Obj L, FLA_Obj W)
{
    const dim_t lead = rows(W);
    const dim_t rest = rows(L) - lead;

    for (dim_t k = 0; k < lead; k++) {
        const Partition l = partition_at(L, k);

        copy(part(L, k, 0, 1, k + 1), part(W, k, 0, 1, k + 1));
        left_inverse(lower, nonunit, l.A11);
        finish_rows(partition_at(W, k).A00, l.A10, l.A11);
    }
    left_inverse(lower, nonunit, part(L, lead, lead, rest, rest));
    finish_rows(W, part(L, lead, 0, rest, lead), part(L, lead, lead, rest, rest));
}

/*
 * With X = inv(L), the residual of X' X is small only if X L - I is. Nothing waits between the
 * sweeps: each starts on the blocks that the one before has finished.
 */
static void invert(const Problem *problem)
{
    const FLA_Obj A = problem->operands[0];

    chol(A, 0);                  /* A := L, where A = L L' */
    if (problem->workspace.base) /* A := inv(L) */
        left_inverse_with_copy(A, problem->workspace);
    else
        left_inverse(lower, nonunit, A);
    ttmm(A); /* A := inv(L)' inv(L) */
}

static FLA_Error call_spdinv(const char *function, Entry entry, FLA_Uplo uplo, FLA_Obj A)
{
    static const TriangleAlgorithm algorithm = {
        invert,
        FAMILY_MASK(CHOL_FAMILY) | FAMILY_MASK(TRINV_FAMILY) | FAMILY_MASK(TTMM_FAMILY),
        3,
        {&chol_kernel, &trinv_kernel, &ttmm_kernel},
        .takes_workspace = true};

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
