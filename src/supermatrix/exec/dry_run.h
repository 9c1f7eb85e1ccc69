/* What a kernel would pack, found by running it on routines that do nothing. */
#ifndef TRIFLAME_SUPERMATRIX_EXEC_DRY_RUN_H
#define TRIFLAME_SUPERMATRIX_EXEC_DRY_RUN_H

#include "kernels/kernel.h"

/* The workspace that the kernel takes for itself, beside what its routines take. */
size_t packed_bytes(const Kernel *kernel, const Arguments *arguments, const Tile tiles[]);

#endif
