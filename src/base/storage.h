/* Creating and destroying the bases of objects, flat or hierarchical. */
#ifndef TRIFLAME_BASE_STORAGE_H
#define TRIFLAME_BASE_STORAGE_H

#include "base/check.h"
#include "base/distribution.h"

/* Block sizes as the public calls take them: outermost first, each in units of the next. */
typedef struct Blocking {
    dim_t depth;
    const dim_t *b_m, *b_n;
} Blocking;

/* Blocks of one number are reached long before this. */
enum {
    MAX_DEPTH = 64
};

static const Blocking no_blocks = {0, NULL, NULL};

/*
 * An object with the shape and datatype of `array`, and its memory and strides if it has memory.
 * Like those below, this does nothing once the check has failed, and fails it on an error.
 */
FLA_Obj create_over(Check *check, Tile array, Blocking blocking);

/* The same with new memory: with the strides of `layout` if flat, else block after block. */
FLA_Obj create_with_memory(Check *check, Tile layout, Blocking blocking);

/* A distributed object, which takes over the distribution. It has no base if memory is short. */
FLA_Obj create_distributed(Tile shape, Blocking blocking, Tile local, Distribution *distribution);

/* Gives a new hierarchy host memory, in which its blocks lie one after another. */
void attach_blocks(FLA_Obj A, void *memory);

/* Moves a whole object onto an array of its shape, in any memory. */
void attach_array(FLA_Obj A, Tile array, Location where);

/* Frees what create_over allocated, and returns the object's memory. */
void *destroy(FLA_Obj A);

#endif
