/* Triflame's implementation: the flat calls, on the workload's arrays. */
#include "base/object.h"
#include "bench/implementation.h"

static Base bases[3];
static Operands operands;

static Status prepare(const Workload *workload)
{
    const Tile tiles[] = {workload->A, workload->B, workload->X};
    FLA_Obj *const objects[] = {&operands.A, &operands.B, &operands.X};
    FLA_Error code = FLA_SUCCESS;

    for (size_t k = 0; k < sizeof bases / sizeof bases[0] && code == FLA_SUCCESS; k++) {
        *objects[k] = object_over(tiles[k], &bases[k]);
        if (workload->gpu)
            code = FLA_Obj_attach_cuda_buffer(bases[k].buffer, 0, 0, workload->stream, objects[k]);
    }
    if (workload->operation->needs_scratch &&
        FLA_Obj_create_conf_to(FLA_NO_TRANSPOSE, operands.X, &operands.scratch) != FLA_SUCCESS)
        return (Status){FLA_OUT_OF_MEMORY, "no memory for the panel"};
    return status_of(code);
}

static Status run(const Workload *workload, void *x)
{
    operands.X.base->buffer = x;
    return status_of(workload->operation->call(&workload->args, &operands));
}

static Status finish(void)
{
    return status_of(is_object(operands.scratch) ? FLA_Obj_free(&operands.scratch) : FLA_SUCCESS);
}

const Implementation triflame_implementation = {"triflame", "Triflame", prepare, run, finish};
