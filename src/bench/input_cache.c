#include "bench/input_cache.h"

#include "base/memory.h"
#include "bench/parallel.h"

enum {
    HUGE_PAGE = 2 << 20,
    HOST_BURST_FLOPS = 100000,
    LARGEST_HOST_BURST = 64,
    DEVICE_BURST_BYTES = 256 << 20,
    LARGEST_DEVICE_BURST = 128
};

/* All that the numbers of an input depend on. */
typedef struct Key {
    dim_t m, n, members;
    size_t origin;
    FLA_Datatype type;
    Structure structure;
    FLA_Uplo uplo;
    FLA_Diag diag;
} Key;

struct Input {
    Key key;
    Buffer host, device;
    Input *next;
};

static Key key_of_a(const InputCache *cache, const Workload *workload)
{
    const Structure structure = workload->operation->a;
    const bool has_file = is_object(cache->file);
    const bool has_one_triangle = structure == BANDED || has_full_a(workload);
    Key key = {workload->A.m, workload->A.n, members_of(workload->args), .type = workload->A.type,
               .structure =
                   has_file || has_one_triangle || structure == SCRAMBLED ? structure : GENERAL};

    if (has_one_triangle) {
        key.uplo = workload->args.uplo;
        key.diag = has_file || structure != BANDED ? workload->args.diag : FLA_NONUNIT_DIAG;
    }
    return key;
}

static Key key_of_b(const Workload *workload)
{
    return (Key){workload->B.m,           workload->B.n,    members_of(workload->args),
                 tile_bytes(workload->A), workload->B.type, .structure = PANEL};
}

/* Asks for huge pages, since page faults would take longer than filling the memory. */
static Status allocate_huge(size_t bytes, void **memory)
{
    const size_t alignment = bytes < HUGE_PAGE ? (size_t)sysconf(_SC_PAGESIZE) : HUGE_PAGE;
    const size_t rounded = divide_up(bytes, alignment) * alignment;

    *memory = aligned_alloc(alignment, rounded);
    if (*memory && alignment == HUGE_PAGE)
        prefer_huge_pages(*memory, rounded);
    return *memory ? status_ok : out_of_memory;
}

/* For the host's copies of what is on a device. */
static const Memory huge_memory = {"pageable", allocate_huge, release_pageable};

/* Moves the input to the front of the list. A new one has no memory yet. NULL if that fails. */
static Input *move_to_front(InputCache *cache, Key key)
{
    Input **link = &cache->inputs;

    while (*link && memcmp(&(*link)->key, &key, sizeof key) != 0)
        link = &(*link)->next;

    Input *input = *link ? *link : calloc(1, sizeof *input);

    if (!input)
        return NULL;
    *link = input->next;
    input->key = key;
    input->next = cache->inputs;
    cache->inputs = input;
    return input;
}

static Status empty(Input *input)
{
    const Status status = buffer_free(&input->device);

    return first_error(status, buffer_free(&input->host));
}

/* Frees the inputs that do not fit in the budget, except for the first `spared`. */
static Status evict(InputCache *cache, unsigned spared, size_t budget)
{
    Status status = status_ok;
    size_t kept = 0;
    unsigned count = 0;

    for (Input **link = &cache->inputs; *link; count++) {
        Input *input = *link;
        const Key key = input->key;
        const size_t bytes = key.m * key.n * key.members * type_size(key.type);

        if (count < spared || kept + bytes < budget) {
            kept += bytes;
            link = &input->next;
        } else {
            *link = input->next;
            status = first_error(status, empty(input));
            free(input);
        }
    }
    return status;
}

/* Makes the distinct members on the host, and repeats them where the implementations read them. */
static Status fill(InputCache *cache, const Input *input, bool is_a, size_t period)
{
    char *host = input->host.address;

    if (is_a)
        workload_make_a(&cache->host_copy, cache->file);
    else
        workload_make_b(&cache->host_copy);
    if (cache->gpu)
        return gpu_repeat(cache->gpu, input->device.address, host, period, input->device.bytes);
    parallel_repeat(host + period, host, period, input->host.bytes - period);
    return status_ok;
}

/* Gives the workload its A or its B, which is made and uploaded if it is new. */
static Status fetch(InputCache *cache, Input *input, Workload *workload, bool is_a)
{
    Tile *tile = is_a ? &workload->A : &workload->B;
    const size_t bytes = operand_bytes(workload, *tile);
    const size_t period = distinct_members(workload->args) * tile_bytes(*tile);
    const bool is_new = input->host.bytes < period;

    /* Pinning is slow, and no implementation sees the input that X is a copy of. */
    const bool is_seen = workload->operation->start != (is_a ? X_STARTS_AS_A : X_STARTS_AS_B);
    Status status = cache->gpu ? buffer_reserve(&input->host, &huge_memory, period)
                    : is_seen  ? buffer_reserve(&input->host, cache->memory, bytes)
                               : buffer_reserve(&input->host, &pageable_memory, period);

    if (is_ok(status) && cache->gpu)
        status = buffer_reserve(&input->device, cache->memory, bytes);
    tile->memory = cache->gpu ? input->device.address : input->host.address;
    (is_a ? &cache->host_copy.A : &cache->host_copy.B)->memory = input->host.address;
    if (is_new && is_ok(status))
        status = fill(cache, input, is_a, period);
    return is_ok(status) ? status : first_error(status, empty(input));
}

static Status free_download(InputCache *cache)
{
    const Status status = cache->gpu && cache->download_is_pinned
                              ? cache->gpu->unpin(cache->download.address)
                              : status_ok;

    cache->download_is_pinned = false;
    return first_error(status, buffer_free(&cache->download));
}

/* Pinning pages that many threads have touched is several times as fast as allocating pinned. */
static Status grow_download(InputCache *cache, size_t bytes)
{
    Status status = free_download(cache);

    if (is_ok(status))
        status = buffer_reserve(&cache->download, &huge_memory, bytes);
    if (!is_ok(status))
        return status;
    parallel_repeat(cache->download.address, NULL, bytes, bytes);

    /* If pinning fails, downloads are only slower. */
    cache->download_is_pinned = is_ok(cache->gpu->pin(cache->download.address, bytes));
    return status_ok;
}

static Status free_all(InputCache *cache)
{
    Status status = buffer_free(&cache->results);

    status = first_error(status, free_download(cache));
    return first_error(status, evict(cache, 0, 0));
}

/* A batch may run at the speed of memory, so a burst of 1 ms needs room for gigabytes. */
static dim_t longest_burst(const InputCache *cache, const Workload *workload)
{
    const size_t bytes = max_dim(DEVICE_BURST_BYTES, workload->args.batch ? cache->budget / 16 : 0);

    if (cache->gpu)
        return min_dim(divide_up(bytes, workload->result_stride), LARGEST_DEVICE_BURST);
    return (dim_t)fmin(ceil(HOST_BURST_FLOPS / workload_flops(workload)), LARGEST_HOST_BURST);
}

static Status reserve_results(InputCache *cache, Workload *workload)
{
    Status status = workload_add_auxiliary(workload);

    workload->result_count = longest_burst(cache, workload);
    if (is_ok(status))
        status = buffer_reserve(&cache->results, cache->memory,
                                workload->result_count * workload->result_stride);
    if (is_ok(status) && cache->gpu && cache->download.bytes < workload->result_stride)
        status = grow_download(cache, workload->result_stride);
    workload->X.memory = cache->results.address;
    cache->host_copy.X.memory = cache->download.address;
    cache->host_copy.auxiliary = workload->auxiliary;
    return status;
}

Status input_cache_workload(InputCache *cache, const Operation *operation, Case args,
                            Workload *workload)
{
    Status status = cache->gpu ? status_ok : free_all(cache);

    *workload = cache->host_copy = workload_shapes(operation, args);
    if (!fits_on_host(workload, 1))
        return out_of_memory;
    workload->memory = cache->memory;
    workload->gpu = cache->gpu;
    workload->stream = cache->stream;
    workload->on_host = cache->gpu ? &cache->host_copy : NULL;

    Input *a = move_to_front(cache, key_of_a(cache, workload));
    Input *b = a ? move_to_front(cache, key_of_b(workload)) : NULL;

    if (!b)
        return out_of_memory;
    status = first_error(status, evict(cache, 2, cache->budget));
    if (is_ok(status))
        status = fetch(cache, a, workload, true);
    if (is_ok(status))
        status = fetch(cache, b, workload, false);
    return is_ok(status) ? reserve_results(cache, workload) : status;
}

Status input_cache_open(InputCache *cache)
{
    size_t device_bytes = 0;
    const Status status = cache->gpu ? cache->gpu->start(&cache->stream, &device_bytes) : status_ok;

    /* The rest is for the results, and for the implementations' workspace. */
    cache->budget = min_dim((size_t)host_bytes(), device_bytes) / 3;
    return status;
}

Status input_cache_close(InputCache *cache)
{
    const Status status = free_all(cache);

    return cache->gpu ? first_error(status, cache->gpu->stop()) : status;
}
