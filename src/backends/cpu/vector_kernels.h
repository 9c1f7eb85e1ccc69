/*
 * The level-1 and level-2 kernels that only the CPU has. They need OpenBLAS's VECTOR_ROUTINES. A
 * vector is a column, and may be conjugated. Only the dot product takes empty operands.
 */
#ifndef TRIFLAME_BACKENDS_CPU_VECTOR_KERNELS_H
#define TRIFLAME_BACKENDS_CPU_VECTOR_KERNELS_H

#include "kernels/kernel.h"

extern const Kernel nrm2_kernel; /* (A, norm): norm := hypot(norm, |A|_F), where norm is a double */
extern const Kernel dot_kernel;  /* (x, y, rho): rho := alpha x^T y + beta rho */
extern const Kernel gemv_kernel; /* (A, x, y): y := alpha A x + beta y */
extern const Kernel symv_kernel; /* the same for a symmetric or Hermitian A, from one triangle */
extern const Kernel trmv_kernel; /* the same for a triangular A, where y may be x */
extern const Kernel ger_kernel;  /* (x, y, A): A += alpha x y^T */
extern const Kernel syr_kernel;  /* (x, A): A += alpha x x^T, or with x^H, in one triangle */

#endif
