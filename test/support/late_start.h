/* For tests of devices that start in the background. */
#ifndef TRIFLAME_TEST_LATE_START_H
#define TRIFLAME_TEST_LATE_START_H

#include "supermatrix/device/cuda_driver.h"
#include "supermatrix/device/devices.h"
#include "supermatrix/exec/device_startup.h"
#include "support/device.h"
#include "support/machines.h"

enum {
    LATE_ORDER = 512, /* the least at which a flat call can pay for a device */
    LATE_THREADS = 2
};

static inline Status count_two_test_cards(int *devices)
{
    const Status status = test_backend.count(devices);

    *devices = 2;
    return status;
}

static inline Status open_with_large_chunks(int index, Context **context, DeviceFacts *facts)
{
    const Status status = test_backend.open(index, context, facts);

    facts->staging_bytes = 1 << 16;
    return status;
}

/*
 * Restarts the library with its defaults, and with two test cards whose start is held. So many
 * flops in double then count as so many seconds on the cores. A test may change the back end.
 */
static inline Backend *restart_with_held_start(double flops, double seconds)
{
    static const Backend no_cards = {.count = count_no_cards};
    static Backend backend;

    test_device_reset();
    restart_with("2", NULL, "auto", NULL);
    backend = test_backend;
    backend.count = count_two_test_cards;
    backend.open = open_with_large_chunks;
    substitute_backend(KIND_CUDA, &backend);
    substitute_backend(KIND_OPENCL, &no_cards);
    substitute_running_cuda(false);
    test_device_reset();
    test_device_hold_start(true);
    flop_weight = seconds / seconds_on_cores(LATE_THREADS, DOUBLE_PRECISION, flops);
    return &backend;
}

/* The same, for the inverse of a triangle of LATE_ORDER. */
static inline Backend *restart_for_inverse(double seconds)
{
    return restart_with_held_start(pow(LATE_ORDER, 3) / 3, seconds);
}

#endif
