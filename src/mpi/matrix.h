/* What lies behind a distributed object. */
#ifndef TRIFLAME_MPI_MATRIX_H
#define TRIFLAME_MPI_MATRIX_H

#include "mpi/grid.h"
#include "mpi/view.h"

typedef struct Matrix {
    Distribution distribution;
    Grid *grid;
    unsigned long number; /* among the grid's */
    DistributedView whole;
} Matrix;

extern const Cluster cluster;

static inline const Matrix *matrix_of(FLA_Obj A)
{
    return (const Matrix *)A.base->hierarchy->distribution;
}

static inline DistributedView distributed_view_of(FLA_Obj A)
{
    return view_under(A, matrix_of(A)->whole);
}

#endif
