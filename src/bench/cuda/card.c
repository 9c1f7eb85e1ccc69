#include "bench/cuda/card.h"

static int card;
cudaStream_t stream;

static Status describe(char *description, size_t size)
{
    static const libraryPropertyType parts[] = {MAJOR_VERSION, MINOR_VERSION, PATCH_LEVEL};
    struct cudaDeviceProp properties;
    int runtime = 0;
    int blas[3] = {0};
    int solver[3] = {0};
    Status status = cuda_status(cudaGetDeviceProperties(&properties, card));

    status = first_error(status, cuda_status(cudaRuntimeGetVersion(&runtime)));
    for (int k = 0; k < 3; k++) {
        status = first_error(status, blas_status(cublasGetProperty(parts[k], &blas[k])));
        status = first_error(status, solver_status(cusolverGetProperty(parts[k], &solver[k])));
    }
    if (is_ok(status))
        snprintf(description, size, "cuBLAS %d.%d.%d, cuSOLVER %d.%d.%d, CUDA %d.%d, on %s",
                 blas[0], blas[1], blas[2], solver[0], solver[1], solver[2], runtime / 1000,
                 runtime % 1000 / 10, properties.name);
    return status;
}

Status open_card(int index, char *description, size_t size)
{
    int driver = 0;

    /* With no driver, the CUDA runtime would report one that is too old. */
    if (cudaDriverGetVersion(&driver) == cudaSuccess && driver == 0)
        return (Status){FLA_DEVICE_UNAVAILABLE, "no NVIDIA driver is installed"};

    const Status status = cuda_status(cudaSetDevice(index));

    card = index;
    return is_ok(status) ? describe(description, size) : status;
}

Status select_card(void)
{
    return cuda_status(cudaSetDevice(card));
}

static Status allocate_pinned(size_t bytes, void **memory)
{
    return cuda_status(cudaHostAlloc(memory, bytes, cudaHostAllocPortable));
}

static Status release_pinned(void *memory)
{
    return cuda_status(cudaFreeHost(memory));
}

static Status allocate_on_device(size_t bytes, void **memory)
{
    const cudaError_t error = cudaMalloc(memory, bytes);

    /* The run goes on without this memory, so no later launch may find the error. */
    if (error != cudaSuccess)
        (void)cudaGetLastError();
    return cuda_status(error);
}

static Status release_on_device(void *memory)
{
    return cuda_status(cudaFree(memory));
}

const Memory pinned_memory = {"pinned", allocate_pinned, release_pinned};
const Memory device_memory = {"device", allocate_on_device, release_on_device};

Status copy_in_stream(void *to, const void *from, size_t bytes)
{
    return cuda_status(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream));
}

Status fill_with_nan(void *memory, size_t bytes)
{
    return cuda_status(cudaMemsetAsync(memory, 0xff, bytes, stream));
}

Status wait_for_stream(void)
{
    return cuda_status(cudaStreamSynchronize(stream));
}

Status pin(void *memory, size_t bytes)
{
    return cuda_status(cudaHostRegister(memory, bytes, cudaHostRegisterDefault));
}

Status unpin(void *memory)
{
    return cuda_status(cudaHostUnregister(memory));
}

/* The stream is a blocking one, so that the clock also covers work in the default stream. */
Status start_stream(void **started, size_t *free_bytes)
{
    size_t total = 0;
    const Status status = cuda_status(cudaStreamCreateWithFlags(&stream, cudaStreamDefault));

    *started = stream;
    return is_ok(status) ? cuda_status(cudaMemGetInfo(free_bytes, &total)) : status;
}

Status stop_stream(void)
{
    const Status status = stream ? cuda_status(cudaStreamDestroy(stream)) : status_ok;

    stream = NULL;
    return status;
}
