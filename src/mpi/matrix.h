/* A distributed object, and the layout of a view of it. */
#ifndef TRIFLAME_MPI_MATRIX_H
#define TRIFLAME_MPI_MATRIX_H

#include "mpi/grid.h"

/* A rectangle of numbers that is spread over the ranks, as one rank sees it. */
typedef struct Spread {
    Cyclic axes[2];
    Place place;  /* this rank's */
    Tile local;   /* what it holds */
    bool by_rows; /* how every rank stores that, which the strides of a thin tile do not show */

    /* StarPU's handle if it is a temporary copy, and NULL if it is part of the program's array. */
    void *handle;
} Spread;

typedef struct Matrix {
    Distribution distribution;
    Grid *grid;
    unsigned long number; /* among the grid's */
    Spread whole;
} Matrix;

static inline const Matrix *matrix_of(FLA_Obj A)
{
    return (const Matrix *)A.base->hierarchy->distribution;
}

/* The part with these global rows and columns. */
Spread spread_part(Spread A, dim_t i, dim_t j, dim_t m, dim_t n);

static inline Spread spread_transposed(Spread A)
{
    return (Spread){
        {A.axes[COLUMNS], A.axes[ROWS]}, A.place, tile_transposed(A.local), !A.by_rows, A.handle};
}

/* What a view shows, if its whole hierarchy lies over `whole`. Like a tile, it is never reversed.
 */
Spread spread_under(FLA_Obj A, Spread whole);

static inline Spread spread_of(FLA_Obj A)
{
    return spread_under(A, matrix_of(A)->whole);
}

static inline dim_t length_of(Spread A, Axis axis)
{
    return A.axes[axis].length;
}

#endif
