/* Starting and stopping the library, and small services. Include FLAME.h, not this file. */
#ifndef TRIFLAME_FLAME_LIBRARY_H
#define TRIFLAME_FLAME_LIBRARY_H

#include <stddef.h>

#include "types.h"

/* The version of this header. */
#define TRIFLAME_VERSION "0.1.0"

/* The version of the library that is running, as "major.minor.patch". */
const char *FLA_Version(void);

/* Optional, and cheap: threads and devices start when an operation first needs them. */
void FLA_Init(void);

/*
 * Finishes this thread's tasks and, unless another thread is in the middle of an operation, stops
 * the workers and frees the devices. Settings return to their defaults, and the next call reads the
 * environment again. Objects stay valid.
 */
void FLA_Finalize(void);

/* Whether FLA_Init has been called since the last FLA_Finalize. */
FLA_Bool FLA_Initialized(void);

/* Aborts the process. The library itself never calls it. */
void FLA_Abort(void);

/* Memory on a 64-byte boundary, which free also accepts. NULL for no bytes, or on an error. */
void *FLA_malloc(size_t bytes);
void FLA_free(void *memory);

/* Seconds on a monotonic clock. */
double FLA_Clock(void);

#endif
