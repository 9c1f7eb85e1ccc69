/* Kernels that a program defines, as the runtime runs them. None of this needs the lock. */
#ifndef TRIFLAME_SUPERMATRIX_GRAPH_USER_KERNEL_H
#define TRIFLAME_SUPERMATRIX_GRAPH_USER_KERNEL_H

#include "supermatrix/graph/task.h"

typedef struct FLASH_Kernel_struct {
    Kernel kernel;
    FLASH_Cpu_function on_cpu;
    FLASH_Cuda_function on_cuda; /* or NULL */
    FLASH_Access access[MAX_TASK_OPERANDS];
    char name[];
} UserKernel;

/* What stands in for the scalars of a built-in kernel. A task has a copy of it and of the bytes. */
struct UserCall {
    const UserKernel *kernel;
    const void *bytes;
    size_t size;
    double flops;
    const Task *task;            /* NULL if the call runs inline */
    const struct Claims *claims; /* of the submitter's pending tasks, or NULL */
};

#endif
