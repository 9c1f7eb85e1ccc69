/* OpenCL's devices, buffers, queues and events behind the back-end interface. */
#include "backends/opencl/module.h"

/* Host memory that a driver has pinned is a buffer, mapped for as long as it lives. */
typedef struct Pinned {
    cl_mem buffer;
    void *memory;
    struct Pinned *next;
} Pinned;

struct Context {
    DeviceContext *device_context;
    cl_command_queue allocator; /* for the calls that place and map memory */
    Pool blocks;
    Pinned *pinned;
};

static Status create_queue(const DeviceContext *device_context, cl_command_queue *queue)
{
    cl_int code = CL_SUCCESS;

    *queue = clCreateCommandQueue(device_context->context, device_context->device,
                                  CL_QUEUE_PROFILING_ENABLE, &code);
    return from_opencl(code);
}

static Status open_context(int index, Context **opened, DeviceFacts *facts)
{
    Context *context = *opened = calloc(1, sizeof *context);

    if (!context)
        return no_host_memory;

    Status status = describe_device(index, facts);

    if (is_ok(status))
        status = find_device_context(NULL, device_at(index), &context->device_context);
    if (!is_ok(status))
        return status;
    context->blocks = (Pool){context->device_context->context, .needs_exact_fit = true};
    return create_queue(context->device_context, &context->allocator);
}

static Status close_context(Context *context)
{
    Status status = pool_empty(&context->blocks);

    if (context->allocator)
        status = first_error(status, from_opencl(clReleaseCommandQueue(context->allocator)));
    free(context);
    return status;
}

/* A driver may put off finding the memory, and then fail in the middle of a task. */
static Status allocate(Context *context, size_t bytes, void **memory)
{
    bool is_new = false;
    Status status = pool_take(&context->blocks, bytes, memory, &is_new);

    if (!is_ok(status) || !is_new)
        return status;

    cl_mem buffer = *memory;

    status = from_opencl(clEnqueueMigrateMemObjects(
        context->allocator, 1, &buffer, CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, 0, NULL, NULL));
    if (is_ok(status))
        status = from_opencl(clFinish(context->allocator));
    return is_ok(status) ? status : first_error(status, from_opencl(clReleaseMemObject(buffer)));
}

static Status release(Context *context, void *memory)
{
    return pool_give_back(&context->blocks, memory);
}

static Status free_pinned(const Context *context, Pinned *pinned)
{
    Status status = status_ok;

    if (pinned->memory) {
        status = from_opencl(clEnqueueUnmapMemObject(context->allocator, pinned->buffer,
                                                     pinned->memory, 0, NULL, NULL));
        status = first_error(status, from_opencl(clFinish(context->allocator)));
    }
    if (pinned->buffer)
        status = first_error(status, from_opencl(clReleaseMemObject(pinned->buffer)));
    free(pinned);
    return status;
}

static Status allocate_pinned(Context *context, size_t bytes, void **memory)
{
    Pinned *pinned = calloc(1, sizeof *pinned);
    cl_int code = CL_SUCCESS;

    if (!pinned)
        return no_host_memory;
    pinned->buffer = clCreateBuffer(context->device_context->context,
                                    CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes, NULL, &code);
    if (code == CL_SUCCESS)
        pinned->memory =
            clEnqueueMapBuffer(context->allocator, pinned->buffer, CL_TRUE,
                               CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, NULL, NULL, &code);
    if (code != CL_SUCCESS)
        return first_error(from_opencl(code), free_pinned(context, pinned));
    pinned->next = context->pinned;
    context->pinned = pinned;
    *memory = pinned->memory;
    return status_ok;
}

static Status release_pinned(Context *context, void *memory)
{
    Pinned **link = &context->pinned;

    while ((*link)->memory != memory)
        link = &(*link)->next;

    Pinned *pinned = *link;

    *link = pinned->next;
    return free_pinned(context, pinned);
}

static Status create_stream(Context *context, StreamUse use, Stream **created)
{
    Stream *stream = *created = calloc(1, sizeof *stream);

    if (!stream)
        return no_host_memory;
    stream->device_context = context->device_context;
    stream->workspace.context = context->device_context->context;

    const Status status = create_queue(context->device_context, &stream->queue);

    return is_ok(status) && use != FOR_COPIES ? start_clblast(stream->queue) : status;
}

Status clear_stream(Stream *stream)
{
    Status status = pool_empty(&stream->workspace);

    for (int type = 0; type < FLOATING_TYPES; type++) {
        for (int k = 0; k < OWN_KERNELS; k++) {
            if (stream->kernels[type][k])
                status =
                    first_error(status, from_opencl(clReleaseKernel(stream->kernels[type][k])));
        }
    }
    if (stream->queue)
        status = first_error(status, from_opencl(clReleaseCommandQueue(stream->queue)));
    return status;
}

static Status destroy_stream(Stream *stream)
{
    const Status status = clear_stream(stream);

    free(stream);
    return status;
}

static Status finish(Stream *stream)
{
    return from_opencl(clFinish(stream->queue));
}

static Status create_event(Context *context, bool is_timed, Event **event)
{
    (void)context;
    (void)is_timed;
    *event = calloc(1, sizeof **event);
    return *event ? status_ok : no_host_memory;
}

Status clear_event(Event *event)
{
    cl_event marker = event->marker;

    event->marker = NULL;
    return marker ? from_opencl(clReleaseEvent(marker)) : status_ok;
}

static Status destroy_event(Event *event)
{
    const Status status = clear_event(event);

    free(event);
    return status;
}

/* Until a queue is flushed, its work need not start. */
Status record_event(Stream *stream, Event *event)
{
    Status status = clear_event(event);

    if (is_ok(status))
        status = from_opencl(clEnqueueMarkerWithWaitList(stream->queue, 0, NULL, &event->marker));
    return is_ok(status) ? from_opencl(clFlush(stream->queue)) : status;
}

Status await_event(Stream *stream, Event *event)
{
    if (!event->marker)
        return status_ok;
    return from_opencl(clEnqueueBarrierWithWaitList(stream->queue, 1, &event->marker, NULL));
}

static Status poll_event(Event *event, bool *reached)
{
    cl_int state = CL_COMPLETE;
    const cl_int code = event->marker
                            ? clGetEventInfo(event->marker, CL_EVENT_COMMAND_EXECUTION_STATUS,
                                             sizeof state, &state, NULL)
                            : CL_SUCCESS;

    *reached = code == CL_SUCCESS && state == CL_COMPLETE;
    return from_opencl(state < 0 ? state : code);
}

static Status time_of(const Event *event, cl_ulong *nanoseconds)
{
    return from_opencl(clGetEventProfilingInfo(event->marker, CL_PROFILING_COMMAND_END,
                                               sizeof *nanoseconds, nanoseconds, NULL));
}

static Status elapsed(Event *from, Event *to, double *seconds)
{
    cl_ulong start = 0;
    cl_ulong end = 0;
    const Status status = first_error(time_of(from, &start), time_of(to, &end));

    *seconds = 1e-9 * (double)(cl_long)(end - start);
    return status;
}

static Status transfer_run(const Stream *stream, bool is_upload, Tile host, Tile device)
{
    return from_opencl(
        is_upload ? clEnqueueWriteBuffer(stream->queue, device.memory, CL_FALSE, device.offset,
                                         tile_bytes(host), tile_address(host), 0, NULL, NULL)
                  : clEnqueueReadBuffer(stream->queue, device.memory, CL_FALSE, device.offset,
                                        tile_bytes(host), tile_address(host), 0, NULL, NULL));
}

static Status transfer_columns(const Stream *stream, bool is_upload, Tile host, Tile device)
{
    const size_t size = type_size(host.type);
    const size_t pitch = device.cs * size;
    const size_t origin[3] = {device.offset % pitch, device.offset / pitch, 0};
    const size_t start[3] = {0};
    const size_t region[3] = {host.m * size, host.n, 1};

    return from_opencl(
        is_upload ? clEnqueueWriteBufferRect(stream->queue, device.memory, CL_FALSE, origin, start,
                                             region, pitch, 0, host.cs * size, 0,
                                             tile_address(host), 0, NULL, NULL)
                  : clEnqueueReadBufferRect(stream->queue, device.memory, CL_FALSE, origin, start,
                                            region, pitch, 0, host.cs * size, 0, tile_address(host),
                                            0, NULL, NULL));
}

/* The last column is copied apart, since some drivers want a whole pitch after each column. */
static Status transfer(const Stream *stream, bool is_upload, Tile host, Tile device)
{
    const dim_t last = host.n - 1;

    if (tile_span(host) == tile_bytes(host) && tile_span(device) == tile_bytes(device))
        return transfer_run(stream, is_upload, host, device);

    const Status status = transfer_columns(stream, is_upload, tile_part(host, 0, 0, host.m, last),
                                           tile_part(device, 0, 0, host.m, last));

    return is_ok(status) ? transfer_run(stream, is_upload, tile_part(host, 0, last, host.m, 1),
                                        tile_part(device, 0, last, host.m, 1))
                         : status;
}

static Status upload(Stream *stream, Tile host, Tile device)
{
    return transfer(stream, true, host, device);
}

static Status download(Stream *stream, Tile device, Tile host)
{
    return transfer(stream, false, host, device);
}

__attribute__((visibility("default"))) const Backend BACKEND_SYMBOL = {
    .count = count_devices,
    .describe = describe_device,
    .open = open_context,
    .close = close_context,
    .allocate = allocate,
    .release = release,
    .allocate_pinned = allocate_pinned,
    .release_pinned = release_pinned,
    .create_stream = create_stream,
    .destroy_stream = destroy_stream,
    .finish = finish,
    .create_event = create_event,
    .destroy_event = destroy_event,
    .record = record_event,
    .wait = await_event,
    .poll = poll_event,
    .elapsed = elapsed,
    .upload = upload,
    .download = download,
    .interop = &opencl_interop,
    .routines = &opencl_routines,
};
