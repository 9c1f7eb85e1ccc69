/* Batches of small matrices on one core, with one member in each lane of the vector registers. */
#ifndef TRIFLAME_BACKENDS_CPU_SIMD_BATCH_H
#define TRIFLAME_BACKENDS_CPU_SIMD_BATCH_H

#include "backends/cpu/simd/kernels.h"
#include "kernels/batch.h"

/* They use the first of the instruction sets that the processor has. */
extern const BatchRoutines cpu_batch_routines;

/* BatchRoutines.run, with a set that the processor has. */
Status run_batch_with(const InstructionSet *set, const Batch *batch);

#endif
