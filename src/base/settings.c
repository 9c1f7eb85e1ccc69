#include "base/settings.h"

#include <stdatomic.h>

#include "base/drop_in.h"
#include "base/error.h"

/* Zero is the default of each. */
static atomic_uint thread_count;
static atomic_bool is_queue_off, is_sorting_off, caching, work_stealing;
static atomic_int data_affinity, verbosity;
static _Atomic dim_t block_size, gpu_blocks;
static _Atomic enum {
    GPU_UNSET,
    GPU_ON,
    GPU_OFF
} gpu;

void set_queue_enabled(bool is_enabled)
{
    is_queue_off = !is_enabled;
}

FLA_Bool FLASH_Queue_get_enabled(void)
{
    return !is_queue_off;
}

FLA_Error FLASH_Queue_enable_gpu(void)
{
    gpu = GPU_ON;
    return FLA_SUCCESS;
}

FLA_Error FLASH_Queue_disable_gpu(void)
{
    gpu = GPU_OFF;
    return FLA_SUCCESS;
}

FLA_Bool FLASH_Queue_get_enabled_gpu(void)
{
    return preferred_devices() != DEVICES_NONE;
}

DeviceChoice preferred_devices(void)
{
    const DeviceChoice from_environment = settings()->devices;

    if (gpu == GPU_OFF || (drop_in_call && drop_in_call->resources != ANY_RESOURCES))
        return DEVICES_NONE;
    return gpu == GPU_ON && from_environment == DEVICES_NONE ? DEVICES_AUTO : from_environment;
}

void FLASH_Queue_set_block_size(dim_t size)
{
    if (size > INT_MAX)
        report(FLA_INVALID_BLOCKSIZE, __func__, "size is %lu, but at most %d", size, INT_MAX);
    else
        block_size = size;
    mark_obstacle(BLOCK_SIZE_OBSTACLE, block_size != 0);
}

dim_t FLASH_Queue_get_block_size(void)
{
    const dim_t chosen = block_size;

    return chosen ? chosen : settings()->block_size;
}

bool small_problems_stay_whole(void)
{
    const Settings *given = settings();

    return !block_size && !given->block_size &&
           (given->devices != DEVICES_NAMED || preferred_devices() != DEVICES_NAMED);
}

void FLASH_Queue_set_num_threads(unsigned threads)
{
    if (threads > MAX_THREADS)
        report(FLA_INVALID_VALUE, __func__, "threads is %u, but at most %d", threads, MAX_THREADS);
    else
        thread_count = threads;
}

static atomic_uint core_sharers = 1, card_sharers = 1, place_on_node, own_cores;

unsigned preferred_threads(void)
{
    const unsigned set = thread_count;
    const unsigned chosen = set ? set : settings()->threads;

    return chosen || !own_cores ? chosen : within_thread_limits(own_cores);
}

/* Users of task runtimes set OPENBLAS_NUM_THREADS to 1 on purpose, but the drop-in is a BLAS. */
unsigned within_thread_limits(unsigned threads)
{
    const Settings *given = settings();

    threads = within_limit(given->openmp_limit, threads);
    return drop_in_call ? within_limit(given->openblas_limit, threads) : threads;
}

NodeShare node_share(void)
{
    return (NodeShare){core_sharers, card_sharers, place_on_node, own_cores};
}

void set_node_share(NodeShare share)
{
    core_sharers = share.core_sharers;
    card_sharers = share.card_sharers;
    place_on_node = share.place;
    own_cores = share.cores;
}

void FLASH_Queue_set_sorting(FLA_Bool on)
{
    is_sorting_off = !on;
}

FLA_Bool FLASH_Queue_get_sorting(void)
{
    return !is_sorting_off;
}

void FLASH_Queue_set_caching(FLA_Bool on)
{
    caching = on;
}

FLA_Bool FLASH_Queue_get_caching(void)
{
    return caching;
}

void FLASH_Queue_set_work_stealing(FLA_Bool on)
{
    work_stealing = on;
}

FLA_Bool FLASH_Queue_get_work_stealing(void)
{
    return work_stealing;
}

static void choose(const char *function, const char *name, int value, int last, const char *choices,
                   atomic_int *setting)
{
    if (value < 0 || value > last)
        report(FLA_INVALID_VALUE, function, "%s is %d, not %s", name, value, choices);
    else
        *setting = value;
}

void FLASH_Queue_set_data_affinity(FLASH_Data_aff affinity)
{
    choose(__func__, "affinity", affinity, FLASH_QUEUE_AFFINITY_ROUND_ROBIN,
           "FLASH_QUEUE_AFFINITY_NONE, _2D_BLOCK_CYCLIC, _1D_ROW_BLOCK_CYCLIC, "
           "_1D_COLUMN_BLOCK_CYCLIC or _ROUND_ROBIN",
           &data_affinity);
}

FLASH_Data_aff FLASH_Queue_get_data_affinity(void)
{
    return data_affinity;
}

void FLASH_Queue_set_verbose_output(FLASH_Verbose verbose)
{
    choose(__func__, "verbose", verbose, FLASH_QUEUE_VERBOSE_GRAPHVIZ,
           "FLASH_QUEUE_VERBOSE_NONE, _READABLE or _GRAPHVIZ", &verbosity);
}

FLASH_Verbose FLASH_Queue_get_verbose_output(void)
{
    return verbosity;
}

void FLASH_Queue_set_gpu_num_blocks(dim_t blocks)
{
    gpu_blocks = blocks;
}

dim_t FLASH_Queue_get_gpu_num_blocks(void)
{
    return gpu_blocks;
}

void reset_settings(void)
{
    thread_count = 0;
    is_queue_off = is_sorting_off = caching = work_stealing = false;
    data_affinity = verbosity = 0;
    block_size = gpu_blocks = 0;
    mark_obstacle(BLOCK_SIZE_OBSTACLE, false);
    gpu = GPU_UNSET;
    forget_environment();
    forget_drop_in_warnings();
}
