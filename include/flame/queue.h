/**
 * @file
 * Regions, and the settings of the task queue.
 */
#ifndef TRIFLAME_FLAME_QUEUE_H
#define TRIFLAME_FLAME_QUEUE_H

#include "types.h"

/**
 * A region makes one task graph of the FLASH_* operations in it, which then return argument errors
 * only. Regions belong to the calling thread, and nest. The outermost end waits for every task,
 * leaves the results in host memory, and returns the first failure in the order of the calls.
 */
void FLASH_Queue_begin(void);
FLA_Error FLASH_Queue_end(void);

/**
 * Waits for this thread's pending writes to A, so that the program can read its array, and leaves
 * the region open. It may wait for other tasks too. Returns the region's first failure so far,
 * which FLASH_Queue_end will return again. For an A on a device, it waits for A's stream.
 */
FLA_Error FLA_Obj_wait(FLA_Obj A);

/**
 * The blocks of a resident object stay in the devices' caches between calls and regions, as far as
 * there is room, so that they are uploaded once. Results still come home, and the library's own
 * calls notice what they change. The program must not change the array but between FLA_Obj_acquire
 * and FLA_Obj_release. The setting is for all of the host object that A is a view of, flat or
 * hierarchical, until that is freed or given another buffer. Setting it counts as writing A.
 */
FLA_Error FLA_Obj_set_resident(FLA_Bool on, FLA_Obj A);
FLA_Bool FLA_Obj_is_resident(FLA_Obj A);

/**
 * Around the program's own writes to a view. Acquiring is FLA_Obj_wait for readers too, and drops
 * the devices' copies of the view. Until every acquisition is released, calls treat the object as
 * not resident, even if it is made so meanwhile. Release it even if acquiring returned a failure of
 * the region. A release with no acquisition to match is an error, resident or not.
 */
FLA_Error FLA_Obj_acquire(FLA_Obj A);
FLA_Error FLA_Obj_release(FLA_Obj A);

/**
 * Seconds taken by this thread's last region, or by its last operation that made tasks outside one:
 * in all, and while tasks were pending.
 */
double FLASH_Queue_get_total_time(void);
double FLASH_Queue_get_parallel_time(void);

/**
 * The settings below hold for the whole process until FLA_Finalize, and override the environment.
 */

/**
 * With the queue disabled, an operation runs its block kernels one by one, with no tasks.
 * Inside a region the first two change nothing, and return FLA_FAILURE.
 */
FLA_Error FLASH_Queue_enable(void);
FLA_Error FLASH_Queue_disable(void);
FLA_Bool FLASH_Queue_get_enabled(void);

/**
 * Whether operations may use GPUs. Enabling them does not force them: see TRIFLAME_DEVICES. The
 * query answers for the setting, not for the machine.
 */
FLA_Error FLASH_Queue_enable_gpu(void);
FLA_Error FLASH_Queue_disable_gpu(void);
FLA_Bool FLASH_Queue_get_enabled_gpu(void);

/**
 * The threads that run CPU tasks, the caller included. 0 restores the default. A change takes
 * effect when no tasks are pending.
 */
void FLASH_Queue_set_num_threads(unsigned threads);
unsigned FLASH_Queue_get_num_threads(void);

/**
 * The order of the blocks that are laid over flat objects. With one set, even tiny problems go
 * through the queue. 0 restores the default: TRIFLAME_BLOCK_SIZE, or else a size that is chosen for
 * each call, for which the query gives 0.
 */
void FLASH_Queue_set_block_size(dim_t size);
dim_t FLASH_Queue_get_block_size(void);

/**
 * The algorithm by blocks that an operation runs. The defaults have a star.
 *
 *   "trinv"         "1", "2", "3", "4", "eager"*, "lazy"
 *   "chol"          "bordered", "left-looking", "right-looking"*
 *   "ttmm"          "1"*, "2", "3"
 *   "trsm", "trsv"  "eager"*, "lazy"
 *
 * With no choice made, Trinv may take "3" on the cores where that is as accurate. The query still
 * gives "eager".
 *
 * A choice also holds where the operation is a step of another: the sweeps of SPDinv are chol,
 * trinv and ttmm. Each call keeps to the choices that it began with. Once a variant is chosen, even
 * the default, a flat matrix is cut into at least four blocks a side, unless a block size is set.
 * On one block there is only the kernel, and so also in the *_external calls.
 *
 * A variant of NULL undoes the choice. An unknown name is an error that lists the known ones.
 */
FLA_Error FLASH_Queue_set_variant(const char *operation, const char *variant);

/**
 * The variant in force; and each of an operation's variants in turn, from index 0 until NULL. The
 * strings are static. An unknown operation is reported, and gives NULL.
 */
const char *FLASH_Queue_get_variant(const char *operation);
const char *FLASH_Queue_get_variant_name(const char *operation, unsigned index);

/**
 * What a variant computes: FLASH_Trinv(uplo, diag, A), FLASH_Chol(uplo, A), FLASH_Ttmm(uplo, A), or
 * for both solves FLASH_Trsm(side, uplo, trans, diag, alpha, A, B). A has at least two blocks a
 * side.
 */
typedef struct FLASH_Variant_arguments {
    FLA_Side side;
    FLA_Uplo uplo;
    FLA_Trans trans;
    FLA_Diag diag;
    FLA_Obj alpha, A, B;
} FLASH_Variant_arguments;

/**
 * Submits FLASH_* operations and tasks on views of the operands, on the thread that made the call.
 * They are steps of that call: they run where it runs, and a pivot's row counts in its matrix. The
 * same operation runs this variant again on a smaller triangle, and otherwise the default one. A
 * refused call fails the whole call, as does any status but FLA_SUCCESS, which is not 0.
 */
typedef FLA_Error (*FLASH_Variant_function)(const FLASH_Variant_arguments *arguments);

/**
 * Adds a variant for as long as the process lasts. The name is copied, and must be new to the
 * operation: 1 to 32 letters, digits, hyphens or underscores, but not "all" or "default".
 */
FLA_Error FLASH_Queue_register_variant(const char *operation, const char *name,
                                       FLASH_Variant_function function);

/**
 * Whether ready tasks run critical path first, which is the default, or in the order of submission.
 */
void FLASH_Queue_set_sorting(FLA_Bool on);
FLA_Bool FLASH_Queue_get_sorting(void);

/**
 * The most blocks that each device's cache holds, beside its cap in bytes. 0, the default, is any
 * number.
 */
void FLASH_Queue_set_gpu_num_blocks(dim_t blocks);
dim_t FLASH_Queue_get_gpu_num_blocks(void);

typedef int FLASH_Data_aff;
#define FLASH_QUEUE_AFFINITY_NONE                   0
#define FLASH_QUEUE_AFFINITY_2D_BLOCK_CYCLIC        1
#define FLASH_QUEUE_AFFINITY_1D_ROW_BLOCK_CYCLIC    2
#define FLASH_QUEUE_AFFINITY_1D_COLUMN_BLOCK_CYCLIC 3
#define FLASH_QUEUE_AFFINITY_ROUND_ROBIN            4

typedef int FLASH_Verbose;
#define FLASH_QUEUE_VERBOSE_NONE     0
#define FLASH_QUEUE_VERBOSE_READABLE 1
#define FLASH_QUEUE_VERBOSE_GRAPHVIZ 2

/**
 * Which thread runs a ready task. With all three off, the default, any does. Else the first that is
 * on decides, and a change takes effect when the calling thread has no tasks pending.
 *
 * Data affinity: the owner of the block that it writes, among the threads or the devices. No other
 * thread takes it, unless work stealing is on too.
 *
 * Caching: the thread that last wrote that block, or one that has nothing else to do.
 *
 * Work stealing: the thread that made it ready, or one that has nothing else to do.
 */
void FLASH_Queue_set_data_affinity(FLASH_Data_aff affinity);
FLASH_Data_aff FLASH_Queue_get_data_affinity(void);
void FLASH_Queue_set_caching(FLA_Bool on);
FLA_Bool FLASH_Queue_get_caching(void);
void FLASH_Queue_set_work_stealing(FLA_Bool on);
FLA_Bool FLASH_Queue_get_work_stealing(void);

/** What a policy of the program's knows of a task that is ready to run. */
typedef struct FLASH_Task_info {
    const char *kernel; /**< such as "gemm" */
    dim_t number;       /**< in the order of submission to its graph, from 1 */
    dim_t row, column;  /**< of the block that it writes */
    double flops;
    double path_flops; /**< on the longest path from it that is known so far; 0 without sorting */
} FLASH_Task_info;

#define FLASH_ANYWHERE (-1)

/**
 * Either function may be NULL, which leaves its question to the settings above. They are called on
 * any thread, one at a time and perhaps repeatedly, and must not call the library.
 */
typedef struct FLASH_Policy {
    /** Which task runs next: among those of one priority, the one with the highest value. */
    double (*urgency)(const FLASH_Task_info *task);

    /** The thread or device that owns it, modulo their count. Any negative is FLASH_ANYWHERE. */
    int (*place)(const FLASH_Task_info *task, unsigned count);
} FLASH_Policy;

/**
 * Registering lasts as long as the process, and takes names as for variants. The choice of a name
 * takes effect like the switches above, and NULL undoes it. The last gives each registered name in
 * turn, from index 0 until NULL.
 */
FLA_Error FLASH_Queue_register_policy(const char *name, FLASH_Policy policy);
FLA_Error FLASH_Queue_set_policy(const char *name);
const char *FLASH_Queue_get_policy_name(unsigned index);

/**
 * Prints each graph to stdout once its tasks are done, as a list or for Graphviz, with the critical
 * path marked. TRIFLAME_DAG writes the graphs to a file instead, and TRIFLAME_TRACE a timeline.
 */
void FLASH_Queue_set_verbose_output(FLASH_Verbose verbose);
FLASH_Verbose FLASH_Queue_get_verbose_output(void);

/**
 * Whether the counters run; by default they do not. Turning them on, even again, zeroes them, and
 * turning them off keeps their values until FLA_Finalize. They take in the graphs of every thread
 * that begin meanwhile. A call that is too small for the queue makes no graph.
 */
void FLASH_Queue_set_counting(FLA_Bool on);
FLA_Bool FLASH_Queue_get_counting(void);

typedef int FLASH_Counter;
#define FLASH_COUNTER_TASKS            0 /**< that have run */
#define FLASH_COUNTER_FLOPS            1 /**< of those, to leading order */
#define FLASH_COUNTER_CRITICAL_TASKS   2 /**< the most on one path, summed over the graphs */
#define FLASH_COUNTER_CRITICAL_FLOPS   3 /**< the same in flops, perhaps on another path */
#define FLASH_COUNTER_IDLE_SECONDS     4 /**< of each thread or device, while a graph exists */
#define FLASH_COUNTER_CACHE_HITS       5 /**< blocks that a task read on a device, with no transfer */
#define FLASH_COUNTER_CACHE_MISSES     6 /**< and with one */
#define FLASH_COUNTER_EVICTIONS        7
#define FLASH_COUNTER_BYTES_UPLOADED   8
#define FLASH_COUNTER_BYTES_DOWNLOADED 9
#define FLASH_COUNTER_BYTES_FROM_PEERS 10 /**< that a device took straight from another */

/** Beside the devices, which are numbered from 0. */
#define FLASH_COUNT_ALL (-1)
#define FLASH_COUNT_CPU (-2)

/**
 * A counter's value for one kernel, such as "gemm", or with NULL for all; and for one device, the
 * CPU or all. Only tasks and flops go by kernel, and the critical path does not go by device. What
 * has done no work gives 0. A bad argument is reported, and gives NaN. It waits for no task.
 */
double FLASH_Queue_get_counter(FLASH_Counter counter, const char *kernel, int device);

/**
 * Each kernel that has been counted, and each device that has been started, from index 0 until
 * NULL. The names last until the counters are zeroed.
 */
const char *FLASH_Queue_get_counted_kernel(unsigned index);
const char *FLASH_Queue_get_counted_device(unsigned index);

#endif
