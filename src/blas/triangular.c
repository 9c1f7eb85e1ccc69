#include "blas/triangular.h"

void sweep(Call *call, const Kernel *kernel, Sweep *on_blocks, FLA_Uplo uplo, FLA_Diag diag,
           Scalar alpha, FLA_Obj A, FLA_Obj B)
{
    const Arguments arguments = {.alpha = alpha, .uplo = tile_uplo(uplo, A), .diag = diag};

    if (is_empty(B) || is_zero(alpha)) {
        scale(call, zero, B);
    } else if (is_leaf(B) || (is_one_kernel(call, B) && rows(A) == 1)) {
        submit(call, kernel, arguments, (FLA_Obj[]){A, B});
    } else if (columns(B) > 1 && !is_one_kernel(call, B)) {
        const dim_t wide = PANELS_IN_WIDE_TASK;
        const dim_t merged = rows(A) == 1 ? wide * min_dim(call->wide_tasks, columns(B) / wide) : 0;

        for (dim_t j = 0; j < merged; j += wide)
            submit_with(call, kernel, &arguments, sizeof arguments,
                        (FLA_Obj[]){A, part(B, 0, j, 1, wide)});

        /* One column after another, so that the first results are finished early. */
        for (dim_t j = merged; j < columns(B); j++)
            sweep(call, kernel, on_blocks, uplo, diag, alpha, A, part(B, 0, j, rows(B), 1));
    } else if (rows(A) == 1) {
        sweep(call, kernel, on_blocks, uplo, diag, alpha, block_at(A, 0, 0), block_at(B, 0, 0));
    } else {
        on_blocks(call, uplo, diag, alpha, A, B);
    }
}

FLA_Error update_batch(const char *function, BatchOperation operation, const Operation *single,
                       FLA_Side side, FLA_Uplo uplo, FLA_Trans trans, FLA_Diag diag, FLA_Obj alpha,
                       FLA_Batch A, FLA_Batch B)
{
    const bool has_no_members = A.count == 0 && B.count == 0;

    A = emptied_if(has_no_members, A, &(Base){0});
    B = emptied_if(has_no_members, B, &(Base){0});

    Check check = check_triangle(function, FLAT, uplo, trans, diag, A.first, "B", B.first);

    check_side(&check, side);
    A.first = as_on_left(side, applied(trans, A.first));
    B.first = as_on_left(side, B.first);
    check_scalar(&check, "alpha", alpha, B.first);
    check_conformal(&check, "A", A.first, COLUMNS, "B", B.first, ROWS);
    if (failed(&check))
        return check.error;
    return dispatch_batch(
        &check, &(BatchProblem){operation, single,
                                update_arguments(uplo, diag, scalar_value(alpha), A.first), A, B,
                                .statuses = NULL});
}
