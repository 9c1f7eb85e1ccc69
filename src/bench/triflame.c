/* Triflame's implementations: the flat calls and the batch calls, on the workload's arrays. */
#include "base/object.h"
#include "bench/implementation.h"

static Base bases[4];
static Operands operands;

/* Of a batch whose members can fail. Those on a device are read through a copy. */
static struct {
    dim_t count;
    const Gpu *gpu;
    Buffer host, device;
} statuses;

static Status prepare_operands(const Workload *workload)
{
    const Tile tiles[] = {workload->A, workload->B, workload->X,
                          auxiliary_of(workload, workload->X.memory)};
    FLA_Obj *const objects[] = {&operands.A, &operands.B, &operands.X, &operands.auxiliary};
    FLA_Error code = FLA_SUCCESS;

    for (size_t k = 0; k < sizeof bases / sizeof bases[0] && code == FLA_SUCCESS; k++) {
        *objects[k] = object_over(tiles[k], &bases[k]);
        if (workload->gpu && !tile_is_empty(tiles[k]))
            code = FLA_Obj_attach_cuda_buffer(bases[k].buffer, 0, 0, workload->stream, objects[k]);
    }
    if (workload->operation->needs_scratch &&
        FLA_Obj_create_conf_to(FLA_NO_TRANSPOSE, operands.X, &operands.scratch) != FLA_SUCCESS)
        return (Status){FLA_OUT_OF_MEMORY, "no memory for the panel"};
    return status_of(code);
}

/* A status that the library never sets must not pass for a success. */
static Status prepare_statuses(const Workload *workload)
{
    const Gpu *gpu = workload->gpu;
    const size_t bytes = workload->args.batch * sizeof(FLA_Error);
    Status status =
        buffer_reserve(&statuses.host, gpu ? &pageable_memory : workload->memory, bytes);

    if (is_ok(status) && gpu)
        status = buffer_reserve(&statuses.device, workload->memory, bytes);
    if (!is_ok(status))
        return status;
    statuses.count = workload->args.batch;
    statuses.gpu = gpu;
    for (dim_t k = 0; k < statuses.count; k++)
        ((FLA_Error *)statuses.host.address)[k] = FLA_FAILURE;
    return gpu ? gpu->copy(statuses.device.address, statuses.host.address, bytes) : status_ok;
}

static Status first_failed_member(void)
{
    const FLA_Error *codes = statuses.host.address;
    Status status = status_ok;

    if (statuses.gpu) {
        status = statuses.gpu->copy(statuses.host.address, statuses.device.address,
                                    statuses.count * sizeof *codes);
        status = first_error(status, statuses.gpu->wait());
    }
    for (dim_t k = 0; k < statuses.count && is_ok(status); k++)
        status = (Status){codes[k], "the status of a member was not set"};
    return status;
}

static Status prepare(const Workload *workload)
{
    const Status status = prepare_operands(workload);
    const bool has_statuses = workload->args.batch > 0 && workload->operation->returns_pivot;

    return is_ok(status) && has_statuses ? prepare_statuses(workload) : status;
}

static Status run_batch(const Workload *workload)
{
    const dim_t count = workload->args.batch;
    const BatchOperands batches = {
        {operands.A, count, workload->A.m * workload->A.n},
        {operands.X, count, workload->X.m * workload->X.n},
        {operands.auxiliary, count, workload->auxiliary.m * workload->auxiliary.n},
        workload->gpu ? statuses.device.address : statuses.host.address};

    operands.A.base->buffer = workload->A.memory;

    const FLA_Error code = workload->operation->call_batch(&workload->args, &batches);

    return first_error(code == FLA_BATCH_FAILED ? first_failed_member() : status_ok,
                       status_of(code));
}

static Status run(const Workload *workload, void *x)
{
    operands.X.base->buffer = x;
    operands.auxiliary.base->buffer = (char *)x + auxiliary_offset(workload);
    if (workload->args.batch > 0)
        return run_batch(workload);
    return status_of(workload->operation->call(&workload->args, &operands));
}

static Status run_loop(const Workload *workload, void *x)
{
    const size_t a_step = workload->operation->start == X_STARTS_AS_A ? 0 : tile_bytes(workload->A);
    const size_t x_step = tile_bytes(workload->X);
    const Tile auxiliary = auxiliary_of(workload, x);
    FLA_Error code = FLA_SUCCESS;

    for (dim_t k = 0; k < workload->args.batch && code == FLA_SUCCESS; k++) {
        operands.A.base->buffer = (char *)workload->A.memory + k * a_step;
        operands.X.base->buffer = (char *)x + k * x_step;
        operands.auxiliary.base->buffer = tile_address(member_of(auxiliary, k));
        code = workload->operation->call(&workload->args, &operands);
    }
    return status_of(code);
}

static Status finish(const Workload *workload)
{
    Status status = first_failed_member();

    (void)workload;
    status = first_error(status, buffer_free(&statuses.host));
    status = first_error(status, buffer_free(&statuses.device));
    memset(&statuses, 0, sizeof statuses);
    if (is_object(operands.scratch))
        status = first_error(status, status_of(FLA_Obj_free(&operands.scratch)));
    return status;
}

const Implementation triflame_implementation = {
    "triflame", "Triflame", prepare, run, .finish = finish, .has_native_forms = true};

/* On a device, a loop over a whole batch of small members would take seconds. */
const Implementation loop_implementation = {
    "loop",   "Triflame, in a loop",     prepare_operands,
    run_loop, .most_device_members = 64, .has_native_forms = true};
