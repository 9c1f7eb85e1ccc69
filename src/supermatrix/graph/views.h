/* Runs a kernel whose operands include views of many blocks. This needs no lock. */
#ifndef TRIFLAME_SUPERMATRIX_GRAPH_VIEWS_H
#define TRIFLAME_SUPERMATRIX_GRAPH_VIEWS_H

#include "supermatrix/graph/kernel_call.h"

/*
 * Like run_on_cpu, but first sets tiles[k] to the numbers of each views[k] that is hierarchical.
 * The tile is part of the array under the hierarchy, or a packed copy if there is no such array.
 * Any other views[k] is a leaf or all zeros, and its tile is used as given.
 */
Status run_on_views(KernelContext context, const void *arguments, const FLA_Obj views[],
                    Tile tiles[], dim_t first_row);

#endif
