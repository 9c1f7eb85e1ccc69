/* For tests that run on several ranks. Each rank has the whole of every reference matrix. */
#ifndef TRIFLAME_TEST_MPI_DISTRIBUTED_H
#define TRIFLAME_TEST_MPI_DISTRIBUTED_H

#include "FLAME_mpi.h"
#include "support/reference.h"

int world_rank(void);
int world_size(void);

/* The k-th way to arrange all the ranks, in either order. There is one for any k. */
FLASH_Grid create_some_grid(unsigned k);

/* A distributed object over an array of the test's, which has gaps between its columns. */
typedef struct Distributed {
    FLA_Obj object;
    FLASH_Grid grid;
    FLASH_Layout layout;
    FLA_Datatype type;
    char *array;
    dim_t m, n, ld;
} Distributed;

/* The layout's m and n are taken from A. */
Distributed distribute(FLASH_Grid grid, FLA_Datatype type, FLASH_Layout layout, Dense A);

/* The whole matrix, on every rank of MPI_COMM_WORLD. It checks the gaps, and does not wait. */
Dense collected(Distributed A);

void free_distributed(Distributed *A);

/* With an argument, it runs only the tests whose names match that. A failure ends all ranks. */
int run_on_ranks(int argc, char **argv, const struct CMUnitTest tests[], size_t count);

#endif
