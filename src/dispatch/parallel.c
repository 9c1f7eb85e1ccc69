#include "dispatch/parallel.h"

#include "dispatch/operation.h"

typedef struct PassArguments {
    Pass *pass;
    const void *context;
    unsigned number, count;
} PassArguments;

/* The operand says whether the pass has run. */
static Status run_pass(const KernelContext *context, const void *given, const Tile tiles[])
{
    const PassArguments *arguments = given;

    (void)context;
    arguments->pass(arguments->context, arguments->number, arguments->count);
    *(int *)tile_address(tiles[0]) = true;
    return status_ok;
}

static const Kernel pass_kernel = {
    .name = "pass",
    OPERANDS(READ_WRITE),
    .needs_host = true,
    .multiplications = area_of_first,
    .run = run_pass,
};

void run_passes(Pass *pass, const void *context, unsigned count)
{
    int has_run[MOST_PASSES] = {false};

    if (count > 1) {
        Base base;
        const FLA_Obj flags = object_over(tile_packed(FLA_INT, count, 1, has_run), &base);
        Call call = {__func__, &graph_executor, .status = status_ok};

        begin_call(&call, (Operands){1, &flags, pass_kernel.access});
        for (unsigned k = 0; k < count; k++)
            submit_with(&call, &pass_kernel, &(PassArguments){pass, context, k, count},
                        sizeof(PassArguments), (FLA_Obj[]){part(flags, k, 0, 1, 1)});
        end_call(&call);
    }
    for (unsigned k = 0; k < count; k++) {
        if (!has_run[k])
            pass(context, k, count);
    }
}
