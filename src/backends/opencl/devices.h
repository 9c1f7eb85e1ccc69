/* The devices of all platforms, in one list: cards first, then integrated GPUs, then processors. */
#ifndef TRIFLAME_BACKENDS_OPENCL_DEVICES_H
#define TRIFLAME_BACKENDS_OPENCL_DEVICES_H

#include "backends/backend.h"
#include "backends/opencl/status.h"

Status count_devices(int *count);

/* Of a device that has been counted. */
cl_device_id device_at(int index);
Status describe_device(int index, DeviceFacts *facts);

Status find_if_double(cl_device_id device, bool *has_double);

#endif
