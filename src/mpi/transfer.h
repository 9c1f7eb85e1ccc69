/* Moving a rectangle of numbers from one layout to another. All ranks make the same calls. */
#ifndef TRIFLAME_MPI_TRANSFER_H
#define TRIFLAME_MPI_TRANSFER_H

#include "mpi/pipeline.h"

/* Which ranks have which elements. Only the ranks that own some of a second rectangle take part. */
typedef struct Layout {
    Cyclic axes[2];
    Cyclic owners[2];
} Layout;

/* These rows and columns, on the ranks that own some of `where`. */
static inline Layout layout_on(DistributedView where, Cyclic down, Cyclic across)
{
    return (Layout){{down, across}, {where.axes[ROWS], where.axes[COLUMNS]}};
}

static inline Layout layout_of(DistributedView A)
{
    return layout_on(A, A.axes[ROWS], A.axes[COLUMNS]);
}

/* Room for this rank's part of a layout, with the datatype and the order of storage of `like`. */
DistributedView new_copy(Pipeline *pipeline, DistributedView like, Layout layout);

/* A in another layout. This rank gets a copy, unless it holds just those elements already. */
DistributedView fetch(Pipeline *pipeline, DistributedView A, Layout wanted);

/*
 * The same from a copy that is replicated over the parts of `along`. Each rank takes it from those
 * that have its own part.
 */
DistributedView fetch_from_copy(Pipeline *pipeline, DistributedView copy, Layout layout,
                                Cyclic along, Layout wanted);

/* A := the copy, or A += it. In a sum, every rank of the layout gives its own term. */
void store(Pipeline *pipeline, DistributedView copy, Layout layout, DistributedView A);
void accumulate(Pipeline *pipeline, DistributedView copy, Layout layout, DistributedView A);

#endif
