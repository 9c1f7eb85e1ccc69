/* Gives each block of a graph its (matrix, row, column). None of this needs the lock. */
#ifndef TRIFLAME_SUPERMATRIX_GRAPH_BLOCK_NAMES_H
#define TRIFLAME_SUPERMATRIX_GRAPH_BLOCK_NAMES_H

#include "supermatrix/graph/task.h"

/* The matrices that a graph has met. All zeros is none. */
typedef struct Matrices {
    void *by_address; /* a tree of tsearch */
    unsigned count;
} Matrices;

/* Returns false if there is no memory. */
bool name_block(Matrices *matrices, FLA_Obj leaf, BlockName *name);

void free_matrices(Matrices *matrices);

#endif
