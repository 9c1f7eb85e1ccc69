/* cuBLAS and cuSOLVER as a contender: whole matrices in, one call, and the result out. */
#include "bench/contender.h"
#include "bench/cuda/resident.h"
#include "bench/cuda/vendor.h"

static int card;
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

    /* The runtime would call an absent driver too old. */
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

/* These two do nothing after a failure, or with no bytes. */
static void allocate(Status *status, size_t bytes, void **memory)
{
    if (is_ok(*status) && bytes > 0)
        *status = cuda_status(cudaMalloc(memory, bytes));
}

static void copy(Status *status, void *to, const void *from, size_t bytes, enum cudaMemcpyKind way)
{
    if (is_ok(*status) && bytes > 0)
        *status = cuda_status(cudaMemcpy(to, from, bytes, way));
}

static Status allocate_workspace(const VendorRoutine *routine, Arguments *p)
{
    Status status = routine->size_workspace(p);

    /* cuSOLVER wants a pointer even for no bytes. */
    allocate(&status, max_dim(p->work_bytes, 1), &p->work);
    p->host_work = malloc(max_dim(p->host_work_bytes, 1));
    return first_error(status, p->host_work ? status_ok
                                            : (Status){FLA_OUT_OF_MEMORY, "out of host memory"});
}

static Status prepare(const Workload *workload)
{
    const VendorRoutine *routine = &vendor_routines[workload->index];
    const Start start = workload->operation->start;
    Arguments *p = &arguments;
    Status status = cuda_status(cudaSetDevice(card));

    *p = arguments_for(workload);
    if (is_ok(status))
        status = blas_status(cublasCreate(&p->blas));
    if (is_ok(status) && routine->sets_info)
        status = solver_status(cusolverDnCreate(&p->solver));
    if (start != X_STARTS_AS_A)
        allocate(&status, tile_bytes(workload->A), &p->a);
    if (start != X_STARTS_AS_B || routine->is_out_of_place)
        allocate(&status, tile_bytes(workload->B), &p->b);
    allocate(&status, tile_bytes(workload->X), &p->x);
    allocate(&status, sizeof(int[MAX_INFOS]), &p->info);
    if (is_ok(status))
        status = cuda_status(cudaMemset(p->info, 0, sizeof(int[MAX_INFOS])));
    return is_ok(status) && routine->size_workspace ? allocate_workspace(routine, p) : status;
}

static Status solve(const Workload *workload, void *x)
{
    const VendorRoutine *routine = &vendor_routines[workload->index];
    const Start start = workload->operation->start;
    const Arguments *p = &arguments;
    const size_t x_bytes = tile_bytes(workload->X);
    int info[MAX_INFOS] = {0};
    Status status = status_ok;

    if (start != X_STARTS_AS_A)
        copy(&status, p->a, workload->A.memory, tile_bytes(workload->A), cudaMemcpyHostToDevice);
    if (start != X_STARTS_AS_B)
        copy(&status, p->b, workload->B.memory, tile_bytes(workload->B), cudaMemcpyHostToDevice);
    if (start != X_IS_OUTPUT)
        copy(&status, routine->is_out_of_place ? p->b : p->x, x, x_bytes, cudaMemcpyHostToDevice);
    if (is_ok(status))
        status = routine->call(p);

    /* The handles use the default stream, so a copy to the host waits for the call. */
    copy(&status, x, p->x, x_bytes, cudaMemcpyDeviceToHost);
    if (routine->sets_info)
        copy(&status, info, p->info, sizeof info, cudaMemcpyDeviceToHost);
    for (int k = 0; k < MAX_INFOS; k++)
        status = first_error(status, status_of_info(info[k]));
    return status;
}

static Status finish(void)
{
    const Arguments *p = &arguments;
    void *const buffers[] = {p->a, p->b, p->x, p->work, p->info};
    Status status = status_ok;

    for (size_t k = 0; k < sizeof buffers / sizeof buffers[0]; k++)
        status = first_error(status, cuda_status(cudaFree(buffers[k])));
    free(p->host_work);
    if (p->solver)
        status = first_error(status, solver_status(cusolverDnDestroy(p->solver)));
    if (p->blas)
        status = first_error(status, blas_status(cublasDestroy(p->blas)));
    return status;
}

__attribute__((visibility("default"))) const CudaPeer CUDA_PEER_SYMBOL = {
    .open = open_card,
    .contender = {"cuda", "cuBLAS/cuSOLVER, with copies", prepare, solve, finish},
    .pinned_memory = {"pinned", allocate_pinned, release_pinned},
    .card = &cuda_card,
    .on_card = &resident_contender,
};
