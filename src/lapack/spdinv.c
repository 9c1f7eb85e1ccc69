/* The inverse of a positive definite matrix. */
#include "lapack/lapack.h"

/* Copies block row k of the lower triangle of A to B. Their blocks are leaves. */
static void copy_row(Call *call, FLA_Obj A, FLA_Obj B, dim_t k)
{
    copy(call, part(A, k, 0, 1, k), part(B, k, 0, 1, k));
    submit(call, &copy_triangle_kernel, (Arguments){.uplo = lower, .diag = nonunit},
           (FLA_Obj[]){block_at(A, k, k), block_at(B, k, k)});
}

/*
 * X := inv(L), by the tasks of left_inverse. In place, no row can be inverted before those below
 * it, which Cholesky finishes last. This way the leading rows keep the threads busy meanwhile.
 */
static void left_inverse_into(Call *call, FLA_Obj L, FLA_Obj X)
{
    for (dim_t k = 0; k < rows(L); k++) {
        const Partition l = partition_at(L, k);
        const Partition x = partition_at(X, k);

        copy_row(call, L, X, k);
        left_inverse(call, lower, nonunit, x.A11);           /* X11 := inv(L11)     */
        trmm(call, lower, nonunit, minus_one, x.A11, x.A10); /* X10 := -X11 L10     */
        trsm_right(call, lower, nonunit, one, l.A00, x.A10); /* X10 := X10 inv(L00) */
    }
}

/*
 * With X = inv(L), the residual of X' X is small only if X L - I is. Nothing waits between the
 * sweeps: each starts on the blocks that the one before has finished.
 */
static void invert(Call *call, const Problem *problem)
{
    const FLA_Obj A = problem->operands[0];
    const FLA_Obj X = problem->workspace;

    chol(call, A); /* A := L, where A = L L' */
    if (X.base) {
        left_inverse_into(call, A, X); /* X := inv(L) */
        ttmm(call, X);                 /* X := X' X   */
        for (dim_t k = 0; k < rows(A); k++)
            copy_row(call, X, A, k);
    } else {
        left_inverse(call, lower, nonunit, A); /* A := inv(L) */
        ttmm(call, A);                         /* A := A' A   */
    }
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
                                           .may_use_workspace = true,
                                           .has_pivots = true,
                                           .small_steps = invert_small};

FLATTENED FLA_Error FLA_SPDinv(FLA_Uplo uplo, FLA_Obj A)
{
    return call_on_triangle(__func__, FLAT, &spdinv_operation, uplo, A);
}

FLA_Error FLASH_SPDinv(FLA_Uplo uplo, FLA_Obj A)
{
    Distribution *distribution = distribution_or(A, NULL);

    return on_all_ranks(
        __func__, distribution,
        call_on_triangle(__func__, entry_of(distribution), &spdinv_operation, uplo, A));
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
