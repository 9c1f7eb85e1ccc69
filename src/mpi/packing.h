/* The task that copies what two ranks have in common: into a message, out of one, or directly. */
#ifndef TRIFLAME_MPI_PACKING_H
#define TRIFLAME_MPI_PACKING_H

#include "base/object.h"
#include "mpi/cyclic.h"

typedef struct Packing {
    Intersection common[2];
    dim_t size[2]; /* of what they have in common */
    Tile from, to;
    Numbering from_numbering, to_numbering;
    bool by_rows; /* both tiles */
    bool adds;
} Packing;

FLA_Error run_packing(const void *arguments);

#endif
