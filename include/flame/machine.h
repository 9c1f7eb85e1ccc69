/**
 * @file
 * The processor, the devices and the settings in use.
 */
#ifndef TRIFLAME_FLAME_MACHINE_H
#define TRIFLAME_FLAME_MACHINE_H

#include <stddef.h>

#include "types.h"

/** Indices into the arrays that have a value for each precision. */
#define FLA_IN_SINGLE 0
#define FLA_IN_DOUBLE 1

typedef int FLA_Device_type;
#define FLA_DEVICE_CARD       0 /**< a GPU with memory of its own */
#define FLA_DEVICE_INTEGRATED 1 /**< a GPU that shares the host's memory */
#define FLA_DEVICE_PROCESSOR  2 /**< a processor behind an OpenCL driver */

/** The direct link between two devices. Blocks go through the host unless it is in use. */
typedef int FLA_Device_link;
#define FLA_LINK_MISSING  0
#define FLA_LINK_IN_USE   1
#define FLA_LINK_CORRUPT  2 /**< it changed the data in a test */
#define FLA_LINK_SLOW     3 /**< it is slower than a copy through the host */
#define FLA_LINK_UNTESTED 4 /**< its test failed with an error */

/** Only the library allocates this struct and the next, so later releases may append members. */
typedef struct FLA_Device {
    const char *label; /**< such as "cuda:0", as TRIFLAME_DEVICES spells it */
    const char *error; /**< NULL, or why it cannot be used; the members below are then empty */
    const char *name;
    FLA_Device_type type;
    size_t memory;   /**< the bytes that were free when it was started or listed */
    double rates[2]; /**< peak flops a second; 0 for a precision that it lacks */

    /** The rest is set only for a device that has been started. */
    const char *libraries;        /**< the vendor's, with their versions */
    double shares[2];             /**< its fraction of the devices' work; 0 if it gets none */
    unsigned long tasks;          /**< that it has run since the last FLA_Finalize */
    const FLA_Device_link *links; /**< to each device before it in the list */
} FLA_Device;

/** Each list of devices ends with NULL. */
typedef struct FLA_Machine {
    const char *processor;
    unsigned threads;    /**< that run CPU tasks, the caller included */
    double rates[2];     /**< the peak flops a second of those threads together */
    unsigned long tasks; /**< that they have run since the last FLA_Finalize */

    const char *blas; /**< OpenBLAS's version, options and kernels; NULL if it cannot be used */
    const char *blas_error; /**< the reason in that case, and otherwise NULL */

    const FLA_Device *const *devices;  /**< started, and numbered as the counters number them */
    const FLA_Device *const *unusable; /**< that were tried and passed over */
    const char *devices_error;         /**< why FLA_START_DEVICES started none, or NULL */

    const FLA_Device *const
        *opencl;              /**< with FLA_LIST_OPENCL, all that OpenCL has, started or not */
    const char *opencl_error; /**< why they could not be listed, or NULL */
} FLA_Machine;

#define FLA_START_DEVICES 1 /**< first start the devices that the settings allow */
#define FLA_LIST_OPENCL   2 /**< load the OpenCL drivers, and list their devices */

/**
 * Creates *machine, a description that later calls do not change. `options` is 0 or a union of the
 * two above. The call loads OpenBLAS. A missing OpenBLAS or device is described, and is no error.
 */
FLA_Error FLA_Machine_describe(unsigned options, FLA_Machine **machine);

/** Frees a description with all that it points to. NULL is allowed. */
void FLA_Machine_free(FLA_Machine *machine);

/**
 * Writes the value of an environment variable as the library has understood it: "2048" for a
 * TRIFLAME_DEVICE_MEMORY of "2K". A variable that is unset or invalid gives "", except that
 * TRIFLAME_DEVICES gives "auto". The FLASH_Queue_* setters do not change these values. An unknown
 * variable is an error, and so is a value that does not fit in `size` bytes.
 */
FLA_Error FLA_Environment_value(const char *variable, char *value, size_t size);

#endif
