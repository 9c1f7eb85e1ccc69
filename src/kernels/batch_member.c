#include "kernels/batch_member.h"

#include "kernels/lu.h"

typedef struct Runner {
    KernelContext context;
    Shortcut *shortcut;
} Runner;

static Status run_kernel(Runner self, const Kernel *kernel, const Arguments *arguments,
                         const Tile tiles[])
{
    if (self.shortcut && self.shortcut(kernel, arguments, tiles, self.context.pivot))
        return status_ok;
    self.context.kernel = kernel;
    return kernel->run(&self.context, arguments, tiles);
}

static Status step(Runner self, const Kernel *kernel, Scalar alpha, Triangle A, Tile B)
{
    return run_kernel(self, kernel, &(Arguments){alpha, .uplo = A.uplo, .diag = A.diag},
                      (Tile[]){A.tile, B});
}

static Status step_with_pivots(Runner self, const Kernel *kernel, Tile p, Tile A)
{
    return run_kernel(self, kernel, &(Arguments){one, .trans = FLA_NO_TRANSPOSE}, (Tile[]){p, A});
}

/* Only the host, which has no stream, knows in time that a pivot has failed. */
static Status invert_definite(Runner self, Triangle A, int *spare_pivot)
{
    Status status = step(self, &chol_kernel, one, A, A.tile);

    if (!is_ok(status) || (!self.context.stream && *self.context.pivot != FLA_SUCCESS))
        return status;
    if (self.context.stream)
        self.context.pivot = spare_pivot;
    status = step(self, &trinv_kernel, one, A, A.tile);
    return is_ok(status) ? step(self, &ttmm_kernel, one, A, A.tile) : status;
}

static Status solve_with_factor(Runner self, Triangle L, Tile B)
{
    const Status status = step(self, &trsm_kernel, one, L, B);

    return is_ok(status) ? step(self, &trsm_kernel, one, triangle_adjoint(L), B) : status;
}

static Status solve_with_lu(Runner self, Tile A, Tile p, Tile B)
{
    const Triangle L = {A, FLA_LOWER_TRIANGULAR, FLA_UNIT_DIAG};
    const Triangle U = {A, FLA_UPPER_TRIANGULAR, FLA_NONUNIT_DIAG};
    Status status = step_with_pivots(self, &swap_rows_kernel, p, B);

    if (is_ok(status))
        status = step(self, &trsm_kernel, one, L, B);
    return is_ok(status) ? step(self, &trsm_kernel, one, U, B) : status;
}

Status run_member(KernelContext context, Shortcut *shortcut, const Batch *member, int *spare_pivot)
{
    static const Kernel *const kernels[] = {[BATCH_TRINV] = &trinv_kernel,
                                            [BATCH_CHOL] = &chol_kernel,
                                            [BATCH_TRSM] = &trsm_kernel,
                                            [BATCH_TRMM] = &trmm_kernel};

    if (member->statuses)
        context.pivot = member->statuses;
    if (member->statuses && !context.stream)
        *context.pivot = FLA_SUCCESS;

    const Runner self = {context, shortcut};

    if (is_zero(member->alpha))
        return context.routines->scale(context.stream, everything, zero, member->B);
    if (member->operation == BATCH_SPDINV)
        return invert_definite(self, member->A, spare_pivot);
    if (member->operation == BATCH_CHOL_SOLVE)
        return solve_with_factor(self, member->A, member->B);
    if (member->operation == BATCH_LU)
        return step_with_pivots(self, &lu_piv_kernel, member->p, member->A.tile);
    if (member->operation == BATCH_LU_SOLVE)
        return solve_with_lu(self, member->A.tile, member->p, member->B);
    return step(self, kernels[member->operation], member->alpha, member->A, member->B);
}
