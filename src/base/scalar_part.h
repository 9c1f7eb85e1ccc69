/* Parts of a hierarchical view that are measured in numbers, and so may cut through its blocks. */
#ifndef TRIFLAME_BASE_SCALAR_PART_H
#define TRIFLAME_BASE_SCALAR_PART_H

#include "base/check.h"
#include "base/leaves.h"

/*
 * A plain view if that can hold those numbers. Otherwise new nodes in A's hierarchy, marked as
 * cuts_blocks, over views of A's leaves. After an error the result must still be freed.
 */
FLA_Obj create_scalar_part(Check *check, FLA_Obj A, IndexRange down, IndexRange across);

/* Frees such nodes, if there are any. */
void free_scalar_part(FLA_Obj A);

#endif
