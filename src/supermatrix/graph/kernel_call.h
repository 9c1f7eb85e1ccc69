/* What an algorithm submits. An executor runs it at once, or makes a task of it. */
#ifndef TRIFLAME_SUPERMATRIX_GRAPH_KERNEL_CALL_H
#define TRIFLAME_SUPERMATRIX_GRAPH_KERNEL_CALL_H

#include "base/object.h"
#include "kernels/kernel.h"

typedef struct KernelCall {
    const Kernel *kernel;
    const FLA_Obj *operands; /* as many as the kernel has; leaves, unless has_views is set */
    const void *arguments;   /* only the kernel knows what they are; a task has a copy */
    size_t argument_bytes;
    Band written;    /* the part of each output that changes */
    bool overwrites; /* this call does not read its outputs, whatever the kernel's access says */
    dim_t first_row; /* is added to the row of a failed pivot */
    bool has_views;  /* some operands are views of many blocks; see views.h */
    bool is_urgent;  /* as a task, its priority is one above the thread's */
    double flops;    /* unless 0, this overrules the kernel's count of multiplications */
} KernelCall;

static inline FLASH_Access access_in(const KernelCall *call, unsigned operand)
{
    const FLASH_Access access = call->kernel->access[operand];

    return call->overwrites && access == READ_WRITE ? WRITE : access;
}

/* For flatten_views. */
static inline const FLA_Obj *views_in(const KernelCall *call)
{
    return call->has_views ? call->operands : NULL;
}

/* The operands of a whole public call, at any depth. */
typedef struct Operands {
    unsigned count;
    const FLA_Obj *objects;
    const FLASH_Access *access;
} Operands;

/* Where the tasks of a call may run. */
typedef struct Placement {
    double cpu_share; /* of the output blocks, whose tasks must run on the cores; 1 for all */

    /* If this is set, devices that start later may take any task, provided that they can run it. */
    const Kernel *late_devices_need;
} Placement;

#endif
