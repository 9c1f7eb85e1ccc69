/* Kernels that a program defines, as the runtime runs them. None of this needs the lock. */
#ifndef TRIFLAME_SUPERMATRIX_GRAPH_USER_KERNEL_H
#define TRIFLAME_SUPERMATRIX_GRAPH_USER_KERNEL_H

#include "supermatrix/graph/task.h"

typedef struct FLASH_Kernel_struct {
    Kernel kernel;
    FLASH_Cpu_function on_cpu;
    FLASH_Cuda_function on_cuda; /* or NULL */
    FLASH_Access access[];       /* the name follows these */
} UserKernel;

#endif
