/*
 * A vendor's BLAS may round equal members differently, if they are not aligned alike. So a loop
 * over the single kernels copies such members.
 */
#ifndef TRIFLAME_BATCH_ALIGNMENT_H
#define TRIFLAME_BATCH_ALIGNMENT_H

#include "kernels/batch.h"
#include "kernels/layout.h"

bool needs_aligned_copies(const KernelContext *context, const Batch *batch);

/* One member in workspace. packing_end copies its output back. */
Batch aligned_copy(Packing *packing, Batch member);

#endif
