/* Kernels on device memory that belongs to the program. */
#ifndef TRIFLAME_KERNELS_DEFAULT_STREAM_H
#define TRIFLAME_KERNELS_DEFAULT_STREAM_H

#include "kernels/backend.h"
#include "kernels/kernel.h"

/* Only queues the kernel, unless it has pivots: then it waits, and answers as run_on_cpu does. */
Status run_in_default_stream(const Backend *backend, const Kernel *kernel,
                             const Arguments *arguments, const Tile tiles[]);

#endif
