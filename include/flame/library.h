/**
 * @file
 * Starting and stopping the library, and small services.
 */
#ifndef TRIFLAME_FLAME_LIBRARY_H
#define TRIFLAME_FLAME_LIBRARY_H

#include <stddef.h>

#include "types.h"

/** The version of this header. */
#define TRIFLAME_VERSION "0.2.0"

/** The version of the library that is running, as "major.minor.patch". */
const char *FLA_Version(void);

/** Optional, and cheap: threads and devices start when an operation first needs them. */
void FLA_Init(void);

/**
 * Finishes this thread's tasks and, unless another thread is in the middle of an operation, stops
 * the workers and frees the devices. Settings return to their defaults, and the next call reads the
 * environment again. Objects stay valid.
 */
void FLA_Finalize(void);

/**
 * For a library inside a program that may use Triflame itself. *result becomes FLA_SUCCESS if this
 * was the first FLA_Init, and otherwise FLA_FAILURE. The second finalizes only for FLA_SUCCESS.
 */
void FLA_Init_safe(FLA_Error *result);
void FLA_Finalize_safe(FLA_Error result);

/** Whether FLA_Init has been called since the last FLA_Finalize. */
FLA_Bool FLA_Initialized(void);

/** Prints a message of the program's to stderr, with its place in the source. */
void FLA_Print_message(const char *text, const char *file, int line);

/** Aborts the process. The library itself never calls it. */
void FLA_Abort(void);

/** Memory on a 64-byte boundary, which free also accepts. NULL for no bytes, or on an error. */
void *FLA_malloc(size_t bytes);
void FLA_free(void *memory);

/**
 * Turns the counting of new objects on or off, and returns whether it was on. If it is on at
 * FLA_Finalize, that turns it off, and warns if any counted object has not been freed.
 */
FLA_Bool FLA_Memory_leak_counter_set(FLA_Bool is_on);

/** Seconds on a monotonic clock. */
double FLA_Clock(void);

#endif
