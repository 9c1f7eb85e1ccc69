/*
 * A device made of host memory. Its thread runs the streams in random order and late, so a missing
 * event shows as a wrong result. Its addresses are handles, and its memory is NaN until written.
 * Cards 0 and 1 are peers, as are 2 and 3, and so on. Card 2 says that its waits are slow. Every
 * card claims to be faster than any cores. Between two events of one stream, its clock counts only
 * the bytes copied, so that the test of a link does not depend on the machine's load.
 */
#ifndef TRIFLAME_TEST_DEVICE_H
#define TRIFLAME_TEST_DEVICE_H

#include "backends/backend.h"
#include "kernels/kernel.h"

enum {
    TEST_CARDS = 8
};

typedef enum Fault {
    FAULT_OPEN, /* any step of starting a device */
    FAULT_ALLOCATE,
    FAULT_UPLOAD,
    FAULT_DOWNLOAD,
    FAULT_KERNEL,
    FAULT_EVENT,
    FAULT_WORKSPACE,
    FAULT_KINDS
} Fault;

typedef struct TestDeviceCounts {
    size_t held, peak;      /* bytes of the cache: now over all cards, and at most on any one */
    unsigned long leaks;    /* whatever was still there when a card was closed */
    unsigned long overlaps; /* copies issued while a kernel was waiting in another stream */
    unsigned long waits;    /* on events */
    unsigned long unstaged; /* copies straight from or to the array that was pinned */
    unsigned long injected; /* faults that have struck */
    unsigned long finishes; /* waits of the host for a stream */
    size_t carried;         /* bytes, to and from the host */
    size_t unstaged_bytes;
} TestDeviceCounts;

extern const Backend test_backend;

/* The `count` of a back end that finds nothing. */
Status count_no_cards(int *devices);

/* Clears the faults, the counts and the pinned array, and restores the defaults. */
void test_device_reset(void);

/* Call number `nth` of that kind from now, counting from 1, fails. */
void test_device_inject(Fault fault, long nth);

/* What one card can allocate, whatever it claims to have free. */
void test_device_limit(size_t bytes);
void test_device_limit_workspace(size_t bytes); /* on all cards together */

/* What other programs have left, for blocks and workspace together. A card admits to this. */
void test_device_crowd(size_t bytes);

/* The longest pause before each step. */
void test_device_delay(unsigned microseconds);

/* Until the next reset, new memory takes no room and steps do nothing, so any size is quick. */
void test_device_hollow(void);

/* While this is on, a start of the devices waits before it counts the cards. */
void test_device_hold_start(bool is_held);

/* A stream that is held starts nothing. */
void test_device_hold(Stream *stream, bool is_held);

/* Holds a stream too, and stops the test at whatever would invalidate a capture in CUDA. */
void test_device_capture(Stream *stream, bool is_capturing);

void test_device_pin(const void *memory, size_t bytes);

TestDeviceCounts test_device_counts(void);

/* Of the handles for the program's streams: those that exist, and their moves so far. */
unsigned long test_device_handles(void);
unsigned long test_device_moves(void);

/* For kernels of the tests' own: queues `body`, which gets tiles in host memory. */
typedef void KernelBody(const Arguments *arguments, const Tile tiles[], int *pivot);
Status test_device_run(const KernelContext *context, KernelBody *body, const Arguments *arguments,
                       const Tile tiles[], unsigned count);

#endif
