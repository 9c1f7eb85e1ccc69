/* Plain loops on any layout, for problems that take less time than the way into OpenBLAS. */
#ifndef TRIFLAME_BACKENDS_CPU_TINY_H
#define TRIFLAME_BACKENDS_CPU_TINY_H

#include "kernels/kernel.h"

/*
 * Does the kernel's work, and sets *pivot as a Factorization does. Or returns false, with nothing
 * done, if run_on_cpu would do better. A Hermitian operand or a factor must be a lower triangle.
 */
bool run_if_tiny(const Kernel *kernel, const Arguments *arguments, const Tile tiles[], int *pivot);

#endif
