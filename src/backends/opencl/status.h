/* OpenCL's and CLBlast's statuses, by name. */
#ifndef TRIFLAME_BACKENDS_OPENCL_STATUS_H
#define TRIFLAME_BACKENDS_OPENCL_STATUS_H

#define CL_TARGET_OPENCL_VERSION 120
#include <clblast_c.h>

#include "kernels/routines.h"

/* Takes a status of OpenCL or of CLBlast, whose numbers do not clash. */
Status from_opencl(cl_int code);

static const Status no_host_memory = {FLA_OUT_OF_MEMORY, "out of host memory"};

#endif
