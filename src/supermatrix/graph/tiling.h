/*
 * How a program cuts its flat matrices, as far as the views in one graph show it. The last view
 * along an axis may be short, and so cannot tell by itself how many come before it. None of this
 * needs the lock.
 */
#ifndef TRIFLAME_SUPERMATRIX_GRAPH_TILING_H
#define TRIFLAME_SUPERMATRIX_GRAPH_TILING_H

#include "base/array.h"
#include "supermatrix/graph/blocks.h"

/* Sets the row and the column of a leaf's name, and learns from it. False if there is no memory. */
bool locate_leaf(Array *tilings, FLA_Obj leaf, BlockName *name);

#endif
