/* The numbers under a view of any depth: visiting them, locating them, and waiting for them. */
#ifndef TRIFLAME_BASE_LEAVES_H
#define TRIFLAME_BASE_LEAVES_H

#include "base/object.h"

/* Some rows or columns of a view, in numbers. */
typedef struct IndexRange {
    dim_t first, count;
} IndexRange;

/* The share of a range that lies in one block of a hierarchical view. */
typedef struct BlockShare {
    dim_t block;
    IndexRange within; /* that block */
} BlockShare;

/* The share in the block where the range starts. */
BlockShare first_share(FLA_Obj A, Axis axis, IndexRange range);

/* (i, j) is where the leaf starts in the view, in numbers. */
typedef void VisitLeaf(Tile leaf, dim_t i, dim_t j, void *context);

/* Visits every leaf that is not empty, down the columns of blocks. A flat view is one leaf. */
void for_each_leaf(FLA_Obj A, VisitLeaf *visit, void *context);

typedef void VisitPair(Tile a, Tile b, void *context);

/* Cuts two views of one shape, whatever their blocks, into matching tiles, and visits each pair. */
void for_each_pair(FLA_Obj A, FLA_Obj B, VisitPair *visit, void *context);

/* Copy a whole tile to or from the part of A that starts at (i, j). */
void copy_tile_to_object(Tile from, dim_t i, dim_t j, FLA_Obj A);
void copy_object_to_tile(dim_t i, dim_t j, FLA_Obj A, Tile to);

/* B := A, for views of one shape, whatever their blocks. All three convert between datatypes. */
void copy_object(FLA_Obj A, FLA_Obj B);

/* A := value, within the band. */
void fill_object(Band band, Scalar value, FLA_Obj A);

/* Host memory that holds all of the view, and perhaps more. */
Tile footprint(FLA_Obj A);

/* True only if the views certainly share an element. */
bool objects_overlap(FLA_Obj A, FLA_Obj B);

typedef enum Intent {
    TO_READ,
    TO_WRITE
} Intent;

/*
 * Makes a view's numbers safe to touch from this thread: finishes those of its pending tasks that
 * conflict, and writes their results back. To write, it also drops the devices' copies. Every call
 * that touches elements starts with this.
 */
void await_object(FLA_Obj A, Intent intent);
void await_tile(Tile memory, Intent intent);

/*
 * The runtime, a layer above, says here how to wait while this thread has pending or failed tasks.
 */
typedef void Awaiter(Tile memory, Intent intent);
extern _Thread_local Awaiter *thread_awaiter;
void set_thread_awaiter(Awaiter *awaiter);

/* What objects tell the runtime. NULL while none is resident, so that nobody else pays for it. */
typedef struct CacheHooks {
    void (*outdate)(Tile memory); /* it is about to be written on the host */
    void (*dismiss)(struct ResidentCopies *resident);
} CacheHooks;

extern const CacheHooks *_Atomic cache_hooks;
void set_cache_hooks(const CacheHooks *hooks);

/* False if await_object has nothing to do, whatever the view. */
static inline bool may_need_waiting(void)
{
    return thread_awaiter || cache_hooks;
}

/* For a whole object with no pending tasks, whether or not it is resident. */
void end_residency(FLA_Obj A);

/* The value of a 1 by 1 view, once its pending writer is done. */
Scalar stored_value(FLA_Obj alpha);

/* The same, or that of a constant. */
static inline Scalar scalar_value(const FLA_Obj alpha)
{
    return is_constant(alpha) ? ((const Constant *)alpha.base->buffer)->wide : stored_value(alpha);
}

#endif
