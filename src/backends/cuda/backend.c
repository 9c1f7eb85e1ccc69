/* CUDA's devices, memory, streams and events behind the back-end interface. */
#include "backends/backend.h"

#include <stdint.h>

#include "backends/cuda/driver.h"
#include "backends/cuda/handles.h"

enum {
    /* Long enough to hide the cost of issuing a copy, short enough to stay in a core's caches. */
    STAGING_BYTES = 2 << 20,

    /*
     * Beside running kernels, a copy stalls on translating the address of each column in host
     * memory. An H200 moves columns of 16 KiB at 31 GB/s, and those of 64 KiB or more at 50.
     */
    CONTIGUOUS_BYTES = 128 << 10,

    /* A pool grows in large steps, and a kernel takes memory when it is first loaded. */
    SLACK_BYTES = 128 << 20
};

struct Context {
    int index;
    cudaMemPool_t pool;
    cudaStream_t allocator; /* orders the pool's calls, and is otherwise empty */
};

Status from_cuda(cudaError_t error)
{
    if (error == cudaSuccess)
        return status_ok;
    cudaGetLastError(); /* or the next launch would be blamed for it */
    return (Status){error == cudaErrorMemoryAllocation ? FLA_OUT_OF_MEMORY : FLA_DEVICE_FAILURE,
                    cudaGetErrorString(error)};
}

Status from_cublas(cublasStatus_t error)
{
    if (error == CUBLAS_STATUS_SUCCESS)
        return status_ok;
    return (Status){error == CUBLAS_STATUS_ALLOC_FAILED ? FLA_OUT_OF_MEMORY : FLA_DEVICE_FAILURE,
                    cublasGetStatusName(error)};
}

static Status count(int *devices)
{
    int driver = 0;
    const Status status = from_cuda(cudaDriverGetVersion(&driver));

    if (is_ok(status) && driver == 0)
        return (Status){FLA_DEVICE_UNAVAILABLE, "no NVIDIA driver is installed"};
    return is_ok(status) ? from_cuda(cudaGetDeviceCount(devices)) : status;
}

/* A multiprocessor's lanes each do one multiply-add in a clock. */
static Status find_rates(int index, const struct cudaDeviceProp *card, double rates[PRECISIONS])
{
    const int lanes = card->major == 7 || (card->major <= 8 && card->minor == 0) ? 64 : 128;
    int kilohertz = 0;
    int ratio = 0;
    const Status status =
        first_error(from_cuda(cudaDeviceGetAttribute(&kilohertz, cudaDevAttrClockRate, index)),
                    from_cuda(cudaDeviceGetAttribute(
                        &ratio, cudaDevAttrSingleToDoublePrecisionPerfRatio, index)));

    /* The tensor cores of the A100 and the H100 are twice as fast as their lanes in double. */
    if (ratio < 1 || (ratio == 2 && (card->major == 8 || card->major == 9)))
        ratio = 1;
    rates[SINGLE_PRECISION] =
        2e3 * (kilohertz > 0 ? kilohertz : 1e6) * lanes * card->multiProcessorCount;
    rates[DOUBLE_PRECISION] = rates[SINGLE_PRECISION] / ratio;
    return status;
}

static Status describe(int index, DeviceFacts *facts)
{
    struct cudaDeviceProp properties;
    size_t total = 0;
    int blas[3] = {0};
    Status status = from_cuda(cudaGetDeviceProperties(&properties, index));

    if (is_ok(status))
        status = from_cuda(cudaMemGetInfo(&facts->memory, &total));
    for (int k = MAJOR_VERSION; k <= PATCH_LEVEL && is_ok(status); k++)
        status = from_cublas(cublasGetProperty((libraryPropertyType)k, &blas[k]));
    if (!is_ok(status))
        return status;
    snprintf(facts->name, sizeof facts->name, "%s", properties.name);
    snprintf(facts->libraries, sizeof facts->libraries, "CUDA %d.%d, cuBLAS %d.%d.%d",
             CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10, blas[0], blas[1], blas[2]);
    snprintf(facts->bus_id, sizeof facts->bus_id, "%04x:%02x:%02x.0",
             (unsigned)properties.pciDomainID, (unsigned)properties.pciBusID,
             (unsigned)properties.pciDeviceID);
    facts->staging_bytes = STAGING_BYTES;
    facts->contiguous_bytes = CONTIGUOUS_BYTES;
    facts->type = FLA_DEVICE_CARD;
    return find_rates(index, &properties, facts->rates);
}

/* A pool of our own keeps freed memory for the next region, whatever the default pool does. */
Status cuda_create_pool(int device, cudaMemPool_t *pool)
{
    const struct cudaMemPoolProps properties = {
        .allocType = cudaMemAllocationTypePinned,
        .location = {.type = cudaMemLocationTypeDevice, .id = device}};
    uint64_t keep = UINT64_MAX;
    int wait_for_others = 0;
    Status status = from_cuda(cudaMemPoolCreate(pool, &properties));

    if (is_ok(status))
        status = from_cuda(cudaMemPoolSetAttribute(*pool, cudaMemPoolAttrReleaseThreshold, &keep));
    if (is_ok(status))
        status = from_cuda(cudaMemPoolSetAttribute(*pool, cudaMemPoolReuseAllowInternalDependencies,
                                                   &wait_for_others));
    return status;
}

static Status close_context(Context *context)
{
    Status status = status_ok;

    if (context->allocator)
        status = from_cuda(cudaStreamDestroy(context->allocator));
    if (context->pool)
        status = first_error(status, from_cuda(cudaMemPoolDestroy(context->pool)));
    free(context);
    return status;
}

/* The thread is the runtime's, so it keeps the device and the capture mode for good. */
static Status open_context(int index, Context **context, DeviceFacts *facts)
{
    int previous_mode = 0;
    Status status = relax_capture_mode(&previous_mode);

    if (is_ok(status))
        status = from_cuda(cudaSetDevice(index));
    if (is_ok(status))
        status = describe(index, facts);
    if (is_ok(status))
        status = cuda_check_code();
    if (!is_ok(status))
        return status;
    *context = calloc(1, sizeof **context);
    if (!*context)
        return no_host_memory;
    (*context)->index = index;
    status = cuda_create_pool(index, &(*context)->pool);
    if (is_ok(status))
        status =
            from_cuda(cudaStreamCreateWithFlags(&(*context)->allocator, cudaStreamNonBlocking));
    return status;
}

static Status allocate(Context *context, size_t bytes, void **memory)
{
    const Status status =
        from_cuda(cudaMallocFromPoolAsync(memory, bytes, context->pool, context->allocator));

    return is_ok(status) ? from_cuda(cudaStreamSynchronize(context->allocator)) : status;
}

static Status release(Context *context, void *memory)
{
    return from_cuda(cudaFreeAsync(memory, context->allocator));
}

static Status free_memory(Context *context, size_t *bytes)
{
    uint64_t pooled = 0;
    uint64_t used = 0;
    size_t unclaimed = 0;
    size_t total = 0;
    Status status = from_cuda(cudaMemGetInfo(&unclaimed, &total));

    if (is_ok(status))
        status = from_cuda(
            cudaMemPoolGetAttribute(context->pool, cudaMemPoolAttrReservedMemCurrent, &pooled));
    if (is_ok(status))
        status =
            from_cuda(cudaMemPoolGetAttribute(context->pool, cudaMemPoolAttrUsedMemCurrent, &used));
    *bytes = max_dim(unclaimed + pooled, used + SLACK_BYTES) - (used + SLACK_BYTES);
    return status;
}

static Status allocate_pinned(Context *context, size_t bytes, void **memory)
{
    (void)context;
    return from_cuda(cudaHostAlloc(memory, bytes, cudaHostAllocMapped));
}

static Status release_pinned(Context *context, void *memory)
{
    (void)context;
    return from_cuda(cudaFreeHost(memory));
}

/* CUDA refuses one copy across two ranges. */
static bool is_pinned(Context *context, const void *memory, size_t bytes)
{
    const unsigned long long range = pinned_range_of(memory);

    (void)context;
    return range != 0 && range == pinned_range_of((const char *)memory + bytes - 1);
}

static Status destroy_stream(Stream *stream)
{
    Status status = stream->blas ? release_blas_handle(stream->blas) : status_ok;

    if (stream->queue)
        status = first_error(status, from_cuda(cudaStreamDestroy(stream->queue)));
    free(stream);
    return status;
}

static Status create_stream(Context *context, StreamUse use, Stream **created)
{
    Stream *stream = *created = calloc(1, sizeof *stream);

    if (!stream)
        return no_host_memory;
    stream->pool = context->pool;

    int highest = 0;
    Status status = from_cuda(cudaDeviceGetStreamPriorityRange(NULL, &highest));

    if (is_ok(status))
        status = from_cuda(cudaStreamCreateWithPriority(&stream->queue, cudaStreamNonBlocking,
                                                        use == FOR_URGENT_ROUTINES ? highest : 0));
    if (is_ok(status) && use != FOR_COPIES)
        status = acquire_blas_handle(context->index, &stream->blas);
    if (is_ok(status) && use != FOR_COPIES)
        status = from_cublas(cublasSetStream(stream->blas, stream->queue));
    return status;
}

static Status finish(Stream *stream)
{
    return from_cuda(cudaStreamSynchronize(stream->queue));
}

static Status create_event(Context *context, bool is_timed, Event **event)
{
    cudaEvent_t created = NULL;
    const Status status = from_cuda(
        cudaEventCreateWithFlags(&created, is_timed ? cudaEventDefault : cudaEventDisableTiming));

    (void)context;
    *event = (Event *)created;
    return status;
}

static Status destroy_event(Event *event)
{
    return from_cuda(cudaEventDestroy((cudaEvent_t)event));
}

static Status record(Stream *stream, Event *event)
{
    return from_cuda(cudaEventRecord((cudaEvent_t)event, stream->queue));
}

static Status wait_for_event(Stream *stream, Event *event)
{
    return from_cuda(cudaStreamWaitEvent(stream->queue, (cudaEvent_t)event, 0));
}

static Status poll_event(Event *event, bool *reached)
{
    const cudaError_t error = cudaEventQuery((cudaEvent_t)event);

    *reached = error == cudaSuccess;
    if (error != cudaErrorNotReady)
        return from_cuda(error);
    cudaGetLastError();
    return status_ok;
}

static Status elapsed(Event *from, Event *to, double *seconds)
{
    float milliseconds = 0;
    const Status status =
        from_cuda(cudaEventElapsedTime(&milliseconds, (cudaEvent_t)from, (cudaEvent_t)to));

    *seconds = 1e-3 * milliseconds;
    return status;
}

static Status transfer(Stream *stream, Tile from, Tile to, enum cudaMemcpyKind kind)
{
    const size_t size = type_size(to.type);
    const size_t from_pitch = (size_t)blas_ld(from) * size;
    const size_t to_pitch = (size_t)blas_ld(to) * size;

    if (from_pitch == to.m * size && to_pitch == from_pitch)
        return from_cuda(cudaMemcpyAsync(tile_address(to), tile_address(from), tile_bytes(to), kind,
                                         stream->queue));
    return from_cuda(cudaMemcpy2DAsync(tile_address(to), to_pitch, tile_address(from), from_pitch,
                                       to.m * size, to.n, kind, stream->queue));
}

static Status upload(Stream *stream, Tile host, Tile device)
{
    return transfer(stream, host, device, cudaMemcpyHostToDevice);
}

static Status download(Stream *stream, Tile device, Tile host)
{
    return transfer(stream, device, host, cudaMemcpyDeviceToHost);
}

/* A pool has its own list of who may see it, and ignores cudaDeviceEnablePeerAccess. */
static bool open_pool_to(const Context *holder, const Context *reader)
{
    const struct cudaMemAccessDesc access = {
        .location = {.type = cudaMemLocationTypeDevice, .id = reader->index},
        .flags = cudaMemAccessFlagsProtReadWrite};
    int can_access = 0;

    return is_ok(from_cuda(cudaDeviceCanAccessPeer(&can_access, reader->index, holder->index))) &&
           can_access && is_ok(from_cuda(cudaMemPoolSetAccess(holder->pool, &access, 1)));
}

static bool pair(Context *context, Context *other)
{
    return context->index == other->index ||
           (open_pool_to(context, other) && open_pool_to(other, context));
}

static Status copy_from_peer(Stream *stream, Tile theirs, Tile ours)
{
    return transfer(stream, theirs, ours, cudaMemcpyDeviceToDevice);
}

__attribute__((visibility("default"))) const Backend BACKEND_SYMBOL = {
    .count = count,
    .open = open_context,
    .close = close_context,
    .allocate = allocate,
    .release = release,
    .free_memory = free_memory,
    .allocate_pinned = allocate_pinned,
    .release_pinned = release_pinned,
    .is_pinned = is_pinned,
    .create_stream = create_stream,
    .destroy_stream = destroy_stream,
    .finish = finish,
    .create_event = create_event,
    .destroy_event = destroy_event,
    .record = record,
    .wait = wait_for_event,
    .poll = poll_event,
    .elapsed = elapsed,
    .upload = upload,
    .download = download,
    .pair = pair,
    .copy_from_peer = copy_from_peer,
    .interop = &cuda_interop,
    .routines = &cuda_routines,
};
