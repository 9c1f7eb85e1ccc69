/* One operation on many matrices of one shape. Include FLAME.h, not this file. */
#ifndef TRIFLAME_FLAME_BATCHES_H
#define TRIFLAME_FLAME_BATCHES_H

#include "types.h"

/* `count` matrices shaped like `first`, each `stride` elements after the one before. */
typedef struct FLA_Batch {
    FLA_Obj first;
    dim_t count, stride;
} FLA_Batch;

#endif
