#include "supermatrix/preferences.h"

#include <stdatomic.h>

#include "base/error.h"

typedef enum Switch {
    UNSET,
    ON,
    OFF
} Switch;

static atomic_uint thread_count;
static _Atomic Switch queue, gpu;

static FLA_Error turn(_Atomic Switch *setting, Switch position)
{
    *setting = position;
    return FLA_SUCCESS;
}

FLA_Error FLASH_Queue_enable(void)
{
    return turn(&queue, ON);
}

FLA_Error FLASH_Queue_disable(void)
{
    return turn(&queue, OFF);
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

    if (gpu == OFF)
        return DEVICES_NONE;
    return gpu == ON && from_environment == DEVICES_NONE ? DEVICES_AUTO : from_environment;
}

void FLASH_Queue_set_num_threads(unsigned threads)
{
    if (threads > MAX_THREADS)
        report(FLA_INVALID_VALUE, __func__, "threads is %u, but at most %d", threads, MAX_THREADS);
    else
        thread_count = threads;
}

unsigned preferred_threads(void)
{
    const unsigned chosen = thread_count;

    return chosen ? chosen : settings()->threads;
}

void forget_preferences(void)
{
    thread_count = 0;
    queue = UNSET;
    gpu = UNSET;
    settings_forget();
}
