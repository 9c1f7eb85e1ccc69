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

/* For more operands than a built-in kernel has, or for views of many blocks. */
static SELDOM Status run_general(const KernelCall *call)
{
    Tile *tiles = calloc(call->kernel->operands, sizeof *tiles);

    if (!tiles)
        return (Status){FLA_OUT_OF_MEMORY, "no memory for the kernel's operands"};
    for (unsigned k = 0; k < call->kernel->operands; k++) {
        if (is_leaf(call->operands[k]))
            tiles[k] = tile_of(call->operands[k]);
    }

    const Status status = run_on_views((KernelContext){tuned_routines(), .kernel = call->kernel},
                                       call->arguments, call->operands, tiles, call->first_row);

    free(tiles);
    return status;
}

static Status submit(Call *call, const KernelCall *kernel_call)
{
    Tile tiles[MAX_OPERANDS];

    if (kernel_call->has_views || kernel_call->kernel->operands > MAX_OPERANDS)
        return run_general(kernel_call);
    tiles_of(kernel_call, tiles);
    return run(call->is_external ? &plain_routines : tuned_routines(), kernel_call->kernel,
               kernel_call->arguments, tiles, kernel_call->first_row);
}

const Executor inline_executor = {begin, submit, .sync = NULL};
