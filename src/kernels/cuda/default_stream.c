/* The legacy default stream of each device, with what our routines need beside it. */
#include <pthread.h>

#include "kernels/cuda/module.h"

/* Kept until the process ends, since work may be queued on it at any time. */
typedef struct Shared {
    Stream stream; /* first, so that the stream leads back here */
    int device;
    int *pivot;
    pthread_mutex_t in_use;
    struct Shared *next;
} Shared;

static Shared *all_shared;
static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;

static Shared *shared_for(int device)
{
    pthread_mutex_lock(&list_lock);

    Shared *shared = all_shared;

    while (shared && shared->device != device)
        shared = shared->next;
    if (!shared) {
        shared = malloc(sizeof *shared);
        if (shared) {
            *shared = (Shared){.stream.queue = cudaStreamLegacy,
                               .device = device,
                               .in_use = PTHREAD_MUTEX_INITIALIZER,
                               .next = all_shared};
            all_shared = shared;
        }
    }
    pthread_mutex_unlock(&list_lock);
    return shared;
}

/* What an earlier try created stays. A new cuBLAS handle uses the default stream. */
static Status complete(Shared *shared)
{
    Status status = all_well;

    if (!shared->stream.pool)
        status = cuda_create_pool(shared->device, &shared->stream.pool);
    if (is_ok(status) && !shared->stream.blas)
        status = from_cublas(cublasCreate(&shared->stream.blas));
    if (is_ok(status) && !shared->pivot)
        status =
            from_cuda(cudaHostAlloc((void **)&shared->pivot, sizeof(int), cudaHostAllocMapped));
    return status;
}

Status cuda_borrow_stream(Stream **stream, int **pivot)
{
    int device = 0;
    Status status = from_cuda(cudaGetDevice(&device));

    if (!is_ok(status))
        return status;

    Shared *shared = shared_for(device);

    if (!shared)
        return no_host_memory;
    pthread_mutex_lock(&shared->in_use);
    status = complete(shared);
    if (!is_ok(status))
        pthread_mutex_unlock(&shared->in_use);
    *stream = &shared->stream;
    *pivot = shared->pivot;
    return status;
}

void cuda_return_stream(Stream *stream)
{
    pthread_mutex_unlock(&((Shared *)stream)->in_use);
}
