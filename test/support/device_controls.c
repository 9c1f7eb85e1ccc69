/* What a test sets on the test device, and reads from it. */
#include "support/device_parts.h"

Rig rig;

const Status injected_fault = {FLA_DEVICE_FAILURE, "injected fault"};

void test_device_reset(void)
{
    for (int k = 0; k < FAULT_KINDS; k++)
        rig.countdown[k] = 0;
    rig.limit = SIZE_MAX;
    rig.workspace_limit = SIZE_MAX;
    rig.free = SIZE_MAX / 2;
    rig.peak = 0;
    rig.delay = 0;
    rig.leaks = 0;
    rig.overlaps = 0;
    rig.waits = 0;
    rig.unstaged = 0;
    rig.unstaged_bytes = 0;
    rig.injected = 0;
    rig.finishes = 0;
    rig.carried = 0;
    rig.is_hollow = false;
    rig.is_start_held = false;
    test_device_pin(NULL, 0);
}

void test_device_inject(Fault fault, long nth)
{
    rig.countdown[fault] = nth;
}

void test_device_limit(size_t bytes)
{
    rig.limit = bytes;
}

void test_device_limit_workspace(size_t bytes)
{
    rig.workspace_limit = bytes;
}

void test_device_crowd(size_t bytes)
{
    rig.free = bytes;
}

void test_device_delay(unsigned microseconds)
{
    rig.delay = microseconds;
}

void test_device_hollow(void)
{
    rig.is_hollow = true;
}

void test_device_hold_start(bool is_held)
{
    rig.is_start_held = is_held;
}

void test_device_hold(Stream *stream, bool is_held)
{
    pthread_mutex_lock(&stream->card->lock);
    stream->is_held = is_held;
    pthread_cond_broadcast(&stream->card->changed);
    pthread_mutex_unlock(&stream->card->lock);
}

void test_device_capture(Stream *stream, bool is_capturing)
{
    stream->is_capturing = is_capturing;
    test_device_hold(stream, is_capturing);
}

void test_device_pin(const void *memory, size_t bytes)
{
    rig.pinned_start = (uintptr_t)memory;
    rig.pinned_end = (uintptr_t)memory + bytes;
}

TestDeviceCounts test_device_counts(void)
{
    return (TestDeviceCounts){rig.held,    rig.peak,          rig.leaks,    rig.overlaps,
                              rig.waits,   rig.unstaged,      rig.injected, rig.finishes,
                              rig.carried, rig.unstaged_bytes};
}

bool strikes(Fault fault)
{
    const bool now = atomic_fetch_sub(&rig.countdown[fault], 1) == 1;

    rig.injected += now;
    return now;
}

void require(bool condition, const char *what)
{
    if (!condition) {
        fprintf(stderr, "test device: %s\n", what);
        abort();
    }
}
