/*
 * A DeviceContext is one device in one OpenCL context, with our kernels as built for it. It retains
 * that context until the process ends, as CLBlast's cache of programs does anyway.
 */
#ifndef TRIFLAME_BACKENDS_OPENCL_CONTEXT_H
#define TRIFLAME_BACKENDS_OPENCL_CONTEXT_H

#include "backends/opencl/status.h"

/* A work-group of our kernels. A device may have no more than 32 KiB of local memory. */
enum {
    GROUP_ROWS = 32,
    GROUP_COLUMNS = 8,
    ITEM_COLUMNS = 2 /* that an item solves for: more leave too few groups to fill a card */
};

typedef struct DeviceContext {
    cl_context context;
    cl_device_id device;
    int number; /* unique in the process */
    bool is_ours;
    cl_program programs[FLOATING_TYPES];
    struct DeviceContext *next;
} DeviceContext;

/* A NULL context stands for the library's own. Any thread may call these. */
Status find_device_context(cl_context context, cl_device_id device, DeviceContext **device_context);

/* Builds it at the first call for that type. */
Status program_for(DeviceContext *device_context, FLA_Datatype type, cl_program *program);

#endif
