/**
 * @file
 * Starting and stopping, and how the library behaves in your process.
 *
 * A program needs no call to start or stop the library. The worker threads start when an operation
 * first needs them, and the GPUs start when there is enough work for them.
 *
 * **Threads.** Any number of threads may call at once, and may share operands that they only read.
 * Each thread has its own regions and failures. All share the workers, the devices and the
 * settings. A call waits only for its own thread's pending tasks, so end a region before another
 * thread uses its operands.
 *
 * **Exit.** The end of a thread, or `exit`, first finishes that thread's pending tasks. If the GPUs
 * are starting in the background, `exit` waits for that. So does the end of the thread whose call
 * started them. Any other thread but the main one should call FLA_Finalize() before it calls
 * `exit`, or a driver's exit handlers may run before the wait.
 *
 * **Fork.** `fork` first finishes the calling thread's tasks. It also waits for kernels that other
 * threads are running on the CPU, for a library that one is loading, and up to 3 s for GPUs that
 * are starting. Both processes can then go on, even in an open region. In the child:
 *
 * - The outputs of other threads' unfinished calls are undefined.
 * - Calls run on the CPU if the parent had started CUDA or OpenCL.
 * - With OpenBLAS's OpenMP build, calls that make no tasks use one thread.
 *
 * **OpenBLAS.** Triflame loads a private copy of the system's OpenBLAS, with a thread count of its
 * own. The program's OpenBLAS is left alone, and `openblas_set_num_threads` does not affect
 * Triflame. The copy shares its code with the original, and keeps one file descriptor open.
 *
 * - Tasks and small calls use the copy on one thread. A large call that makes no tasks, such as
 *   FLA_Gemm_external(), uses OpenBLAS's threads while no task is pending. It uses as many as
 *   Triflame's settings and `OPENBLAS_NUM_THREADS` allow.
 * - A serial build of OpenBLAS is not thread-safe. With one, Triflame warns and uses one thread.
 * - The copy needs `memfd_create`, `/proc`, and a `ulimit -f` that OpenBLAS's file fits in. Without
 *   them, Triflame warns and calls the program's OpenBLAS from one thread at a time.
 * - An operand may end where mapped memory ends. Some routines of OpenBLAS 0.3.21 read past their
 *   operands, so Triflame pads or splits those calls.
 *
 * **Signals and placement.** The library's threads take no signals, and sleep when idle. The
 * threads of OpenBLAS's OpenMP build do take signals. The caller's signal handlers, signal mask,
 * affinity, floating-point mode and current CUDA device are left alone.
 *
 * hwloc places the threads. They are not placed if `HWLOC_XMLFILE` or `HWLOC_SYNTHETIC` is set
 * without `HWLOC_THISSYSTEM=1`. The default is then one thread for each processor in the affinity
 * mask. hwloc prints its own warning about an inconsistent topology, unless `HWLOC_HIDE_ERRORS=2`.
 * What hwloc does when its own allocations fail is beyond Triflame's control.
 *
 * **Memory that is kept.** FLA_SPDinv() on many cores works with a copy of the matrix, and so does
 * the drop-in on a GPU. Fresh pages are slow, so the memory of the last such copy is kept for the
 * next call, until FLA_Finalize(). At most 1 GiB is kept, and nothing under `ulimit -v` or `ulimit
 * -d`. If more than 64 MiB is kept, Linux takes those pages back when it needs them.
 */
#ifndef TRIFLAME_FLAME_LIBRARY_H
#define TRIFLAME_FLAME_LIBRARY_H

#include <stddef.h>

#include "types.h"

/** The version of this header. */
#define TRIFLAME_VERSION "0.2.0"

/** Returns the version of the library that is running, as "major.minor.patch". */
const char *FLA_Version(void);

/** Marks the library as initialized. The call is optional and cheap, and may be repeated. */
void FLA_Init(void);

/**
 * Finishes this thread's tasks, and releases what the library holds.
 *
 * Unless another thread is in the middle of an operation, it stops the workers and frees the
 * devices. The settings then return to their defaults, and the next call reads the environment
 * again. Objects stay valid, and later calls work.
 *
 * It waits for GPUs that are starting, and frees the workspace of your CUDA streams. It keeps the
 * cuBLAS handles, since destroying one would invalidate another thread's graph capture. A program
 * that goes on after `cudaDeviceReset` must call this before the reset.
 */
void FLA_Finalize(void);

/**
 * Initializes from a library whose host program may use Triflame too. `*result` becomes FLA_SUCCESS
 * if this was the first FLA_Init(), and otherwise FLA_FAILURE.
 */
void FLA_Init_safe(FLA_Error *result);

/** Calls FLA_Finalize() if `result`, from FLA_Init_safe(), is FLA_SUCCESS. */
void FLA_Finalize_safe(FLA_Error result);

/** Returns whether FLA_Init() has been called since the last FLA_Finalize(). */
FLA_Bool FLA_Initialized(void);

/** Prints a message of the program's to stderr, with its place in the source. */
void FLA_Print_message(const char *text, const char *file, int line);

/** Aborts the process. The library itself never calls it. */
void FLA_Abort(void);

/** Allocates memory on a 64-byte boundary. It returns NULL for no bytes, or on an error. */
void *FLA_malloc(size_t bytes);

/** Frees memory from FLA_malloc(). The C library's `free` accepts such memory too. */
void FLA_free(void *memory);

/**
 * Turns the counting of new objects on or off, and returns whether it was on.
 *
 * If counting is on, FLA_Finalize() turns it off, and warns if any counted object has not been
 * freed.
 */
FLA_Bool FLA_Memory_leak_counter_set(FLA_Bool is_on);

/** Returns the seconds on a monotonic clock. */
double FLA_Clock(void);

#endif
