/* Regions, and the settings of the task queue. Include FLAME.h, not this file. */
#ifndef TRIFLAME_FLAME_QUEUE_H
#define TRIFLAME_FLAME_QUEUE_H

#include "types.h"

/*
 * A region makes one task graph of the FLASH_* operations in it, which then return argument errors
 * only. Regions belong to the calling thread, and nest. The outermost end waits for every task,
 * leaves the results in host memory, and returns the first failure in the order of the calls.
 */
void FLASH_Queue_begin(void);
FLA_Error FLASH_Queue_end(void);

/* The settings below hold for the whole process, and override the environment. */

/* With the queue disabled, an operation runs its block kernels one by one on the calling thread. */
FLA_Error FLASH_Queue_enable(void);
FLA_Error FLASH_Queue_disable(void);
FLA_Bool FLASH_Queue_get_enabled(void);

/*
 * Whether operations may use GPUs. Enabling them does not force them: see TRIFLAME_DEVICES. The
 * query answers for the setting, not for the machine.
 */
FLA_Error FLASH_Queue_enable_gpu(void);
FLA_Error FLASH_Queue_disable_gpu(void);
FLA_Bool FLASH_Queue_get_enabled_gpu(void);

/*
 * The threads that run CPU tasks, the caller included. 0 restores the default. A change takes
 * effect when no tasks are pending.
 */
void FLASH_Queue_set_num_threads(unsigned threads);
unsigned FLASH_Queue_get_num_threads(void);

#endif
