#include "backends/cuda/driver.h"

#include <cuda.h>
#include <dlfcn.h>
#include <pthread.h>

static struct {
    __typeof__(cuCtxGetCurrent) *get_context;
    __typeof__(cuCtxSetCurrent) *set_context;
    __typeof__(cuThreadExchangeStreamCaptureMode) *exchange_capture_mode;
    __typeof__(cuPointerGetAttributes) *describe_pointer;
    __typeof__(cuGetErrorString) *describe_error;
} driver;

static const Status no_driver = {FLA_DEVICE_UNAVAILABLE, "the NVIDIA driver cannot be loaded"};

static void load_driver(void)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW);

    if (!library)
        return;
    driver.get_context = dlsym(library, "cuCtxGetCurrent");
    driver.set_context = dlsym(library, "cuCtxSetCurrent");
    driver.exchange_capture_mode = dlsym(library, "cuThreadExchangeStreamCaptureMode");
    driver.describe_pointer = dlsym(library, "cuPointerGetAttributes");
    driver.describe_error = dlsym(library, "cuGetErrorString");
}

static bool has_driver(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, load_driver);
    return driver.get_context && driver.set_context && driver.exchange_capture_mode &&
           driver.describe_pointer && driver.describe_error;
}

static Status from_driver(CUresult error)
{
    const char *cause = NULL;

    if (error == CUDA_SUCCESS)
        return status_ok;
    if (driver.describe_error(error, &cause) != CUDA_SUCCESS)
        cause = "an unknown error in the NVIDIA driver";
    return (Status){FLA_DEVICE_FAILURE, cause};
}

Status current_context(void **context)
{
    CUcontext current = NULL;
    const Status status = has_driver() ? from_driver(driver.get_context(&current)) : no_driver;

    *context = current;
    return status;
}

Status restore_context(void *context)
{
    return has_driver() ? from_driver(driver.set_context(context)) : no_driver;
}

static Status exchange_capture_mode(CUstreamCaptureMode *mode)
{
    return has_driver() ? from_driver(driver.exchange_capture_mode(mode)) : no_driver;
}

Status relax_capture_mode(int *previous)
{
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    const Status status = exchange_capture_mode(&mode);

    *previous = (int)mode;
    return status;
}

Status restore_capture_mode(int mode)
{
    return exchange_capture_mode(&(CUstreamCaptureMode){(CUstreamCaptureMode)mode});
}

unsigned long long pinned_range_of(const void *byte)
{
    CUpointer_attribute asked[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                                   CU_POINTER_ATTRIBUTE_BUFFER_ID};
    unsigned type = 0;
    unsigned long long range = 0;

    if (!has_driver() || driver.describe_pointer(2, asked, (void *[]){&type, &range},
                                                 (CUdeviceptr)byte) != CUDA_SUCCESS)
        return 0;
    return type == CU_MEMORYTYPE_HOST ? range : 0;
}
