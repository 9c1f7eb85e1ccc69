/* The places where an operation must give the same answers. */
#ifndef TRIFLAME_TEST_MACHINES_H
#define TRIFLAME_TEST_MACHINES_H

#include "supermatrix/exec/runtime_info.h"
#include "support/testing.h"

typedef struct Machine {
    const char *devices, *memory; /* as the environment gives them */
    bool is_simulated;
    DeviceKind kind;
} Machine;

extern Machine the_cpu, one_test_device, three_cramped_test_devices, one_gpu, a_cramped_gpu_twice;

/* PoCL's, unless there is a card. The tests use the types of TRIFLAME_TEST_OPENCL_TYPES there. */
extern Machine one_opencl_device, two_cramped_opencl_devices;

/* Here small flat calls skip the plan, and make no tasks. */
extern Machine the_cpu_without_blocks;

/* Entries for a list of cmocka tests. The test gets its Machine as the state. */
#define ON_MACHINE(test, machine)                                                                  \
    {                                                                                              \
#test " on " #machine, test, NULL, NULL, &(machine)                                        \
    }
#define ON_SIMULATED_MACHINES(test)                                                                \
    ON_MACHINE(test, the_cpu), ON_MACHINE(test, one_test_device),                                  \
        ON_MACHINE(test, three_cramped_test_devices)
#define ON_REAL_DEVICES(test)                                                                      \
    ON_MACHINE(test, one_gpu), ON_MACHINE(test, a_cramped_gpu_twice),                              \
        ON_MACHINE(test, two_cramped_opencl_devices)
#define ON_REAL_MACHINES(test) ON_MACHINE(test, the_cpu), ON_REAL_DEVICES(test)
#define ON_EVERY_MACHINE(test) ON_SIMULATED_MACHINES(test), ON_REAL_DEVICES(test)

/* For what keeps its arrays in one memory. */
#define ON_BOTH_CARDS(test)  ON_MACHINE(test, one_test_device), ON_MACHINE(test, one_gpu)
#define ON_EVERY_CARD(test)  ON_BOTH_CARDS(test), ON_MACHINE(test, one_opencl_device)
#define IN_EVERY_SPACE(test) ON_MACHINE(test, the_cpu), ON_BOTH_CARDS(test)

enum {
    TEST_BLOCK = 8 /* a cramped device holds four such blocks of the largest type */
};

/* Restarts the library there, with blocks of TEST_BLOCK. Skips the test if it needs a GPU. */
void use_machine(void **state);

/* The same with the library's own block sizes, and a cache of 16M where it is cramped. */
void use_machine_at_scale(void **state);

/* Restarts the library on so many test devices, or on none. */
void use_test_devices(unsigned count, const char *threads, const char *memory);

/* That there have been tasks, and that all of them ran where the machine says. */
void assert_machine_was_used(void **state);

/* The counts of all the devices, added up. */
DeviceInfo device_totals(void);

/* The library's own fewest_flops_to_defer. Tests start with 0. */
extern double default_flops_to_defer;

#endif
