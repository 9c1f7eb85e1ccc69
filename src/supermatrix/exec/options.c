#include "supermatrix/exec/options.h"

#include <stdatomic.h>

#include "backends/cpu/openblas.h"
#include "base/drop_in.h"
#include "base/error.h"
#include "supermatrix/graph/region.h"
#include "supermatrix/trace/counters.h"

typedef enum Switch {
    UNSET,
    ON,
    OFF
} Switch;

static atomic_uint thread_count;
static _Atomic Switch queue, gpu, sorting, caching, work_stealing;
static atomic_int data_affinity, verbosity;
static _Atomic dim_t gpu_blocks;

static FLA_Error turn(_Atomic Switch *setting, Switch position)
{
    *setting = position;
    return FLA_SUCCESS;
}

FLA_Error FLASH_Queue_enable(void)
{
    return inside_region() ? FLA_FAILURE : turn(&queue, ON);
}

FLA_Error FLASH_Queue_disable(void)
{
    return inside_region() ? FLA_FAILURE : turn(&queue, OFF);
}

FLA_Bool FLASH_Queue_get_enabled(void)
{
    return queue != OFF;
}

FLA_Error FLASH_Queue_enable_gpu(void)
{
    return turn(&gpu, ON);
}

FLA_Error FLASH_Queue_disable_gpu(void)
{
    return turn(&gpu, OFF);
}

FLA_Bool FLASH_Queue_get_enabled_gpu(void)
{
    return preferred_devices() != DEVICES_NONE;
}

DeviceChoice preferred_devices(void)
{
    const DeviceChoice from_environment = settings()->devices;

    if (gpu == OFF || (drop_in_call && drop_in_call->resources != ANY_RESOURCES))
        return DEVICES_NONE;
    return gpu == ON && from_environment == DEVICES_NONE ? DEVICES_AUTO : from_environment;
}

void FLASH_Queue_set_num_threads(unsigned threads)
{
    if (threads > MAX_THREADS) {
        report(FLA_INVALID_VALUE, __func__, "threads is %u, but at most %d", threads, MAX_THREADS);
        return;
    }
    thread_count = threads;
    openblas_prefer_threads(threads);
}

unsigned preferred_threads(void)
{
    const unsigned chosen = thread_count;

    return chosen ? chosen : settings()->threads;
}

/* Users of task runtimes set OPENBLAS_NUM_THREADS to 1 on purpose, but the drop-in is a BLAS. */
unsigned within_thread_limits(unsigned threads)
{
    const Settings *given = settings();

    threads = within_limit(given->openmp_limit, threads);
    return drop_in_call ? within_limit(given->openblas_limit, threads) : threads;
}

void FLASH_Queue_set_sorting(FLA_Bool on)
{
    turn(&sorting, on ? ON : OFF);
}

FLA_Bool FLASH_Queue_get_sorting(void)
{
    return sorting != OFF;
}

void FLASH_Queue_set_caching(FLA_Bool on)
{
    turn(&caching, on ? ON : OFF);
}

FLA_Bool FLASH_Queue_get_caching(void)
{
    return caching == ON;
}

void FLASH_Queue_set_work_stealing(FLA_Bool on)
{
    turn(&work_stealing, on ? ON : OFF);
}

FLA_Bool FLASH_Queue_get_work_stealing(void)
{
    return work_stealing == ON;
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

void forget_options(void)
{
    FLASH_Queue_set_num_threads(0);
    queue = gpu = sorting = caching = work_stealing = UNSET;
    data_affinity = verbosity = 0;
    gpu_blocks = 0;
    forget_counters();
    settings_forget();
}
