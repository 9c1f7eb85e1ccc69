#include "kernels/batch_member.h"

typedef struct Runner {
    KernelContext context;
    Shortcut *shortcut;
} Runner;

static Status step(Runner self, const Kernel *kernel, Scalar alpha, Triangle A, Tile B)
{
    const Arguments arguments = {alpha, .uplo = A.uplo, .diag = A.diag};
    const Tile tiles[] = {A.tile, B};

    if (self.shortcut && self.shortcut(kernel, &arguments, tiles, self.context.pivot))
        return status_ok;
    self.context.kernel = kernel;
    return kernel->run(&self.context, &arguments, tiles);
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
    return step(self, kernels[member->operation], member->alpha, member->A, member->B);
}
