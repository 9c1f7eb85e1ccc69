/* Objects over the program's own device memory. */
#include "base/storage.h"
#include "supermatrix/exec/runtime_info.h"
#include "supermatrix/exec/stream_call.h"

/* An empty call leaves a stream handle ready, so that the first operation allocates nothing. */
static Status prepare_queue(Location where)
{
    StreamCall call;
    const Status status =
        stream_call_begin(&call, where.backend, where.device, &where.queue, 1, NEED_NOT_WAIT);

    return is_ok(status) ? stream_call_end(&call) : status;
}

/* `given` has the buffer and the strides. */
static FLA_Error attach(Check *check, Location where, Tile given, size_t offset, FLA_Obj *A)
{
    const FLA_Obj whole = check_owner(check, "A", A);

    check_flat(check, "A", whole);
    if (failed(check))
        return check->error;

    Tile array = check_array(check, whole.base->datatype, whole.m, whole.n, given.memory, given.rs,
                             given.cs);

    if (!failed(check) && __builtin_mul_overflow(offset, type_size(array.type), &array.offset))
        refuse(check, FLA_WRONG_MEMORY, "buffer ends before element %zu", offset);
    if (failed(check))
        return check->error;

    Status status = backend_alone(where.kind, &where.backend);

    where.device = ANY_DEVICE;
    if (is_ok(status))
        status = where.backend->interop->locate(array, where.queue, &where.device);
    if (is_ok(status))
        status = prepare_queue(where);
    if (is_ok(status))
        attach_array(whole, array, where);
    return check_status(check, status);
}

FLA_Error FLA_Obj_attach_cuda_buffer(void *buffer, dim_t rs, dim_t cs, struct CUstream_st *stream,
                                     FLA_Obj *A)
{
    Check check = check_call(__func__);

    return attach(&check, (Location){.kind = KIND_CUDA, .queue = stream},
                  (Tile){.memory = buffer, .rs = rs, .cs = cs}, 0, A);
}

FLA_Error FLA_Obj_attach_opencl_buffer(struct _cl_mem *buffer, size_t offset, dim_t rs, dim_t cs,
                                       struct _cl_command_queue *queue, FLA_Obj *A)
{
    Check check = check_call(__func__);

    check_pointer(&check, "queue", queue);
    return attach(&check, (Location){.kind = KIND_OPENCL, .queue = queue},
                  (Tile){.memory = buffer, .rs = rs, .cs = cs}, offset, A);
}
