/**
 * @file
 * Tasks that run your own functions, in the same graph and caches as the built-in ones.
 *
 * **Where a task runs.** A kernel with no CUDA function runs on the CPU, and so does any kernel if
 * the devices are OpenCL's. Its blocks are downloaded if they are newer on a device.
 *
 * A kernel with a CUDA function runs on a device if `TRIFLAME_DEVICES` names one. By default it
 * does so if earlier tasks of its graph went there, or if its flops alone pay for that. It stays on
 * the CPU if its blocks do not fit in the cache, or if the card has no room beside them for twice
 * its packed views. With the queue disabled, or from inside a task, the CPU function runs at once.
 *
 * Under a policy, a task is placed by the last operand that it writes, or by its first if it writes
 * none. For a view, the top left leaf counts.
 *
 * **Failure.** A task's failure comes from FLASH_Queue_end(), or outside a region from
 * FLASH_Kernel_submit(). An error also goes to the handler. Every block that the task writes is
 * then undefined. Tasks that read such a block are cancelled, unless a device has them already, and
 * their outputs are undefined in turn.
 *
 * In a region this holds across every wait, and through any object over that memory. Calls that are
 * not tasks of the region, such as `FLA_` calls, always run. A block counts as defined again when:
 *
 * - a task replaces it without reading it, or replaces an overlapping view;
 * - anything but a task of the region may write any of it, such as an `FLA_` call,
 *   FLA_Obj_acquire(), FLA_DOUBLE_PTR or freeing the object;
 * - the region ends.
 */
#ifndef TRIFLAME_FLAME_TASKS_H
#define TRIFLAME_FLAME_TASKS_H

#include "types.h"

struct CUstream_st; /* a cudaStream_t points to one */

/**
 * What a kernel does with one of its operands.
 *
 * With FLASH_ACCESS_WRITE, it must set every element and read none before that, since the block is
 * not uploaded. A kernel that writes only one triangle needs FLASH_ACCESS_READ_WRITE.
 */
typedef int FLASH_Access;
#define FLASH_ACCESS_READ       1
#define FLASH_ACCESS_WRITE      2
#define FLASH_ACCESS_READ_WRITE 3

/** The most operands of a kernel. Each of them may be a view of any number of blocks. */
#define FLASH_KERNEL_MAX_BLOCKS 4096

/**
 * A kernel of yours: a name, the access to each operand, and a function for each kind of processor.
 */
typedef struct FLASH_Kernel_struct *FLASH_Kernel;

/**
 * A function that does a task's work on the CPU, on any thread.
 *
 * **Return FLA_SUCCESS, which is not 0.** Any other status becomes the task's failure. So `return
 * 0` means a bad pivot in row 0: there is no message, and the tasks that read the output are
 * cancelled.
 *
 * The blocks are flat objects with any strides, and last until the function returns. Library calls
 * inside it run at once, on that thread, and do not wait for other tasks. So the function should
 * touch no memory that other tasks use, except its own blocks. It must not wait for another task,
 * or call `fork` or FLA_Finalize().
 *
 * It may create and free objects of its own, and free others that no task uses. It may not free one
 * of its blocks, or attach another buffer to one. The same holds for an object whose memory tasks
 * have used since the region last waited for them all. Such a call gives FLA_INVALID_VALUE, and
 * changes nothing.
 */
typedef FLA_Error (*FLASH_Cpu_function)(const FLA_Obj blocks[], const void *arguments);

/**
 * A function that does a task's work on a CUDA device. The rules of FLASH_Cpu_function apply.
 *
 * It runs on the thread that drives the device, with that device current, and must leave it so. The
 * blocks are objects over the cache's copies. A copy has no gaps, and runs by rows if the original
 * does.
 *
 * The function queues all its work in `stream`, as library calls on the blocks do. It need not
 * wait, and while it does, nothing else is issued to that device. The queued work can fail the task
 * by writing an error or a row to `*status`, which is pinned memory that holds FLA_SUCCESS.
 */
typedef FLA_Error (*FLASH_Cuda_function)(const FLA_Obj blocks[], const void *arguments,
                                         struct CUstream_st *stream, FLA_Error *status);

/**
 * Creates a kernel on `count` operands, from 1 to FLASH_KERNEL_MAX_BLOCKS. It may write any number
 * of them.
 *
 * `access` and the name are copied. Graphs, timelines, counters and messages show the name, with a
 * `?` for each control character.
 */
FLA_Error FLASH_Kernel_create(const char *name, unsigned count, const FLASH_Access access[],
                              FLASH_Cpu_function function, FLASH_Kernel *kernel);

/**
 * Lets the kernel's tasks run on CUDA devices too, or with NULL no longer.
 *
 * No other thread may be using the kernel. The call may wait for all of this thread's pending
 * tasks, so make it outside a region.
 */
FLA_Error FLASH_Kernel_set_cuda_function(FLASH_Kernel kernel, FLASH_Cuda_function function);

/**
 * Frees a kernel, and sets `*kernel` to NULL. The cautions of FLASH_Kernel_set_cuda_function()
 * apply.
 */
FLA_Error FLASH_Kernel_free(FLASH_Kernel *kernel);

/**
 * Submits one task, which is ordered like any `FLASH_` operation.
 *
 * Each of `blocks` is a flat object, or a leaf or a view of a hierarchy. It is on the host and not
 * empty, and may have any datatype. A written operand must share no element with another. Every
 * such pair is checked, so one view is cheaper than hundreds of operands.
 *
 * `bytes` bytes of `arguments` are copied now, and aligned as by `malloc`. What they point to is
 * not copied, and the graph knows nothing of it. `flops` guides the scheduler and is counted. Give
 * 0 if it is unknown.
 *
 * Tasks on whole leaves, on views of them, or on flat views that are the same or disjoint need no
 * barrier. A task on part of a leaf, or on a flat view that overlaps other blocks, may first wait
 * for all pending tasks.
 *
 * **Views of many blocks.** A task uses every leaf of a view, and is ordered with other tasks leaf
 * by leaf. Its function gets the view as one flat object. On the CPU, that object lies over the
 * array that the hierarchy is attached to, if there is one. Otherwise it is a packed, column-major
 * copy.
 *
 * The copy is filled unless the access is FLASH_ACCESS_WRITE, and copied back unless it is
 * FLASH_ACCESS_READ. A view of one leaf is never packed. With no memory for the copy, the task
 * fails with FLA_OUT_OF_MEMORY. With several devices, a block column or block row that a task
 * writes whole is kept on one of them.
 */
FLA_Error FLASH_Kernel_submit(FLASH_Kernel kernel, const FLA_Obj blocks[], const void *arguments,
                              size_t bytes, double flops);

/**
 * Sets or returns the priority of the tasks that this thread submits from now on, built-in ones
 * included.
 *
 * Among ready tasks, a higher priority goes first. The critical path decides between equal
 * priorities. The priority is 0 at first and after FLA_Finalize(), and may be negative. Inside a
 * task's function, setting it does nothing.
 *
 * - A priority never changes a result, and does not interrupt a task that has started.
 * - A task does not pass its priority to the tasks that it waits for. For look-ahead, raise those
 *   too.
 * - On a CUDA device, tasks with a priority above 0 have streams of high priority. So a chain of
 *   small kernels runs beside large products, and not behind them. An ordinary task that depends on
 *   such a task is launched when that has ended.
 * - Priorities order each queue. A thread with a queue of its own takes from that first. The cores
 *   take turns among the graphs of different threads.
 */
void FLASH_Queue_set_priority(int priority);
int FLASH_Queue_get_priority(void);

#endif
