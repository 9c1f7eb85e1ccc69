/* The inverse of a positive definite matrix. */
#include "lapack/lapack.h"

/* Rows of inv(L), given the inverse of their own triangle, and the factor that lies before them. */
static void finish_rows(Call *call, FLA_Obj L00, FLA_Obj L10, FLA_Obj X11)
{
    trmm(call, lower, nonunit, minus_one, X11, L10); /* L10 := -X11 L10     */
    trsm_right(call, lower, nonunit, one, L00, L10); /* L10 := L10 inv(L00) */
}

/*
 * The tasks of left_inverse, with the leading triangle of L read from a copy in W. In place, no row
 * can be inverted before those below it, which Cholesky finishes last. This way the leading rows
 * keep the threads busy meanwhile.
 */
static void left_inverse_with_copy(Call *call, FLA_Obj L, FLA_Obj W)
{
    const dim_t lead = rows(W);
    const dim_t rest = rows(L) - lead;

    for (dim_t k = 0; k < lead; k++) {
        const Partition l = partition_at(L, k);

        copy(call, part(L, k, 0, 1, k + 1), part(W, k, 0, 1, k + 1));
        left_inverse(call, lower, nonunit, l.A11);
        finish_rows(call, partition_at(W, k).A00, l.A10, l.A11);
    }
    left_inverse(call, lower, nonunit, part(L, lead, lead, rest, rest));
    finish_rows(call, W, part(L, lead, 0, rest, lead), part(L, lead, lead, rest, rest));
}

/*
 * With X = inv(L), the residual of X' X is small only if X L - I is. Nothing waits between the
 * sweeps: each starts on the blocks that the one before has finished.
 */
static void invert(Call *call, const Problem *problem)
{
    const FLA_Obj A = problem->operands[0];

    chol(call, A);               /* A := L, where A = L L' */
    if (problem->workspace.base) /* A := inv(L) */
        left_inverse_with_copy(call, A, problem->workspace);
    else
        left_inverse(call, lower, nonunit, A);
    ttmm(call, A); /* A := inv(L)' inv(L) */
}

static Status invert_small(const Arguments *arguments, const Tile A[])
{
    Status status = run_small(&chol_kernel, arguments, A);

    if (is_ok(status))
        status = run_small(&trinv_kernel, arguments, A);
    return is_ok(status) ? run_small(&ttmm_kernel, arguments, A) : status;
}

static double multiplications(const Tile shapes[])
{
    return 3 * sweep_multiplications(shapes);
}

static const Operation spdinv_operation = {OPERANDS(READ_WRITE),
                                           multiplications,
                                           invert,
                                           .steps = {&chol_family, &trinv_family, &ttmm_family},
                                           .takes_workspace = true,
                                           .has_pivots = true,
                                           .small_steps = invert_small};

FLATTENED FLA_Error FLA_SPDinv(FLA_Uplo uplo, FLA_Obj A)
{
    return call_on_triangle(__func__, FLAT, &spdinv_operation, uplo, A);
}

FLA_Error FLASH_SPDinv(FLA_Uplo uplo, FLA_Obj A)
{
    return call_on_triangle(__func__, HIERARCHICAL, &spdinv_operation, uplo, A);
}

FLA_Error FLA_SPDinv_blk_external(FLA_Uplo uplo, FLA_Obj A)
{
    return call_on_triangle(__func__, EXTERNAL, &spdinv_operation, uplo, A);
}

FLA_Error FLA_SPDinv_external_gpu(FLA_Uplo uplo, FLA_Obj A, void *A_gpu)
{
    return call_on_triangle(__func__, EXTERNAL_GPU, &spdinv_operation, uplo, ON_GPU(A, A_gpu));
}

FLA_Error FLA_SPDinv_batch(FLA_Uplo uplo, FLA_Batch A, FLA_Error *statuses)
{
    return call_on_triangles(__func__, BATCH_SPDINV, &spdinv_operation, uplo, A, statuses);
}
