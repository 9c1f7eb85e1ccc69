/*
 * cuBLAS and cuSOLVER as a peer. For a workload in host memory, a call copies whole matrices in and
 * the result out, in the default stream. For one in device memory, it runs in the benchmark's
 * stream.
 */
#include "bench/cuda/vendor.h"
#include "bench/implementation.h"

typedef int Infos[MAX_ROUTINES];

static int card;

/* These exist from start to stop, which only workloads in device memory need. */
static cudaStream_t stream;
static Buffer pinned_infos;

/* These are made when a workload needs them. In device memory they are kept for the next one. */
static struct {
    cublasHandle_t blas;
    cusolverDnHandle_t solver;
    Buffer a, b, x, infos, work, host_work;
} held;

/* The current workload's calls. */
static const VendorRoutine *routines[MAX_ROUTINES];
static Arguments arguments;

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

static Status open_card(int index, char *description, size_t size)
{
    int driver = 0;

    /* With no driver, the CUDA runtime would report one that is too old. */
    if (cudaDriverGetVersion(&driver) == cudaSuccess && driver == 0)
        return (Status){FLA_DEVICE_UNAVAILABLE, "no NVIDIA driver is installed"};

    const Status status = cuda_status(cudaSetDevice(index));

    card = index;
    return is_ok(status) ? describe(description, size) : status;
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
    return cuda_status(cudaMalloc(memory, bytes));
}

static Status release_on_device(void *memory)
{
    return cuda_status(cudaFree(memory));
}

static const Memory pinned_memory = {"pinned", allocate_pinned, release_pinned};
static const Memory device_memory = {"device", allocate_on_device, release_on_device};

static Status copy_in_stream(void *to, const void *from, size_t bytes)
{
    return cuda_status(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream));
}

static Status fill_with_nan(void *memory, size_t bytes)
{
    return cuda_status(cudaMemsetAsync(memory, 0xff, bytes, stream));
}

static Status wait_for_stream(void)
{
    return cuda_status(cudaStreamSynchronize(stream));
}

static Status pin(void *memory, size_t bytes)
{
    return cuda_status(cudaHostRegister(memory, bytes, cudaHostRegisterDefault));
}

static Status unpin(void *memory)
{
    return cuda_status(cudaHostUnregister(memory));
}

/* These two do nothing after a failure, or with no bytes. */
static void *reserve(Status *status, Buffer *buffer, const Memory *memory, size_t bytes)
{
    if (is_ok(*status))
        *status = buffer_reserve(buffer, memory, bytes);
    return buffer->address;
}

static void copy(Status *status, void *to, const void *from, size_t bytes, enum cudaMemcpyKind way)
{
    if (is_ok(*status) && bytes > 0)
        *status = cuda_status(cudaMemcpy(to, from, bytes, way));
}

static Status release_held(void)
{
    Buffer *const buffers[] = {&held.a, &held.b, &held.x, &held.infos, &held.work, &held.host_work};
    Status status = status_ok;

    for (size_t k = 0; k < sizeof buffers / sizeof buffers[0]; k++)
        status = first_error(status, buffer_free(buffers[k]));
    if (held.solver)
        status = first_error(status, solver_status(cusolverDnDestroy(held.solver)));
    if (held.blas)
        status = first_error(status, blas_status(cublasDestroy(held.blas)));
    memset(&held, 0, sizeof held);
    return status;
}

/* The stream is a blocking one, so that the clock also covers work in the default stream. */
static Status start(void **started, size_t *free_bytes)
{
    size_t total = 0;
    Status status = cuda_status(cudaStreamCreateWithFlags(&stream, cudaStreamDefault));

    *started = stream;
    reserve(&status, &pinned_infos, &pinned_memory, sizeof(Infos));
    return is_ok(status) ? cuda_status(cudaMemGetInfo(free_bytes, &total)) : status;
}

static Status stop(void)
{
    Status status = release_held();

    status = first_error(status, buffer_free(&pinned_infos));
    if (stream)
        status = first_error(status, cuda_status(cudaStreamDestroy(stream)));
    stream = NULL;
    return status;
}

static Status prepare_blas(Arguments *p)
{
    const Status status = held.blas ? status_ok : blas_status(cublasCreate(&held.blas));

    p->blas = held.blas;
    return is_ok(status) && stream ? blas_status(cublasSetStream(p->blas, stream)) : status;
}

static Status prepare_solver(Arguments *p)
{
    const Status status = held.solver ? status_ok : solver_status(cusolverDnCreate(&held.solver));

    p->solver = held.solver;
    return is_ok(status) && stream ? solver_status(cusolverDnSetStream(p->solver, stream)) : status;
}

/* Finds the routines, makes their handles, and gives them a workspace that is enough for each. */
static Status prepare_routines(const char *const *names, Arguments *p)
{
    Status status = status_ok;

    for (unsigned k = 0; names[k] && is_ok(status); k++) {
        status = routines[k]->uses_solver ? prepare_solver(p) : prepare_blas(p);
        if (is_ok(status) && routines[k]->size_workspace)
            status = routines[k]->size_workspace(routines[k]->queries[type_index(p->type)], p);
    }

    /* cuSOLVER wants a pointer even for no bytes. */
    p->work = reserve(&status, &held.work, &device_memory, max_dim(p->work_bytes, 1));
    p->host_work =
        reserve(&status, &held.host_work, &pageable_memory, max_dim(p->host_work_bytes, 1));
    return status;
}

static Status prepare(const Workload *workload)
{
    const Operation *operation = workload->operation;
    Arguments *p = &arguments;
    Status status = cuda_status(cudaSetDevice(card));

    reserve(&status, &held.infos, &device_memory, sizeof(Infos));
    if (is_ok(status))
        status = cuda_status(cudaMemsetAsync(held.infos.address, 0, sizeof(Infos), stream));
    memset(routines, 0, sizeof routines);
    for (unsigned k = 0; operation->routines[k]; k++) {
        routines[k] = vendor_routine(operation->routines[k]);
        if (!routines[k])
            return (Status){FLA_DEVICE_UNAVAILABLE, "it lacks the routine"};
    }

    *p = arguments_for(workload);
    p->a = workload->A.memory;
    p->b = workload->B.memory;
    p->x = workload->X.memory;
    if (!workload->gpu) {
        const bool needs_a = operation->start != X_STARTS_AS_A;
        const bool needs_b = operation->start != X_STARTS_AS_B || routines[0]->is_out_of_place;

        p->a = reserve(&status, &held.a, &device_memory, needs_a ? tile_bytes(workload->A) : 0);
        p->b = reserve(&status, &held.b, &device_memory, needs_b ? tile_bytes(workload->B) : 0);
        p->x = reserve(&status, &held.x, &device_memory, tile_bytes(workload->X));
    }
    return is_ok(status) ? prepare_routines(operation->routines, p) : status;
}

static Status call_routines(void)
{
    Status status = status_ok;

    for (unsigned k = 0; k < MAX_ROUTINES && routines[k] && is_ok(status); k++) {
        arguments.info = (int *)held.infos.address + k;
        status = routines[k]->call(routines[k]->functions[type_index(arguments.type)], &arguments);
    }
    return status;
}

static Status with_infos(Status status, const Infos infos)
{
    for (int k = 0; k < MAX_ROUTINES; k++)
        status = first_error(status, status_of_info(infos[k]));
    return status;
}

static Status run_with_copies(const Workload *workload, void *x)
{
    const Start from = workload->operation->start;
    const Arguments *p = &arguments;
    const size_t x_bytes = tile_bytes(workload->X);
    Infos infos = {0};
    Status status = status_ok;

    if (from != X_STARTS_AS_A)
        copy(&status, p->a, workload->A.memory, tile_bytes(workload->A), cudaMemcpyHostToDevice);
    if (from != X_STARTS_AS_B)
        copy(&status, p->b, workload->B.memory, tile_bytes(workload->B), cudaMemcpyHostToDevice);
    if (from != X_IS_OUTPUT)
        copy(&status, routines[0]->is_out_of_place ? p->b : p->x, x, x_bytes,
             cudaMemcpyHostToDevice);
    if (is_ok(status))
        status = call_routines();

    /* The handles use the default stream, so a copy to the host waits for the call. */
    copy(&status, x, p->x, x_bytes, cudaMemcpyDeviceToHost);
    if (routines[0]->uses_solver)
        copy(&status, infos, held.infos.address, sizeof infos, cudaMemcpyDeviceToHost);
    return with_infos(status, infos);
}

static Status read_infos(void)
{
    const Status status = copy_in_stream(pinned_infos.address, held.infos.address, sizeof(Infos));

    return with_infos(first_error(status, wait_for_stream()), pinned_infos.address);
}

/* If Triflame waits to return a pivot's row, the peer waits too. */
static Status run_on_device(const Workload *workload, void *x)
{
    arguments.x = x;

    const Status status = call_routines();

    return is_ok(status) && workload->operation->returns_pivot ? read_infos() : status;
}

__attribute__((visibility("default"))) const CudaPeer CUDA_PEER_SYMBOL = {
    .open = open_card,
    .with_copies = {"cuda", "cuBLAS/cuSOLVER, with copies", prepare, run_with_copies, release_held},
    .on_device = {"cuda", "cuBLAS/cuSOLVER", prepare, run_on_device, read_infos},
    .pinned_memory = &pinned_memory,
    .gpu = {start, stop, &device_memory, copy_in_stream, fill_with_nan, wait_for_stream, pin,
            unpin},
};
