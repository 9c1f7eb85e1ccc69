#include "kernels/default_stream.h"

Status run_in_default_stream(const Backend *backend, const Kernel *kernel,
                             const Arguments *arguments, const Tile tiles[])
{
    Executor executor = {.routines = backend->routines};
    Status status = backend->borrow_stream(&executor.stream, &executor.pivot);

    if (!is_ok(status))
        return status;
    *executor.pivot = FLA_SUCCESS;
    status = kernel->run(&executor, arguments, tiles);
    if (kernel->has_pivots) {
        status = first_error(status, backend->finish(executor.stream));
        status = with_pivot(status, *executor.pivot, arguments);
    }
    backend->return_stream(executor.stream);
    return status;
}
