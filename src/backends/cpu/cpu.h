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

#endif
