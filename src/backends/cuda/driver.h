/* What only CUDA's driver can do. It is found by name, so that the module loads without one. */
#ifndef TRIFLAME_BACKENDS_CUDA_DRIVER_H
#define TRIFLAME_BACKENDS_CUDA_DRIVER_H

#include "kernels/routines.h"

/* The calling thread's context, or NULL. Unlike the runtime's calls, these never start one. */
Status current_context(void **context);
Status restore_context(void *context);

/*
 * In the default mode, a thread that allocates or waits invalidates the graph that any other is
 * capturing. This puts the calling thread in the relaxed mode, where it does not.
 */
Status relax_capture_mode(int *previous);
Status restore_capture_mode(int mode);

/* The allocation or registered range that holds a pinned byte, or 0. */
unsigned long long pinned_range_of(const void *byte);

#endif
