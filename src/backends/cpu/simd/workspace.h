/* The packed matrices that the groups of a batch pass through, and the ways in and out. */
#ifndef TRIFLAME_BACKENDS_CPU_SIMD_WORKSPACE_H
#define TRIFLAME_BACKENDS_CPU_SIMD_WORKSPACE_H

#include "backends/cpu/simd/kernels.h"
#include "kernels/batch.h"

/*
 * The kernels know only lower triangles, so an upper one is packed in reverse, and B with it. Trinv
 * solves X A = I as A^T X^T = I, so it packs the transpose. B is packed in strips of columns.
 */
typedef struct BatchWorkspace {
    const GroupKernels *kernels;
    void *memory;
    long n, strip_width;
    Strided L, roots, X;

    /*
     * J L^T J and J X, where J reverses the rows. For a Cholesky solve the first is conjugated. The
     * LU operations pack all of A as L, so there the first is J L J, whose lower triangle is U.
     */
    Strided mirrored_L, reversed_X;

    int *pivots;                            /* of the LU operations, as the kernels take them */
    PackingMap triangle, strip, last_strip; /* the last is for the columns that are left over */
    Prefetchers next;
} BatchWorkspace;

/* Returns false if there is no memory. Its size does not depend on the count. */
bool open_batch_workspace(BatchWorkspace *self, const GroupKernels *kernels, const Batch *batch);
void close_batch_workspace(BatchWorkspace *self);

#endif
