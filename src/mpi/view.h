/* Views of a distributed matrix, or of a temporary copy of part of one. */
#ifndef TRIFLAME_MPI_VIEW_H
#define TRIFLAME_MPI_VIEW_H

#include "mpi/core.h"
#include "mpi/cyclic.h"

/* A rectangle of numbers that is distributed over the ranks, as one rank sees it. */
typedef struct DistributedView {
    Cyclic axes[2];
    Place place;  /* this rank's */
    Tile local;   /* what it holds */
    bool by_rows; /* how every rank stores that, which the strides of a thin tile do not show */

    /* StarPU's handle if it is a temporary copy, and NULL if it is part of the program's array. */
    void *handle;
} DistributedView;

/* The part with these global rows and columns. */
DistributedView view_part(DistributedView A, dim_t i, dim_t j, dim_t m, dim_t n);

static inline DistributedView view_transposed(DistributedView A)
{
    return (DistributedView){
        {A.axes[COLUMNS], A.axes[ROWS]}, A.place, tile_transposed(A.local), !A.by_rows, A.handle};
}

/* What A shows, if its whole hierarchy lies over `whole`. Like a tile, it is never reversed. */
DistributedView view_under(FLA_Obj A, DistributedView whole);

static inline dim_t length_of(DistributedView A, Axis axis)
{
    return A.axes[axis].length;
}

#endif
