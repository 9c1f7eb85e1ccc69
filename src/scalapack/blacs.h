/* The program's ScaLAPACK, and the grids of its BLACS. */
#ifndef TRIFLAME_SCALAPACK_BLACS_H
#define TRIFLAME_SCALAPACK_BLACS_H

#include <stdbool.h>

#include "FLAME_mpi.h"

/* The definition that the drop-in hides, or NULL after an error has been reported. */
void *required_symbol(const char *name);

/* A BLACS context. Its communicator numbers the ranks row by row. */
typedef struct Context {
    int sides[2], place[2]; /* rows, then columns */
    MPI_Comm comm;
} Context;

/* False if this process is not in such a context. */
bool find_context(int handle, Context *context);

/* Whether it is true on every rank. */
bool is_true_on_all(const Context *context, bool answer);

/* It is made at the first call, and freed with the context. NULL on all ranks if that has failed.
 */
FLASH_Grid grid_of(const Context *context);

#endif
