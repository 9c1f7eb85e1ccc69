/* Questions about NVIDIA's driver that need no CUDA module, which is slow to load. */
#ifndef TRIFLAME_SUPERMATRIX_DEVICE_CUDA_DRIVER_H
#define TRIFLAME_SUPERMATRIX_DEVICE_CUDA_DRIVER_H

#include <stdbool.h>

/* For the thread that starts the devices. It may load the driver, but does not start it. */
bool cuda_may_be_installed(void);

/* Whether the program has a CUDA context already. This loads and starts nothing. */
bool cuda_is_running(void);
void substitute_running_cuda(bool is_running); /* for tests */

#endif
