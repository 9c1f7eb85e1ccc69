/* What lies behind a FLASH_Grid. */
#ifndef TRIFLAME_MPI_GRID_H
#define TRIFLAME_MPI_GRID_H

#include "base/list.h"
#include "mpi/core.h"
#include "mpi/cyclic.h"

/* Why a grid is closed: every call on it fails from now on. The cause is NULL while it works. */
typedef struct GridFailure {
    FLA_Error status;
    int rank;
    const char *cause;
} GridFailure;

typedef struct FLASH_Grid_struct {
    Distribution distribution;
    MPI_Comm comm; /* our own */
    int rank, size;
    dim_t rows, columns;
    FLASH_Grid_order order;
    Place place;
    atomic_uint references; /* by the program, its matrices, and calls that have been put off */
    unsigned long matrices; /* that have been created on it */
    dim_t bytes_received;
    GridFailure failure;
    List stray_calls; /* its own, whose tallies may not have ended */
} Grid;

static inline Place place_of_rank(const Grid *grid, int rank)
{
    const dim_t k = (dim_t)rank;

    return grid->order == FLASH_GRID_ROW_MAJOR ? (Place){k / grid->columns, k % grid->columns}
                                               : (Place){k % grid->rows, k / grid->rows};
}

static inline int rank_at(const Grid *grid, Place place)
{
    return (int)(grid->order == FLASH_GRID_ROW_MAJOR ? place.row * grid->columns + place.column
                                                     : place.column * grid->rows + place.row);
}

/* Refuses a call before MPI_Init, after MPI_Finalize, or inside a task. */
void check_can_communicate(Check *check);

#endif
