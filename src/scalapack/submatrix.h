/* ScaLAPACK's way to name part of a distributed matrix. */
#ifndef TRIFLAME_SCALAPACK_SUBMATRIX_H
#define TRIFLAME_SCALAPACK_SUBMATRIX_H

#include "scalapack/blacs.h"

typedef struct Submatrix {
    void *array;
    int size[2];
    int start[2]; /* from 1 */
    const int *descriptor;
} Submatrix;

static inline int context_of(Submatrix A)
{
    return A.descriptor[1];
}

/* The same as a distributed matrix of its own. */
typedef struct Operand {
    FLASH_Layout layout;
    void *buffer;
    dim_t ld;
} Operand;

/* Returns NULL, or else why the library cannot take it. That may differ between the ranks. */
const char *read_operand(Submatrix A, FLA_Datatype type, const Context *context, Operand *operand);

/* The rows of a whole block, or 0 if the descriptor is of an unknown kind. */
int block_height(Submatrix A);

#endif
