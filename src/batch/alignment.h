/*
 * OpenBLAS's kernels for x86 processors before AVX2 start a loop at the first aligned element. So
 * they round equal members differently, if those are not aligned alike. Such members are copied.
 */
#ifndef TRIFLAME_BATCH_ALIGNMENT_H
#define TRIFLAME_BATCH_ALIGNMENT_H

#include "kernels/batch.h"
#include "kernels/layout.h"

bool needs_aligned_copies(const Batch *batch);

/* One member in workspace. packing_end copies its output back. */
Batch aligned_copy(Packing *packing, Batch member);

#endif
