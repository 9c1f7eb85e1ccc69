/* Work on the program's own buffers and queues. A device's number here is a DeviceContext's. */
#include "backends/opencl/module.h"

typedef struct OpenclHandle {
    Stream stream; /* first, so that the stream leads back here */
    Event last_work;
    int pivots[];
} OpenclHandle;

static Status find_device_context_of(cl_command_queue queue, DeviceContext **device_context)
{
    cl_context context = NULL;
    cl_device_id device = NULL;
    cl_int code =
        clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL);

    if (code == CL_SUCCESS)
        code = clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, NULL);
    return code == CL_SUCCESS ? find_device_context(context, device, device_context)
                              : from_opencl(code);
}

static Status check_queue(cl_command_queue queue, const DeviceContext *device_context,
                          FLA_Datatype type)
{
    cl_command_queue_properties properties = 0;
    bool has_double = false;
    const Status status =
        first_error(from_opencl(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof properties,
                                                      &properties, NULL)),
                    find_if_double(device_context->device, &has_double));

    if (!is_ok(status))
        return status;
    if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        return (Status){FLA_INVALID_VALUE, "queue runs its commands out of order"};
    if (!has_double && (type == FLA_DOUBLE || type == FLA_DOUBLE_COMPLEX))
        return (Status){FLA_INVALID_DATATYPE, "the queue's device has no double precision"};
    return status_ok;
}

static Status check_buffer(Tile array, const DeviceContext *device_context)
{
    const size_t end = array.offset + tile_span(array);
    cl_context context = NULL;
    size_t bytes = 0;
    cl_int code = clGetMemObjectInfo(array.memory, CL_MEM_SIZE, sizeof bytes, &bytes, NULL);

    if (code == CL_SUCCESS)
        code = clGetMemObjectInfo(array.memory, CL_MEM_CONTEXT, sizeof(cl_context), &context, NULL);
    if (code != CL_SUCCESS)
        return from_opencl(code);
    if (context != device_context->context)
        return (Status){FLA_WRONG_MEMORY, "buffer and queue belong to different contexts"};
    if (end > bytes || end < array.offset)
        return (Status){FLA_WRONG_MEMORY, "buffer ends before the last element of the matrix"};
    if (end / type_size(array.type) > INT_MAX)
        return (Status){FLA_SIZE_TOO_LARGE, "CLBlast cannot index past element 2^31 - 1 of buffer"};
    return status_ok;
}

static Status locate(Tile array, void *queue, int *device)
{
    DeviceContext *device_context = NULL;
    Status status = find_device_context_of(queue, &device_context);

    if (!device_context)
        return status;
    *device = device_context->number;
    status = check_queue(queue, device_context, array.type);
    return is_ok(status) && !tile_is_empty(array) ? check_buffer(array, device_context) : status;
}

/* OpenCL has no current device. */
static Status enter_device(int device, ThreadState *saved)
{
    (void)device;
    *saved = (ThreadState){0};
    return status_ok;
}

static Status leave_device(ThreadState saved)
{
    (void)saved;
    return status_ok;
}

/* A stream handle retains its queue, so no other queue can take that address. */
static Status identify(void *queue, uint64_t *id)
{
    *id = (uintptr_t)queue;
    return status_ok;
}

static Status bind_to(Stream *stream, void *queue)
{
    cl_command_queue old = stream->queue;
    const Status status = from_opencl(clRetainCommandQueue(queue));

    if (!is_ok(status))
        return status;
    stream->queue = queue;
    return old ? from_opencl(clReleaseCommandQueue(old)) : status_ok;
}

static Status create_handle(int device, void *queue, size_t pivot_count, Stream **stream,
                            int **pivots, Event **event)
{
    OpenclHandle *handle = calloc(1, sizeof *handle + pivot_count * sizeof(int));

    (void)device;
    if (!handle)
        return no_host_memory;

    Status status = start_clblast(queue);

    if (is_ok(status))
        status = find_device_context_of(queue, &handle->stream.device_context);
    if (is_ok(status))
        status = bind_to(&handle->stream, queue);
    if (!is_ok(status) || !handle->stream.device_context) {
        free(handle);
        return status;
    }
    handle->stream.workspace.context = handle->stream.device_context->context;
    *stream = &handle->stream;
    *pivots = handle->pivots;
    *event = &handle->last_work;
    return status_ok;
}

static Status destroy_handle(Stream *stream)
{
    OpenclHandle *handle = (OpenclHandle *)stream;
    Status status = from_opencl(clFinish(stream->queue));

    status = first_error(status, clear_event(&handle->last_work));
    status = first_error(status, clear_stream(stream));
    free(handle);
    return status;
}

static Status order(Stream *stream, void *earlier, void *later)
{
    Event fence = {NULL};
    Status status = record_event(&(Stream){.queue = earlier}, &fence);

    (void)stream;
    if (is_ok(status))
        status = await_event(&(Stream){.queue = later}, &fence);
    return first_error(status, clear_event(&fence));
}

static void *queue_of(Stream *stream)
{
    return stream->queue;
}

const Interop opencl_interop = {
    .locate = locate,
    .enter_device = enter_device,
    .leave_device = leave_device,
    .identify = identify,
    .create_handle = create_handle,
    .destroy_handle = destroy_handle,
    .bind = bind_to,
    .order = order,
    .queue_of = queue_of,
};
