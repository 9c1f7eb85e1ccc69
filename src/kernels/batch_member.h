/* One member of a batch, by the kernels of the single calls. */
#ifndef TRIFLAME_KERNELS_BATCH_MEMBER_H
#define TRIFLAME_KERNELS_BATCH_MEMBER_H

#include "kernels/batch.h"
#include "kernels/kernel.h"

/* Does a kernel's work in a quicker way, or returns false. */
typedef bool Shortcut(const Kernel *kernel, const Arguments *arguments, const Tile tiles[],
                      int *pivot);

/*
 * The shortcut may be NULL. On a device, the member's status must start as FLA_SUCCESS, and SPDinv
 * needs a spare pivot in that memory, for the steps that go on after Cholesky has failed.
 */
Status run_member(KernelContext context, Shortcut *shortcut, const Batch *member, int *spare_pivot);

#endif
