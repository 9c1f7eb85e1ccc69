/**
 * @file
 * Tasks that run a program's own functions.
 */
#ifndef TRIFLAME_FLAME_TASKS_H
#define TRIFLAME_FLAME_TASKS_H

#include "types.h"

struct CUstream_st; /* a cudaStream_t points to one */

/** What a kernel does with one of its blocks. */
typedef int FLASH_Access;
#define FLASH_ACCESS_READ       1
#define FLASH_ACCESS_WRITE      2 /**< every element, without reading: the block is not uploaded */
#define FLASH_ACCESS_READ_WRITE 3

/** The most operands of a kernel. Each of them may be a view of any number of blocks. */
#define FLASH_KERNEL_MAX_BLOCKS 4096

/** A name, the access to each of some blocks, and a function for each kind of processor. */
typedef struct FLASH_Kernel_struct *FLASH_Kernel;

/**
 * Does a task's work, on any thread. The blocks are flat objects, with any strides, that last until
 * it returns. FLA_* and FLASH_* calls in it run at once, on that thread.
 *
 * RETURN FLA_SUCCESS, WHICH IS NOT 0. Any other status, an error or a pivot's row, becomes the
 * failure of the task as it is. So `return 0` means a bad pivot in row 0: there is no message, and
 * the tasks that read the output are cancelled.
 */
typedef FLA_Error (*FLASH_Cpu_function)(const FLA_Obj blocks[], const void *arguments);

/**
 * The same on objects over the memory of the current CUDA device. It queues its work in `stream`,
 * as FLA_* calls on the blocks do, and need not wait. That work can fail the task by writing an
 * error or a row to *status, which is pinned memory that holds FLA_SUCCESS.
 */
typedef FLA_Error (*FLASH_Cuda_function)(const FLA_Obj blocks[], const void *arguments,
                                         struct CUstream_st *stream, FLA_Error *status);

/**
 * A kernel on `count` operands, from 1 to FLASH_KERNEL_MAX_BLOCKS. `access` and the name are
 * copied. Graphs, timelines, counters and messages show the name, with a ? for each control
 * character.
 */
FLA_Error FLASH_Kernel_create(const char *name, unsigned count, const FLASH_Access access[],
                              FLASH_Cpu_function function, FLASH_Kernel *kernel);

/**
 * The first lets the kernel's tasks run on CUDA devices too, or with NULL no longer. The second
 * sets *kernel to NULL. No other thread may be using the kernel. Both may wait for all of this
 * thread's pending tasks, of any kernel, so call them outside a region.
 */
FLA_Error FLASH_Kernel_set_cuda_function(FLASH_Kernel kernel, FLASH_Cuda_function function);
FLA_Error FLASH_Kernel_free(FLASH_Kernel *kernel);

/**
 * Submits one task, which is ordered, and reports its failure, like any FLASH_* operation. Each of
 * `blocks` is a flat object or a view of a hierarchy, on the host, of any datatype. So many bytes
 * of `arguments` are copied now. `flops` guides the scheduler and is counted; give 0 if unknown.
 *
 * A function gets a view of several blocks as one flat object. On the CPU, that is over the array
 * that the hierarchy is attached to, if there is one. Otherwise it is over a packed copy.
 */
FLA_Error FLASH_Kernel_submit(FLASH_Kernel kernel, const FLA_Obj blocks[], const void *arguments,
                              size_t bytes, double flops);

/**
 * The priority of the tasks that this thread submits from now on, built-in ones included. Among
 * ready tasks, a higher priority goes first, whatever the critical path. It is 0 at first and after
 * FLA_Finalize, and may be negative. Inside a task's function, setting it does nothing.
 */
void FLASH_Queue_set_priority(int priority);
int FLASH_Queue_get_priority(void);

#endif
