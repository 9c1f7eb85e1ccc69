/* Work on the program's own CUDA memory and streams. */
#include "backends/backend.h"
#include "backends/cuda/driver.h"
#include "backends/cuda/handles.h"

typedef struct CudaHandle {
    Stream stream; /* first, so that the stream leads back here */
    void *pivots;
    cudaEvent_t last_work, fence;
} CudaHandle;

/* Without a context, the runtime would name the device that this module last entered. */
static Status current_device(int *device)
{
    void *context = NULL;
    const Status status = current_context(&context);

    *device = 0;
    return is_ok(status) && context ? from_cuda(cudaGetDevice(device)) : status;
}

/* The context is what gets saved, because cudaSetDevice would create one where there was none. */
static Status enter_device(int device, ThreadState *saved)
{
    Status status = current_context(&saved->context);

    if (is_ok(status))
        status = relax_capture_mode(&saved->capture_mode);
    if (!is_ok(status))
        return status;
    status = from_cuda(cudaSetDevice(device));
    return is_ok(status) ? status : first_error(status, restore_capture_mode(saved->capture_mode));
}

static Status leave_device(ThreadState saved)
{
    const Status status = restore_context(saved.context);

    return first_error(status, restore_capture_mode(saved.capture_mode));
}

/* Work in the legacy default stream would invalidate the capture of any blocking stream. */
static Status private_queue(int device, void **queue)
{
    cudaStream_t stream = NULL;
    const Status status = find_private_stream(device, &stream);

    *queue = stream;
    return status;
}

/* The legacy stream cannot be captured, and asking is an error while a blocking stream is. */
static Status is_capturing(void *queue, bool *answer)
{
    enum cudaStreamCaptureStatus state = cudaStreamCaptureStatusNone;
    const bool is_legacy = !queue || queue == cudaStreamLegacy;
    const Status status = is_legacy ? status_ok : from_cuda(cudaStreamIsCapturing(queue, &state));

    *answer = state != cudaStreamCaptureStatusNone;
    return status;
}

/*
 * Leaves *device alone for a default stream, which every device has, or if CUDA cannot tell. The
 * question would invalidate a capture.
 */
static Status find_device_of_stream(cudaStream_t queue, int *device)
{
#if CUDART_VERSION >= 12080
    if (queue && queue != cudaStreamLegacy && queue != cudaStreamPerThread) {
        bool is_captured = false;
        const Status status = is_capturing(queue, &is_captured);

        if (!is_ok(status) || is_captured)
            return status;

        const cudaError_t error = cudaStreamGetDevice(queue, device);

        if (error != cudaErrorCallRequiresNewerDriver)
            return from_cuda(error);
        cudaGetLastError();
    }
#else
    (void)queue;
    (void)device;
#endif
    return status_ok;
}

static Status describe_byte(const void *byte, void *queue, const char *if_unusable,
                            struct cudaPointerAttributes *facts)
{
    Status status = from_cuda(cudaPointerGetAttributes(facts, byte));

    if (is_ok(status) && facts->type == cudaMemoryTypeUnregistered)
        status = cuda_describe_graph_memory(queue, byte, facts);
    if (is_ok(status) && (facts->type == cudaMemoryTypeUnregistered ||
                          (facts->type == cudaMemoryTypeHost && facts->devicePointer != byte)))
        return (Status){FLA_WRONG_MEMORY, if_unusable};
    return status;
}

static Status locate(Tile array, void *queue, int *device)
{
    struct cudaPointerAttributes first;
    struct cudaPointerAttributes last;

    if (tile_is_empty(array)) {
        const Status status = current_device(device);

        return is_ok(status) ? find_device_of_stream(queue, device) : status;
    }

    const char *start = tile_address(array);
    Status status =
        describe_byte(start, queue, "buffer is host memory that a CUDA device cannot use", &first);

    if (is_ok(status))
        status = describe_byte(start + tile_span(array) - 1, queue,
                               "buffer ends before the last element of the matrix", &last);
    if (!is_ok(status))
        return status;

    /* A misaligned load would cost the program its CUDA context. */
    if ((uintptr_t)start % type_size(array.type) != 0)
        return (Status){FLA_INVALID_VALUE, "buffer is not aligned to the size of an element"};
    if (*device == ANY_DEVICE || first.type == cudaMemoryTypeDevice)
        *device = first.device;
    status = find_device_of_stream(queue, device);
    if (is_ok(status) && first.type == cudaMemoryTypeDevice && *device != first.device)
        return (Status){FLA_WRONG_MEMORY, "buffer and stream belong to different devices"};
    return status;
}

static Status identify(void *queue, uint64_t *id)
{
#if CUDART_VERSION >= 12000
    unsigned long long unique = 0;
    const Status status = from_cuda(cudaStreamGetId(queue, &unique));

    *id = unique;
    return status;
#else
    static _Thread_local char this_thread;

    *id = (uintptr_t)(queue == cudaStreamPerThread ? &this_thread : queue);
    return status_ok;
#endif
}

static Status bind_to(Stream *stream, void *queue)
{
    stream->queue = queue;
    return from_cublas(cublasSetStream(stream->blas, queue));
}

/*
 * Freeing pinned memory waits for all the work on the device. The other ways to wait do not serve:
 * cudaDeviceSynchronize would invalidate any capture, and the handle's queue may no longer exist.
 */
static Status destroy_handle(Stream *stream)
{
    CudaHandle *handle = (CudaHandle *)stream;
    Status status = handle->pivots ? from_cuda(cudaFreeHost(handle->pivots)) : status_ok;

    if (stream->blas)
        status = first_error(status, release_blas_handle(stream->blas));
    if (handle->last_work)
        status = first_error(status, from_cuda(cudaEventDestroy(handle->last_work)));
    if (handle->fence)
        status = first_error(status, from_cuda(cudaEventDestroy(handle->fence)));
    if (stream->pool)
        status = first_error(status, release_shared_pool(stream->pool));
    free(handle);
    return status;
}

static Status create_handle(int device, void *queue, size_t pivot_count, Stream **stream,
                            int **pivots, Event **event)
{
    CudaHandle *handle = calloc(1, sizeof *handle);

    if (!handle)
        return no_host_memory;

    Status status = cuda_check_code();

    if (is_ok(status))
        status = acquire_shared_pool(device, &handle->stream.pool);
    if (is_ok(status))
        status = acquire_blas_handle(device, &handle->stream.blas);
    if (is_ok(status))
        status = bind_to(&handle->stream, queue);
    if (is_ok(status))
        status = from_cuda(
            cudaHostAlloc(&handle->pivots, pivot_count * sizeof(int), cudaHostAllocMapped));
    if (is_ok(status))
        status = from_cuda(cudaEventCreateWithFlags(&handle->last_work, cudaEventDisableTiming));
    if (is_ok(status))
        status = from_cuda(cudaEventCreateWithFlags(&handle->fence, cudaEventDisableTiming));
    if (!is_ok(status))
        return first_error(status, destroy_handle(&handle->stream));
    *stream = &handle->stream;
    *pivots = handle->pivots;
    *event = (Event *)handle->last_work;
    return status_ok;
}

/* A wait refers to the latest record before it, so one event can be reused. */
static Status order(Stream *stream, void *earlier, void *later)
{
    cudaEvent_t fence = ((CudaHandle *)stream)->fence;
    const Status status = from_cuda(cudaEventRecord(fence, earlier));

    return is_ok(status) ? from_cuda(cudaStreamWaitEvent(later, fence, 0)) : status;
}

static Status clear_statuses(Stream *stream, FLA_Error *statuses, dim_t count)
{
    return from_cuda(
        cudaMemsetAsync(statuses, FLA_SUCCESS & 0xff, count * sizeof *statuses, stream->queue));
}

static void *queue_of(Stream *stream)
{
    return stream->queue;
}

static Status take_workspace_peak(Stream *stream, size_t *bytes)
{
    uint64_t peak = 0;
    uint64_t none = 0;
    const Status status =
        from_cuda(cudaMemPoolGetAttribute(stream->pool, cudaMemPoolAttrUsedMemHigh, &peak));

    *bytes = peak;
    return is_ok(status)
               ? from_cuda(cudaMemPoolSetAttribute(stream->pool, cudaMemPoolAttrUsedMemHigh, &none))
               : status;
}

const Interop cuda_interop = {
    .locate = locate,
    .current_device = current_device,
    .enter_device = enter_device,
    .leave_device = leave_device,
    .private_queue = private_queue,
    .is_capturing = is_capturing,
    .identify = identify,
    .create_handle = create_handle,
    .destroy_handle = destroy_handle,
    .bind = bind_to,
    .order = order,
    .clear_statuses = clear_statuses,
    .queue_of = queue_of,
    .take_workspace_peak = take_workspace_peak,
};
