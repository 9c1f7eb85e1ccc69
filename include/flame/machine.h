/**
 * @file
 * The processor and the devices, and how calls on host memory are shared among them.
 *
 * The rules below hold for the default, `TRIFLAME_DEVICES=auto`.
 *
 * **Cores or GPUs.** Once the GPUs have started, an operation uses them if it has 10 GFLOP of work,
 * 40 flops for each byte of its operands, and blocks of 512 or more. Resident inputs that fit in a
 * cache do not count among the bytes. 16 MB of them stand in for the 10 GFLOP, so that even a Trsv
 * goes to the GPU.
 *
 * The GPUs' peak rate must also exceed the cores' in the operation's precision. The cores' rate is
 * estimated from the number of threads and the width of their vectors, at 2.5 GHz.
 *
 * For a flat call with no block size, variant or resident operand, that is only the first guess.
 * Such calls are timed if they have 2 MFLOP and 4 flops a byte. Later calls of the same operation,
 * type and rough size go where they were fastest. The slower place is tried again ever more rarely.
 * GPUs are not tried if their peak is under a third of the rate that the cores reach.
 *
 * If the cores and the GPUs are within 3 times of each other on a call of 10 GFLOP or more,
 * Triflame also tries both together. FLA_Finalize() forgets the times.
 *
 * **When the GPUs start.** Triflame adds up the time that the cores spend on calls that a GPU might
 * take. When that sum reaches half a second, the GPUs start in the background. A call that is large
 * enough for the GPUs counts beforehand, at half of the cores' peak rate. So a long first call
 * starts them as it begins.
 *
 * A start is slower while all the cores are busy. So a call that would take the cores 0.75 s or
 * more waits that long for the GPUs, and begins on the cores only if they are not ready. Once
 * started, the GPUs take over the remaining tasks of a running call or region, unless the cores
 * would finish those within 0.15 s.
 *
 * A call that is large enough for the GPUs waits for them without a limit in these cases:
 *
 * - The program has a CUDA context already, as under PyTorch, so most of the start is over.
 * - The call would take the cores 5 s.
 * - The call is a batch of large members, or a tall LU or QR, that would take the cores 1 s. GPUs
 *   cannot join such a call later.
 * - An operand is resident.
 *
 * Nothing starts in the background under `ulimit -v` or `ulimit -d`, or beside the program's own
 * CUDA context. The same holds if the main thread has neither loaded Triflame nor made the call.
 * The call that reaches the half second then waits. FLA_Machine_describe() with FLA_START_DEVICES
 * starts the GPUs at once.
 *
 * **Which cards get work.** Cards share the blocks of a matrix in proportion to their peak rates,
 * which come from their specifications. Each device's thread runs on the cores beside its card, if
 * the affinity mask has any. Three kinds of card are left out, and do not limit the block size:
 *
 * - A card that is too slow to help in some precision. Beside one other card, that means under
 *   about a sixth of its rate. If `TRIFLAME_DEVICES` lists the card, it gets its share.
 * - A card so short of memory that smaller blocks would cost more than it adds. If it is listed, it
 *   gets its share of the tasks that it has room for.
 * - A card for which the CUDA module has no code. If it is listed, or if `cuda` finds no usable
 *   card, calls return FLA_DEVICE_UNAVAILABLE.
 *
 * **cuBLAS's variables.** They do not change Triflame's accuracy. While
 * `CUBLAS_EMULATE_DOUBLE_PRECISION` is on, Triflame's products in double give up the tensor cores,
 * and are slower. cuBLAS reads its variables only once, so do not unset one between your first use
 * of cuBLAS and Triflame's.
 */
#ifndef TRIFLAME_FLAME_MACHINE_H
#define TRIFLAME_FLAME_MACHINE_H

#include <stddef.h>

#include "types.h"

/** Indices into the arrays that have a value for each precision. */
#define FLA_IN_SINGLE 0
#define FLA_IN_DOUBLE 1

/** The kind of a device. */
typedef int FLA_Device_type;

/** A GPU with memory of its own. */
#define FLA_DEVICE_CARD 0

/** A GPU that shares the host's memory. */
#define FLA_DEVICE_INTEGRATED 1

/** A processor behind an OpenCL driver. */
#define FLA_DEVICE_PROCESSOR 2

/**
 * The state of the direct link between two devices.
 *
 * Some machines offer a link that corrupts data, or is slow. So when the cards start, Triflame
 * copies a pattern both ways. It uses the link only if the pattern arrives intact, and sooner than
 * through the host. FLA_LINK_UNTESTED means that this test failed with an error.
 *
 * FLASH_COUNTER_BYTES_FROM_PEERS counts what takes the link. A timeline shows those copies as
 * `peer`, among the receiver's uploads.
 */
typedef int FLA_Device_link;
#define FLA_LINK_MISSING  0
#define FLA_LINK_IN_USE   1
#define FLA_LINK_CORRUPT  2
#define FLA_LINK_SLOW     3
#define FLA_LINK_UNTESTED 4

/**
 * One device. Only the library allocates this struct, so later releases may append members.
 *
 * `libraries` and the members after it are set only for a device that has been started.
 */
typedef struct FLA_Device {
    /** The device as `TRIFLAME_DEVICES` spells it, such as "cuda:0". */
    const char *label;
    /** NULL, or why the device cannot be used. In that case the members below are empty. */
    const char *error;
    /** The model and its kind. */
    const char *name;
    FLA_Device_type type;
    /** The bytes that were free when it was started or listed. */
    size_t memory;
    /** Its peak flops a second in each precision, or 0 for a precision that it lacks. */
    double rates[2];

    /** The vendor's libraries, with their versions. */
    const char *libraries;
    /** Its fraction of the devices' work in each precision, or 0 if it gets none. */
    double shares[2];
    /** The tasks that it has run since the last FLA_Finalize(). */
    unsigned long tasks;
    /** Its link to each device before it in the list. */
    const FLA_Device_link *links;
} FLA_Device;

/**
 * The processor and the devices. Each list of devices ends with NULL. Only the library allocates
 * this struct, so later releases may append members.
 */
typedef struct FLA_Machine {
    /** The processor's model. */
    const char *processor;
    /** The threads that run CPU tasks, the caller included. */
    unsigned threads;
    /** The peak flops a second of those threads together, in each precision. */
    double rates[2];
    /** The tasks that they have run since the last FLA_Finalize(). */
    unsigned long tasks;

    /** OpenBLAS's version, options and kernels, or NULL if it cannot be used. */
    const char *blas;
    /** Why OpenBLAS cannot be used, or NULL. */
    const char *blas_error;

    /** The devices that have been started, in the order in which the counters number them. */
    const FLA_Device *const *devices;
    /** The devices that were tried and passed over. */
    const FLA_Device *const *unusable;
    /** Why FLA_START_DEVICES started none, or NULL. */
    const char *devices_error;

    /** With FLA_LIST_OPENCL, all the devices that OpenCL has, started or not. */
    const FLA_Device *const *opencl;
    /** Why they could not be listed, or NULL. */
    const char *opencl_error;
} FLA_Machine;

/** An option of FLA_Machine_describe(): first start the devices that the settings allow. */
#define FLA_START_DEVICES 1

/** An option of FLA_Machine_describe(): load the OpenCL drivers, and list all their devices. */
#define FLA_LIST_OPENCL 2

/**
 * Describes the machine, with the facts that `triflame info` prints.
 *
 * `options` is 0 or a union of the two above. With 0, only the devices that earlier calls have
 * started are described. `*machine` is a copy, which later calls do not change.
 *
 * The call loads OpenBLAS. A missing OpenBLAS or device is part of the description, and is no
 * error.
 */
FLA_Error FLA_Machine_describe(unsigned options, FLA_Machine **machine);

/** Frees a description with all that it points to. NULL is allowed. */
void FLA_Machine_free(FLA_Machine *machine);

/**
 * Writes the value of an environment variable as the library has understood it.
 *
 * A `TRIFLAME_DEVICE_MEMORY` of "2K" gives "2048". A variable that is unset or invalid gives "",
 * except that `TRIFLAME_DEVICES` gives "auto". The setters of queue.h do not change these values.
 * An unknown variable is an error, and so is a value that does not fit in `size` bytes.
 */
FLA_Error FLA_Environment_value(const char *variable, char *value, size_t size);

#endif
