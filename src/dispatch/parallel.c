#include "dispatch/parallel.h"

#include "dispatch/operation.h"

typedef struct Iteration {
    LoopBody *body;
    const void *context;
    unsigned index, count;
} Iteration;

/* The operand says whether the iteration has run. */
static Status run_iteration(const KernelContext *context, const void *given, const Tile tiles[])
{
    const Iteration *iteration = given;

    (void)context;
    iteration->body(iteration->context, iteration->index, iteration->count);
    *(int *)tile_address(tiles[0]) = true;
    return status_ok;
}

/* It gives no count of its work, so that it is never taken for a task too tiny to share. */
static const Kernel iteration_kernel = {
    .name = "parallel_for",
    OPERANDS(READ_WRITE),
    .needs_host = true,
    .run = run_iteration,
};

void parallel_for(LoopBody *body, const void *context, unsigned count)
{
    int has_run[MAX_ITERATIONS] = {false};

    if (count > 1) {
        Base base;
        const FLA_Obj flags = object_over(tile_packed(FLA_INT, count, 1, has_run), &base);
        Call call = {__func__, &graph_executor, .status = status_ok};

        begin_call(&call, (Operands){1, &flags, iteration_kernel.access});
        for (unsigned k = 0; k < count; k++)
            submit_with(&call, &iteration_kernel, &(Iteration){body, context, k, count},
                        sizeof(Iteration), (FLA_Obj[]){part(flags, k, 0, 1, 1)});
        end_call(&call);
    }
    for (unsigned k = 0; k < count; k++) {
        if (!has_run[k])
            body(context, k, count);
    }
}
