#include "backends/cuda/handles.h"

#include <pthread.h>
#include <stdatomic.h>

#include "backends/cuda/driver.h"

/* What is kept for a device until its next reset, which destroys all that was created on it. */
typedef struct DeviceState {
    int device;
    void *marker; /* a pinned byte, whose range has another number after a reset */
    unsigned long long marker_range;
    cudaStream_t private_stream;
    cudaMemPool_t shared_pool;
    unsigned pool_users;
    struct DeviceState *next;
} DeviceState;

typedef struct Handle {
    cublasHandle_t blas;
    const DeviceState *owner;
    bool is_idle;
    struct Handle *next;
} Handle;

static DeviceState *states; /* the newest first */
static Handle *handles;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* Whether a variable has told cuBLAS that it may drop digits in that precision. */
static atomic_bool may_round_single, may_round_double;

static bool is_on(const char *variable)
{
    const char *value = getenv(variable);

    return value && strcmp(value, "0") != 0;
}

/*
 * cuBLAS reads these as it makes its first handle, and ignores later changes. Its other variables
 * of emulation act only together with them.
 */
static void read_environment(void)
{
    if (is_on("NVIDIA_TF32_OVERRIDE") || is_on("CUBLAS_EMULATE_SINGLE_PRECISION"))
        may_round_single = true;
    if (is_on("CUBLAS_EMULATE_DOUBLE_PRECISION"))
        may_round_double = true;
}

/* The pedantic mode overrides them all. It is slower in double, and for some sizes in single. */
static bool is_pedantic(FLA_Datatype type)
{
    return is_single(type) ? may_round_single : may_round_double;
}

Status set_math_mode(cublasHandle_t blas, FLA_Datatype type)
{
    return from_cublas(
        cublasSetMathMode(blas, is_pedantic(type) ? CUBLAS_PEDANTIC_MATH : CUBLAS_DEFAULT_MATH));
}

cublasComputeType_t compute_type_for(FLA_Datatype type)
{
    if (is_single(type))
        return is_pedantic(type) ? CUBLAS_COMPUTE_32F_PEDANTIC : CUBLAS_COMPUTE_32F;
    return is_pedantic(type) ? CUBLAS_COMPUTE_64F_PEDANTIC : CUBLAS_COMPUTE_64F;
}

static Status add_state(int device, DeviceState **added)
{
    DeviceState *state = malloc(sizeof *state);

    if (!state)
        return no_host_memory;
    *state = (DeviceState){.device = device, .next = states};

    const Status status = from_cuda(cudaHostAlloc(&state->marker, 1, cudaHostAllocDefault));

    if (!is_ok(status)) {
        free(state);
        return status;
    }
    state->marker_range = pinned_range_of(state->marker);
    *added = states = state;
    return status_ok;
}

/* The caller holds the lock. */
static Status find_state(int device, DeviceState **found)
{
    DeviceState *state = states;

    while (state && state->device != device)
        state = state->next;
    if (!state || pinned_range_of(state->marker) != state->marker_range)
        return add_state(device, found);
    *found = state;
    return status_ok;
}

static Status add_handle(const DeviceState *owner, cublasHandle_t *blas)
{
    Handle *handle = calloc(1, sizeof *handle);

    if (!handle)
        return no_host_memory;
    read_environment();

    const Status status = from_cublas(cublasCreate(&handle->blas));

    if (!is_ok(status)) {
        free(handle);
        return status;
    }
    *blas = handle->blas;
    handle->owner = owner;
    pthread_mutex_lock(&lock);
    handle->next = handles;
    handles = handle;
    pthread_mutex_unlock(&lock);
    return status_ok;
}

Status acquire_blas_handle(int device, cublasHandle_t *blas)
{
    DeviceState *state = NULL;

    pthread_mutex_lock(&lock);

    const Status status = find_state(device, &state);
    Handle *handle = handles;

    while (handle && !(handle->is_idle && handle->owner == state))
        handle = handle->next;
    if (handle) {
        handle->is_idle = false;
        *blas = handle->blas;
    }
    pthread_mutex_unlock(&lock);
    return is_ok(status) && !handle ? add_handle(state, blas) : status;
}

Status release_blas_handle(cublasHandle_t blas)
{
    const Status status = from_cublas(cublasSetStream(blas, NULL)); /* its stream may not last */

    pthread_mutex_lock(&lock);
    for (Handle *handle = handles; handle; handle = handle->next)
        handle->is_idle |= handle->blas == blas;
    pthread_mutex_unlock(&lock);
    return status;
}

Status find_private_stream(int device, cudaStream_t *stream)
{
    DeviceState *state = NULL;

    pthread_mutex_lock(&lock);

    Status status = find_state(device, &state);

    if (state && !state->private_stream)
        status =
            from_cuda(cudaStreamCreateWithFlags(&state->private_stream, cudaStreamNonBlocking));
    *stream = state ? state->private_stream : NULL;
    pthread_mutex_unlock(&lock);
    return status;
}

Status acquire_shared_pool(int device, cudaMemPool_t *pool)
{
    DeviceState *state = NULL;

    pthread_mutex_lock(&lock);

    Status status = find_state(device, &state);

    if (state && !state->shared_pool)
        status = cuda_create_pool(device, &state->shared_pool);
    *pool = state ? state->shared_pool : NULL;
    if (*pool)
        state->pool_users++;
    pthread_mutex_unlock(&lock);
    return status;
}

Status release_shared_pool(cudaMemPool_t pool)
{
    Status status = status_ok;

    pthread_mutex_lock(&lock);
    for (DeviceState *state = states; state; state = state->next) {
        if (state->shared_pool == pool && --state->pool_users == 0) {
            status = from_cuda(cudaMemPoolDestroy(pool));
            state->shared_pool = NULL;
        }
    }
    pthread_mutex_unlock(&lock);
    return status;
}
