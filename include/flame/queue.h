/**
 * @file
 * Regions, resident matrices, variants, scheduling policies and counters.
 *
 * The setters here override the environment variables. They hold for the whole process, until
 * FLA_Finalize().
 *
 * **Graphs.** `TRIFLAME_DAG` names a file for the task graphs, in Graphviz's format. A graph is one
 * call outside a region, or what a region submits until a barrier. Each graph is a box with its own
 * letters, and no edge leads from one to another. An edge is a direct dependency, even on a task
 * that had already finished.
 *
 * A task is named by its kernel and the blocks that it writes. `gemm A(2,1)` writes that block of
 * the first matrix that the graph met. `panel A(1:5,1)` writes rows 1 to 5 of block column 1. In a
 * name, controls and invalid UTF-8 or XML become `?`. For Graphviz, a name is cut after 256 bytes.
 *
 * The leaves of a hierarchy are numbered by their place in it. A view of a flat matrix is numbered
 * in units of its own size, here and for data affinity. A short view at the last row or column uses
 * the size of the graph's latest full view. So an edge view that is submitted before any full view
 * gets too large an index.
 *
 * **Timelines.** `TRIFLAME_TRACE` names a file for Chrome trace events. Each thread has a track
 * with its tasks, and with the `pack` and `unpack` of pageable blocks for a device. Each device has
 * a track for each stream, and for its uploads and downloads, timed by events on the device. A
 * barrier is an instant event, with the graph and the reason as its arguments.
 *
 * Both files cover the whole process, across FLA_Finalize(), and are complete after each graph.
 *
 * - A process that makes no tasks writes no file. A file from an earlier run then stays as it was.
 * - A file that cannot be written gets one warning, and the result is still computed.
 * - A file belongs to the first process that writes it. Its forked children, and any other process
 *   that finds the file in use, write to `NAME.PID`.
 * - A pipe gets a whole document for each graph, or for each part of a long timeline. Start its
 *   reader first. With no reader the pipe cannot be written, but no `SIGPIPE` is raised.
 * - The program's stdout or stderr, or a `/dev/fd/N`, is written like a pipe, after what it holds.
 *   Any other file is replaced.
 */
#ifndef TRIFLAME_FLAME_QUEUE_H
#define TRIFLAME_FLAME_QUEUE_H

#include "types.h"

/**
 * Opens a region, in which `FLASH_` operations only submit their tasks to one graph.
 *
 * Regions belong to the calling thread, and nest. The results are those of sequential order.
 *
 * - A call that only submits tasks returns only argument errors. A scalar is copied when it is
 *   submitted.
 * - Every other call first waits for the pending tasks on the memory that it touches. So do
 *   FLA_Obj_buffer_at_view(), FLA_DOUBLE_PTR and freeing an object.
 * - Reading your array directly does not wait. Call FLA_Obj_wait() first.
 * - A graph takes any number of operands. Flat views that are the same or disjoint, such as the
 *   tiles of one array, need no barrier. Different hierarchies over one array cost a barrier.
 */
void FLASH_Queue_begin(void);

/**
 * Closes a region. The outermost end waits for every task, and returns the first failure in the
 * order of the calls.
 *
 * Host memory is then current, and the GPUs hold copies only of resident objects. The call does not
 * wait for the streams of operands in device memory.
 */
FLA_Error FLASH_Queue_end(void);

/**
 * Waits for this thread's pending writes to A, so that you can read its array. The region stays
 * open.
 *
 * It may wait for other tasks too. It returns the region's first failure so far, which
 * FLASH_Queue_end() will return again. For an A on a device, it waits for A's stream.
 */
FLA_Error FLA_Obj_wait(FLA_Obj A);

/**
 * Keeps a host matrix in the GPUs' caches between calls, so that it is uploaded only once.
 *
 * Results still return to host memory at the end of each call or region, so you may read the array
 * at any time. Write it only between FLA_Obj_acquire() and FLA_Obj_release(), or later calls may
 * use the old numbers. With no GPU, residency changes nothing.
 *
 * The setting is for the whole matrix that A is a view of, flat or hierarchical. It ends when that
 * matrix is freed or given another buffer. Setting it counts as writing A.
 *
 * - If a call writes that memory, through any object, the copies are updated or dropped.
 *   FLA_DOUBLE_PTR and FLA_Obj_buffer_at_view() count as writing.
 * - If a call takes a view that cuts the matrix into other blocks, those are uploaded and kept too.
 * - If a cache is full, the blocks are evicted like any others, and uploaded when next needed.
 * - Threads that read the matrix at once may each keep a copy.
 * - FLA_Finalize() drops the copies, but the matrix stays resident. After `fork`, the parent keeps
 *   them.
 */
FLA_Error FLA_Obj_set_resident(FLA_Bool on, FLA_Obj A);

/** Returns whether A has been made resident. */
FLA_Bool FLA_Obj_is_resident(FLA_Obj A);

/**
 * Prepares a view for your own writes. It waits for the tasks that read or write the view, and
 * drops the GPUs' copies of it.
 *
 * Until every acquisition is released, calls treat the object as not resident, even if it is made
 * so meanwhile. Release the view even if this call returned a failure of the region.
 */
FLA_Error FLA_Obj_acquire(FLA_Obj A);

/** Ends an acquisition. A release with no acquisition to match is an error, on any object. */
FLA_Error FLA_Obj_release(FLA_Obj A);

/**
 * Returns the seconds of this thread's last region, or of its last operation that made tasks
 * outside one.
 */
double FLASH_Queue_get_total_time(void);

/** Returns the part of FLASH_Queue_get_total_time() during which tasks were pending. */
double FLASH_Queue_get_parallel_time(void);

/**
 * Turns the task queue on or off, or returns whether it is on.
 *
 * With the queue off, an operation runs its block kernels one by one, with no tasks. Inside a
 * region, the two switches change nothing and return FLA_FAILURE.
 */
FLA_Error FLASH_Queue_enable(void);
FLA_Error FLASH_Queue_disable(void);
FLA_Bool FLASH_Queue_get_enabled(void);

/**
 * Allows or forbids the use of GPUs, or returns whether they are allowed.
 *
 * Allowing them does not force them, as `TRIFLAME_DEVICES` can. The query answers for the setting,
 * not for the machine.
 */
FLA_Error FLASH_Queue_enable_gpu(void);
FLA_Error FLASH_Queue_disable_gpu(void);
FLA_Bool FLASH_Queue_get_enabled_gpu(void);

/**
 * Sets or returns the number of threads that run CPU tasks, the caller included.
 *
 * 0 restores the default. A change takes effect when no tasks are pending.
 */
void FLASH_Queue_set_num_threads(unsigned threads);
unsigned FLASH_Queue_get_num_threads(void);

/**
 * Sets or returns the order of the blocks that are laid over flat objects.
 *
 * With a size set, even tiny problems go through the queue. 0 restores the default, which is
 * `TRIFLAME_BLOCK_SIZE` or else a size chosen for each call. In that last case the query gives 0.
 */
void FLASH_Queue_set_block_size(dim_t size);
dim_t FLASH_Queue_get_block_size(void);

/**
 * Chooses the variant of an operation: the algorithm by blocks that it runs.
 *
 * | Operation | Variants | Default |
 * |---|---|---|
 * | `trinv` | `1`, `2`, `3`, `4`, `eager`, `lazy` | `eager` |
 * | `chol` | `bordered`, `left-looking`, `right-looking` | `right-looking` |
 * | `ttmm` | `1`, `2`, `3` | `1` |
 * | `trsm`, `trsv` | `eager`, `lazy` | `eager` |
 *
 * A variant of NULL undoes the choice. An unknown name is an error that lists the known ones. A
 * choice also holds where the operation is a step of another, as chol, trinv and ttmm are in
 * FLA_SPDinv(). Each call keeps to the choices that it began with.
 *
 * Once a variant is chosen, even the default, a flat matrix is cut into at least four blocks a
 * side. That is slower for tiny problems. A block size that you set, or that a hierarchy has, is
 * kept. On a single block, and so in the `_external` calls, all variants are the same kernel call.
 *
 * With no choice made, FLA_Trinv() may take `3` where that is as accurate. Flat operands that
 * outgrow the devices' caches take `left-looking`, ttmm `2` and `lazy`, which finish a block in few
 * visits. The query still gives the default in the table.
 */
FLA_Error FLASH_Queue_set_variant(const char *operation, const char *variant);

/**
 * Returns the name of the variant in force, as a static string. An unknown operation is reported,
 * and gives NULL.
 */
const char *FLASH_Queue_get_variant(const char *operation);

/** Lists an operation's variants: it returns a name for each index from 0, and then NULL. */
const char *FLASH_Queue_get_variant_name(const char *operation, unsigned index);

/**
 * The case and the operands that a variant of yours is to compute.
 *
 * They are the arguments of FLASH_Trinv(), FLASH_Chol() or FLASH_Ttmm(), or for both solves those
 * of FLASH_Trsm(). The operands are hierarchical views, and are not transposed or reversed. A has
 * at least two blocks a side. A solve gets one block column of right-hand sides at a time, or one
 * block row on the right.
 */
typedef struct FLASH_Variant_arguments {
    FLA_Side side;
    FLA_Uplo uplo;
    FLA_Trans trans;
    FLA_Diag diag;
    FLA_Obj alpha, A, B;
} FLASH_Variant_arguments;

/**
 * A variant of yours. It submits `FLASH_` operations and tasks on views of the operands.
 *
 * It runs on the thread that made the call. What it submits are steps of that call, and run where
 * that call runs.
 *
 * - The same operation on a smaller triangle runs this variant again. On the whole triangle or on a
 *   copy, it runs the default variant. That is how to pass on a case that you do not handle.
 * - A failed pivot's row is counted in the call's matrix, or in your workspace if the step works
 *   there. A task counts its pivot from the top of the last operand that it writes.
 * - An `FLA_` call runs at once, so return its status if it fails.
 * - **Return FLA_SUCCESS, which is not 0.** Any other status fails the call. So does a step that is
 *   refused for its arguments, or an unmatched FLASH_Queue_begin() or FLASH_Queue_end().
 */
typedef FLA_Error (*FLASH_Variant_function)(const FLASH_Variant_arguments *arguments);

/**
 * Adds a variant to an operation, for as long as the process lasts.
 *
 * The name is copied, and must be new to the operation. It has 1 to 32 letters, digits, hyphens or
 * underscores, and is not "all" or "default".
 */
FLA_Error FLASH_Queue_register_variant(const char *operation, const char *name,
                                       FLASH_Variant_function function);

/**
 * Sets or returns whether ready tasks run critical path first, which is the default.
 *
 * The critical path is measured in flops. Without sorting, tasks run in the order of submission. A
 * graph that outgrows the devices' caches always takes that order, which moves fewer blocks.
 */
void FLASH_Queue_set_sorting(FLA_Bool on);
FLA_Bool FLASH_Queue_get_sorting(void);

/**
 * Sets or returns the most blocks that each device's cache holds. The default of 0 is any number.
 * The cap in bytes holds too.
 */
void FLASH_Queue_set_gpu_num_blocks(dim_t blocks);
dim_t FLASH_Queue_get_gpu_num_blocks(void);

/**
 * Which of p threads or devices owns block (i, j).
 *
 * - `1D_ROW_BLOCK_CYCLIC`: i mod p.
 * - `1D_COLUMN_BLOCK_CYCLIC`: j mod p.
 * - `2D_BLOCK_CYCLIC`: (i mod r) + r (j mod c), on the squarest grid with r c = p and r <= c.
 * - `ROUND_ROBIN`: each in turn, as blocks are first written, or first place a task that only
 *   reads.
 *
 * Thread 0 is the caller, which runs tasks only while it waits.
 */
typedef int FLASH_Data_aff;
#define FLASH_QUEUE_AFFINITY_NONE                   0
#define FLASH_QUEUE_AFFINITY_2D_BLOCK_CYCLIC        1
#define FLASH_QUEUE_AFFINITY_1D_ROW_BLOCK_CYCLIC    2
#define FLASH_QUEUE_AFFINITY_1D_COLUMN_BLOCK_CYCLIC 3
#define FLASH_QUEUE_AFFINITY_ROUND_ROBIN            4

/**
 * The form in which FLASH_Queue_set_verbose_output() prints each graph: none, a list or Graphviz's.
 */
typedef int FLASH_Verbose;
#define FLASH_QUEUE_VERBOSE_NONE     0
#define FLASH_QUEUE_VERBOSE_READABLE 1
#define FLASH_QUEUE_VERBOSE_GRAPHVIZ 2

/**
 * Sends each ready task to the owner of the block that it writes, or returns that setting. No other
 * thread takes the task, unless work stealing is on too.
 *
 * By default all threads share one queue. With data affinity, caching or work stealing, each thread
 * has its own queue as well. The first of those three that is on decides which queue a task joins.
 * A thread takes from its own queue, then from the shared one, and then from the longest. A change
 * takes effect when the calling thread has no tasks pending.
 */
void FLASH_Queue_set_data_affinity(FLASH_Data_aff affinity);
FLASH_Data_aff FLASH_Queue_get_data_affinity(void);

/**
 * Sends each ready task to the thread that last wrote its block, or returns that setting. An idle
 * thread may take the task.
 */
void FLASH_Queue_set_caching(FLA_Bool on);
FLA_Bool FLASH_Queue_get_caching(void);

/**
 * Sends each ready task to the thread that made it ready, or returns that setting. An idle thread
 * may take the task.
 */
void FLASH_Queue_set_work_stealing(FLA_Bool on);
FLA_Bool FLASH_Queue_get_work_stealing(void);

/** What a policy of yours knows of a task that is ready to run. */
typedef struct FLASH_Task_info {
    /** The kernel's name, such as "gemm". */
    const char *kernel;
    /** The task's place in the order of submission to its graph, from 1. */
    dim_t number;
    /** The block that it writes. */
    dim_t row, column;
    /** Its own flops. */
    double flops;
    /** The flops on the longest path from it that is known so far, or 0 without sorting. */
    double path_flops;
} FLASH_Task_info;

/** A policy's answer for a task with no owner. Any negative number means the same. */
#define FLASH_ANYWHERE (-1)

/**
 * A scheduling policy of yours.
 *
 * Either function may be NULL, which leaves its question to the settings above. The scheduler calls
 * them under its lock, on any thread and perhaps repeatedly. So they must be quick, and must not
 * call the library.
 */
typedef struct FLASH_Policy {
    /** Which task runs next: among those of one priority, the one with the highest value. */
    double (*urgency)(const FLASH_Task_info *task);

    /** The thread or device that owns it, modulo their count. Any negative is FLASH_ANYWHERE. */
    int (*place)(const FLASH_Task_info *task, unsigned count);
} FLASH_Policy;

/** Adds a policy, for as long as the process lasts. Its name follows the rules for a variant's. */
FLA_Error FLASH_Queue_register_policy(const char *name, FLASH_Policy policy);

/**
 * Chooses a registered policy, or with NULL none. It takes effect when the calling thread has no
 * tasks pending.
 */
FLA_Error FLASH_Queue_set_policy(const char *name);

/** Lists the registered policies: it returns a name for each index from 0, and then NULL. */
const char *FLASH_Queue_get_policy_name(unsigned index);

/**
 * Sets or returns how each graph is printed to stdout once its tasks are done. The critical path is
 * marked.
 */
void FLASH_Queue_set_verbose_output(FLASH_Verbose verbose);
FLASH_Verbose FLASH_Queue_get_verbose_output(void);

/**
 * Turns the counters on or off, or returns whether they are on. By default they are off.
 *
 * Turning them on zeroes them, even if they were on. Turning them off keeps their values until
 * FLA_Finalize(). They count the graphs of every thread that begin meanwhile. A call that is too
 * small for the queue makes no graph.
 */
void FLASH_Queue_set_counting(FLA_Bool on);
FLA_Bool FLASH_Queue_get_counting(void);

/** What FLASH_Queue_get_counter() counts. */
typedef int FLASH_Counter;

/** The tasks that have run, and their flops to leading order. */
#define FLASH_COUNTER_TASKS 0
#define FLASH_COUNTER_FLOPS 1

/** The most tasks, and the most flops, on one path of a graph, summed over the graphs. */
#define FLASH_COUNTER_CRITICAL_TASKS 2
#define FLASH_COUNTER_CRITICAL_FLOPS 3

/**
 * Idle time while a graph exists. For a thread, that is the time outside kernels and packing,
 * submission included. For a device, it is the time with no kernel in a stream.
 */
#define FLASH_COUNTER_IDLE_SECONDS 4

/** The blocks that tasks read on a device, without a transfer and with one. */
#define FLASH_COUNTER_CACHE_HITS   5
#define FLASH_COUNTER_CACHE_MISSES 6

/** The copies that were pushed out of a device's cache. */
#define FLASH_COUNTER_EVICTIONS 7

/**
 * The bytes that a device took from the host, sent to the host, and took straight from another
 * device.
 */
#define FLASH_COUNTER_BYTES_UPLOADED   8
#define FLASH_COUNTER_BYTES_DOWNLOADED 9
#define FLASH_COUNTER_BYTES_FROM_PEERS 10

/** In place of a device's number: all processors together, or the CPU alone. */
#define FLASH_COUNT_ALL (-1)
#define FLASH_COUNT_CPU (-2)

/**
 * Returns the value of a counter, without waiting for any task.
 *
 * `kernel` is a name such as "gemm", or NULL for all kernels. `device` is a number from 0,
 * FLASH_COUNT_CPU or FLASH_COUNT_ALL. Only tasks and flops are counted by kernel, and the critical
 * path is not counted by device. What has done no work gives 0. A bad argument is reported, and
 * gives NaN.
 */
double FLASH_Queue_get_counter(FLASH_Counter counter, const char *kernel, int device);

/**
 * Lists the kernels that have been counted, or the devices that have been started.
 *
 * Each returns a name for each index from 0, and then NULL. The names last until the counters are
 * zeroed.
 */
const char *FLASH_Queue_get_counted_kernel(unsigned index);
const char *FLASH_Queue_get_counted_device(unsigned index);

#endif
