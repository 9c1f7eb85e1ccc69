/* Matrices that last for one public call, in the memory of its operands. */
#ifndef TRIFLAME_DISPATCH_SCRATCH_H
#define TRIFLAME_DISPATCH_SCRATCH_H

#include "base/storage.h"
#include "supermatrix/exec/memory_space.h"

/* As create_over, for an array in any memory. */
FLA_Obj create_located(Check *check, Location where, Tile array, Blocking blocking);

typedef struct Scratch {
    MemorySpace space;
    Tile tile;      /* column-major, and all zeros if it is on the host */
    FLA_Obj object; /* over that tile */
} Scratch;

/* These two do nothing once the space's check has failed, and fail it on an error. */
Scratch create_scratch(MemorySpace space, FLA_Datatype type, dim_t m, dim_t n, Blocking blocking);

/* It has the memory and the datatype of a square A, and blocks that are conformal with A's. */
Scratch create_scratch_like(Check *check, FLA_Obj A, dim_t m, dim_t n);

/* The same with no memory, for a dry run. */
Scratch describe_scratch_like(Check *check, FLA_Obj A, dim_t m, dim_t n);

void free_scratch(Scratch scratch);

#endif
