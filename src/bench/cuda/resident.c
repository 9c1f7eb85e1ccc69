#include "bench/cuda/resident.h"

#include "bench/cuda/vendor.h"

/* From start to stop. The handles are made when a workload first needs them. */
static struct {
    cudaStream_t stream;
    cublasHandle_t blas;
    cusolverDnHandle_t solver;
    void *work, *host_work;
    size_t work_bytes, host_work_bytes;
    void *info, *host_info;
} kept;

static Arguments arguments;

static Status allocate(size_t bytes, void **memory)
{
    const Status status = cuda_status(cudaMalloc(memory, bytes));

    if (!is_ok(status))
        *memory = NULL;
    return status;
}

static Status release(void *memory)
{
    return cuda_status(cudaFree(memory));
}

static Status copy(void *to, const void *from, size_t bytes)
{
    return cuda_status(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, kept.stream));
}

static Status fill_with_nan(void *memory, size_t bytes)
{
    return cuda_status(cudaMemsetAsync(memory, 0xff, bytes, kept.stream));
}

static Status wait_for_stream(void)
{
    return cuda_status(cudaStreamSynchronize(kept.stream));
}

static Status pin(void *memory, size_t bytes)
{
    return cuda_status(cudaHostRegister(memory, bytes, cudaHostRegisterDefault));
}

static Status unpin(void *memory)
{
    return cuda_status(cudaHostUnregister(memory));
}

/* A blocking stream, so that no work that a routine puts in the default stream escapes the clock.
 */
static Status start(void **stream, size_t *free_bytes)
{
    size_t total = 0;
    Status status = cuda_status(cudaStreamCreateWithFlags(&kept.stream, cudaStreamDefault));

    *stream = kept.stream;
    if (is_ok(status))
        status = allocate(sizeof(int[MAX_INFOS]), &kept.info);
    if (is_ok(status))
        status = cuda_status(
            cudaHostAlloc(&kept.host_info, sizeof(int[MAX_INFOS]), cudaHostAllocDefault));
    return is_ok(status) ? cuda_status(cudaMemGetInfo(free_bytes, &total)) : status;
}

static Status stop(void)
{
    Status status = release(kept.work);

    status = first_error(status, release(kept.info));
    free(kept.host_work);
    if (kept.host_info)
        status = first_error(status, cuda_status(cudaFreeHost(kept.host_info)));
    if (kept.solver)
        status = first_error(status, solver_status(cusolverDnDestroy(kept.solver)));
    if (kept.blas)
        status = first_error(status, blas_status(cublasDestroy(kept.blas)));
    if (kept.stream)
        status = first_error(status, cuda_status(cudaStreamDestroy(kept.stream)));
    memset(&kept, 0, sizeof kept);
    return status;
}

const Card cuda_card = {
    .start = start,
    .stop = stop,
    .memory = {"device", allocate, release},
    .copy = copy,
    .fill_with_nan = fill_with_nan,
    .wait = wait_for_stream,
    .pin = pin,
    .unpin = unpin,
};

static Status ready_blas(void)
{
    const Status status = kept.blas ? status_ok : blas_status(cublasCreate(&kept.blas));

    return is_ok(status) ? blas_status(cublasSetStream(kept.blas, kept.stream)) : status;
}

static Status ready_solver(void)
{
    const Status status = kept.solver ? status_ok : solver_status(cusolverDnCreate(&kept.solver));

    return is_ok(status) ? solver_status(cusolverDnSetStream(kept.solver, kept.stream)) : status;
}

/* cuSOLVER wants a pointer even for no bytes. */
static Status grow_workspace(size_t bytes, size_t host_bytes)
{
    Status status = status_ok;

    if (!kept.work || kept.work_bytes < bytes) {
        status = release(kept.work);
        kept.work_bytes = max_dim(bytes, 1);
        status = first_error(status, allocate(kept.work_bytes, &kept.work));
    }
    if (!kept.host_work || kept.host_work_bytes < host_bytes) {
        free(kept.host_work);
        kept.host_work_bytes = max_dim(host_bytes, 1);
        kept.host_work = malloc(kept.host_work_bytes);
    }
    return first_error(status, kept.host_work ? status_ok : out_of_memory);
}

static Status prepare(const Workload *workload)
{
    const VendorRoutine *routine = &vendor_routines[workload->index];
    Arguments *p = &arguments;
    Status status = cuda_status(cudaMemsetAsync(kept.info, 0, sizeof(int[MAX_INFOS]), kept.stream));

    if (is_ok(status))
        status = routine->sets_info ? ready_solver() : ready_blas();
    *p = arguments_for(workload);
    p->blas = kept.blas;
    p->solver = kept.solver;
    p->a = workload->A.memory;
    p->b = workload->B.memory;
    p->x = workload->X.memory;
    p->info = kept.info;
    if (is_ok(status) && routine->size_workspace)
        status = routine->size_workspace(p);
    if (is_ok(status))
        status = grow_workspace(p->work_bytes, p->host_work_bytes);
    p->work = kept.work;
    p->host_work = kept.host_work;
    return status;
}

static Status read_info(void)
{
    const int *info = kept.host_info;
    Status status = copy(kept.host_info, kept.info, sizeof(int[MAX_INFOS]));

    status = first_error(status, wait_for_stream());
    for (int k = 0; k < MAX_INFOS; k++)
        status = first_error(status, status_of_info(info[k]));
    return status;
}

/* Where Triflame waits to return a pivot's row, so does the peer. */
static Status solve(const Workload *workload, void *x)
{
    const OperationIndex index = workload->index;

    arguments.x = x;

    const Status status = vendor_routines[index].call(&arguments);

    return is_ok(status) && (index == TRINV || index == CHOL || index == SPDINV) ? read_info()
                                                                                 : status;
}

const Contender resident_contender = {"cuda", "cuBLAS/cuSOLVER", prepare, solve, read_info};
