/* The routines of host memory. They need openblas_load, and their stream is NULL. */
#ifndef TRIFLAME_BACKENDS_CPU_CPU_H
#define TRIFLAME_BACKENDS_CPU_CPU_H

#include "base/check.h"
#include "kernels/kernel.h"
#include "kernels/multivector_routines.h"

/* Each is one OpenBLAS call, but where that would go wrong. */
extern const Routines plain_routines;
extern const MultivectorRoutines cpu_multivector_routines;

/* The same, but with recursions onto gemm where OpenBLAS's own routine is far below that rate. */
const Routines *tuned_routines(void);

/* Runs the context's kernel to its end. A failed pivot's row, plus first_row, is the code. */
Status run_on_cpu(KernelContext context, const void *arguments, const Tile tiles[],
                  dim_t first_row);

/*
 * Does the kernel's work, and sets *pivot as a Factorization does. Or returns false, with nothing
 * done, if run_on_cpu would do better. A Hermitian operand or a factor must be a lower triangle.
 */
bool run_if_tiny(const Kernel *kernel, const Arguments *arguments, const Tile tiles[], int *pivot);

/* The next two are the eigensolver's LAPACK routines, on column-major tiles. */

/* A := its eigenvectors, for a Hermitian A in double precision. The values ascend. */
Status hermitian_eigenpairs(Tile A, double values[]);

/* A := Q, where A = Q R. Q is orthonormal even if A's columns are dependent. */
Status householder_basis(Tile A);

/*
 * The level-1 and level-2 kernels that only the CPU has. They need OpenBLAS's VECTOR_ROUTINES. A
 * vector is a column, and may be conjugated. Only the dot product takes empty operands.
 */
extern const Kernel nrm2_kernel; /* (A, norm): norm := hypot(norm, |A|_F), where norm is a double */
extern const Kernel dot_kernel;  /* (x, y, rho): rho := alpha x^T y + beta rho */
extern const Kernel gemv_kernel; /* (A, x, y): y := alpha A x + beta y */
extern const Kernel symv_kernel; /* the same for a symmetric or Hermitian A, from one triangle */
extern const Kernel trmv_kernel; /* the same for a triangular A, where y may be x */
extern const Kernel ger_kernel;  /* (x, y, A): A += alpha x y^T */
extern const Kernel syr_kernel;  /* (x, A): A += alpha x x^T, or with x^H, in one triangle */

/*
 * Reflectors in LAPACK's format, which need that group too. With uplo = lower they are QR's, and
 * otherwise LQ's.
 */
extern const Kernel geqrf_kernel;                          /* (t, A) */
extern const Kernel unmqr_left_kernel, unmqr_right_kernel; /* (t, A, B), by the argument trans */

#endif
