/* The program's own buffers and queues. A guest's device is the number of a workshop. */
#include "kernels/opencl/devices.h"
#include "kernels/opencl/module.h"

typedef struct OpenclProxy {
    Stream stream; /* first, so that the stream leads back here */
    Event last_work;
    int pivots[];
} OpenclProxy;

static Status find_workshop_of(cl_command_queue queue, Workshop **workshop)
{
    cl_context context = NULL;
    cl_device_id device = NULL;
    cl_int code =
        clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL);

    if (code == CL_SUCCESS)
        code = clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, NULL);
    return code == CL_SUCCESS ? find_workshop(context, device, workshop) : from_opencl(code);
}

static Status check_queue(cl_command_queue queue, const Workshop *workshop, FLA_Datatype type)
{
    cl_command_queue_properties properties = 0;
    bool has_double = false;
    const Status status =
        first_error(from_opencl(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof properties,
                                                      &properties, NULL)),
                    find_if_double(workshop->device, &has_double));

    if (!is_ok(status))
        return status;
    if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        return (Status){FLA_INVALID_VALUE, "queue runs its commands out of order"};
    if (!has_double && (type == FLA_DOUBLE || type == FLA_DOUBLE_COMPLEX))
        return (Status){FLA_INVALID_DATATYPE, "the queue's device has no double precision"};
    return all_well;
}

static Status check_buffer(Tile array, const Workshop *workshop)
{
    const size_t end = array.offset + tile_span(array);
    cl_context context = NULL;
    size_t bytes = 0;
    cl_int code = clGetMemObjectInfo(array.memory, CL_MEM_SIZE, sizeof bytes, &bytes, NULL);

    if (code == CL_SUCCESS)
        code = clGetMemObjectInfo(array.memory, CL_MEM_CONTEXT, sizeof(cl_context), &context, NULL);
    if (code != CL_SUCCESS)
        return from_opencl(code);
    if (context != workshop->context)
        return (Status){FLA_WRONG_MEMORY, "buffer and queue belong to different contexts"};
    if (end > bytes || end < array.offset)
        return (Status){FLA_WRONG_MEMORY, "buffer ends before the last element of the matrix"};
    if (end / type_size(array.type) > INT_MAX)
        return (Status){FLA_SIZE_TOO_LARGE, "CLBlast cannot index past element 2^31 - 1 of buffer"};
    return all_well;
}

static Status locate(Tile array, void *queue, int *device)
{
    Workshop *workshop = NULL;
    Status status = find_workshop_of(queue, &workshop);

    if (!workshop)
        return status;
    *device = workshop->number;
    status = check_queue(queue, workshop, array.type);
    return is_ok(status) && !tile_is_empty(array) ? check_buffer(array, workshop) : status;
}

/* OpenCL has no current device. */
static Status enter_device(int device, ThreadState *saved)
{
    (void)device;
    *saved = (ThreadState){0};
    return all_well;
}

static Status leave_device(ThreadState saved)
{
    (void)saved;
    return all_well;
}

/* A proxy retains its queue, so no other can come to have that handle. */
static Status identify(void *queue, uint64_t *id)
{
    *id = (uintptr_t)queue;
    return all_well;
}

static Status bind_to(Stream *stream, void *queue)
{
    cl_command_queue old = stream->queue;
    const Status status = from_opencl(clRetainCommandQueue(queue));

    if (!is_ok(status))
        return status;
    stream->queue = queue;
    return old ? from_opencl(clReleaseCommandQueue(old)) : all_well;
}

static Status create_proxy(int device, void *queue, size_t pivot_count, Stream **stream,
                           int **pivots, Event **event)
{
    OpenclProxy *proxy = calloc(1, sizeof *proxy + pivot_count * sizeof(int));

    (void)device;
    if (!proxy)
        return no_host_memory;

    Status status = start_clblast(queue);

    if (is_ok(status))
        status = find_workshop_of(queue, &proxy->stream.workshop);
    if (is_ok(status))
        status = bind_to(&proxy->stream, queue);
    if (!is_ok(status) || !proxy->stream.workshop) {
        free(proxy);
        return status;
    }
    proxy->stream.workspace.context = proxy->stream.workshop->context;
    *stream = &proxy->stream;
    *pivots = proxy->pivots;
    *event = &proxy->last_work;
    return all_well;
}

static Status destroy_proxy(Stream *stream)
{
    OpenclProxy *proxy = (OpenclProxy *)stream;
    Status status = from_opencl(clFinish(stream->queue));

    status = first_error(status, clear_event(&proxy->last_work));
    status = first_error(status, clear_stream(stream));
    free(proxy);
    return status;
}

static Status order(Stream *stream, void *earlier, void *later)
{
    Event fence = {NULL};
    Status status = record_event(earlier, &fence);

    (void)stream;
    if (is_ok(status))
        status = await_event(later, &fence);
    return first_error(status, clear_event(&fence));
}

static void *queue_of(Stream *stream)
{
    return stream->queue;
}

const Guest opencl_guest = {
    .locate = locate,
    .enter_device = enter_device,
    .leave_device = leave_device,
    .identify = identify,
    .create_proxy = create_proxy,
    .destroy_proxy = destroy_proxy,
    .bind = bind_to,
    .order = order,
    .queue_of = queue_of,
};
