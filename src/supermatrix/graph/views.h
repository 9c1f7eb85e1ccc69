/* Gives a kernel each view of many blocks as one tile, in any memory. This needs no lock. */
#ifndef TRIFLAME_SUPERMATRIX_GRAPH_VIEWS_H
#define TRIFLAME_SUPERMATRIX_GRAPH_VIEWS_H

#include "base/task_guard.h"
#include "supermatrix/graph/kernel_call.h"

/* The views of one kernel call, from flatten_views to restore_views. It must not be moved. */
typedef struct FlatViews {
    const KernelContext *context;
    const FLA_Obj *views; /* NULL if there are none */
    Tile *tiles;
    unsigned flattened; /* of the operands */
    bool is_complete;
    TaskGuard guard;
} FlatViews;

/*
 * Sets tiles[k] to the numbers of each views[k] that is hierarchical, in the memory where the
 * kernel runs. The tile is the view's one leaf, or part of the array under the hierarchy, or else a
 * packed copy in the stream's workspace. Any other views[k] is a leaf or all zeros, and its tile
 * is left alone. `views` may be NULL.
 */
Status flatten_views(FlatViews *flat, const KernelContext *context, const FLA_Obj views[],
                     Tile tiles[]);

/*
 * Copies back the packed views that the kernel writes, and releases them all. Call it even if
 * flatten_views failed. It takes the status so far, and returns the call's.
 */
Status restore_views(const FlatViews *flat, Status status);

/* The size of the packed copies in a device's cache, where no leaf lies beside another. */
size_t packed_bytes_of(const FLA_Obj views[], unsigned count);

#endif
