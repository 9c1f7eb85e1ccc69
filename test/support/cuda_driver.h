/*
 * NVIDIA's driver by name, so that a test can act as a CUDA program and still build without CUDA.
 */
#ifndef TRIFLAME_TEST_CUDA_DRIVER_H
#define TRIFLAME_TEST_CUDA_DRIVER_H

#include <dlfcn.h>
#include <unistd.h>

#include "supermatrix/exec/runtime_info.h"
#include "support/testing.h"

static inline void *driver_function(const char *name)
{
    void *function = dlsym(dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD), name);

    assert_non_null(function);
    return function;
}

/* Makes card 0 current for the thread, and starts no device. Skips the test if there is no GPU. */
static inline void use_primary_context(void)
{
    const Backend *backend = NULL;
    const Status status = backend_alone(KIND_CUDA, &backend);
    void *context = NULL;

    if (!is_ok(status) &&
        (access("/dev/nvidiactl", F_OK) != 0 || strstr(status.cause, "not built")))
        skip_because("there is no GPU");
    assert_success(status.code);

    int (*retain)(void **, int) = driver_function("cuDevicePrimaryCtxRetain");
    int (*set_current)(void *) = driver_function("cuCtxSetCurrent");

    assert_int_equal(retain(&context, 0), 0);
    assert_int_equal(set_current(context), 0);
}

#endif
