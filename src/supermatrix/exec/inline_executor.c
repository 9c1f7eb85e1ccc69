/* Kernel calls run at once, on the calling thread. OpenBLAS's threads may share a large one. */
#include "backends/cpu/cpu.h"
#include "backends/cpu/openblas.h"
#include "supermatrix/exec/executor.h"
#include "supermatrix/graph/views.h"

static Status run(const Routines *routines, const Kernel *kernel, const void *arguments,
                  const Tile tiles[], dim_t first_row)
{
    int pivot = FLA_SUCCESS;

    openblas_enter_for(kernel->multiplications ? kernel->multiplications(tiles) : 0);
    const Status status =
        kernel->run(&(KernelContext){routines, .pivot = &pivot, kernel}, arguments, tiles);
    openblas_leave();

    return with_pivot(status, pivot, first_row);
}

Status run_small(const Kernel *kernel, const Arguments *arguments, const Tile tiles[])
{
    int pivot = FLA_SUCCESS;

    if (run_if_tiny(kernel, arguments, tiles, &pivot))
        return (Status){pivot, NULL};
    return run(tuned_routines(), kernel, arguments, tiles, 0);
}

static Status begin(Call *call, Operands operands)
{
    (void)call;
    await_operands(operands);
    return status_ok;
}

static Status submit(Call *call, const KernelCall *kernel_call)
{
    const Kernel *kernel = kernel_call->kernel;
    const KernelContext context = {call->is_external ? &plain_routines : tuned_routines(),
                                   .kernel = kernel};
    Tile few[MAX_OPERANDS];
    Tile *tiles = kernel->operands <= MAX_OPERANDS ? few : calloc(kernel->operands, sizeof *tiles);
    FlatViews views;

    if (!tiles)
        return (Status){FLA_OUT_OF_MEMORY, "no memory for the kernel's operands"};
    tiles_of(kernel_call, tiles);

    Status status = flatten_views(&views, &context, views_in(kernel_call), tiles);

    if (is_ok(status))
        status =
            run(context.routines, kernel, kernel_call->arguments, tiles, kernel_call->first_row);
    status = restore_views(&views, status);
    if (tiles != few)
        free(tiles);
    return status;
}

const Executor inline_executor = {begin, submit, .sync = NULL};
