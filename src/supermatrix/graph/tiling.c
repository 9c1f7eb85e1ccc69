#include "supermatrix/graph/tiling.h"

typedef struct Tiling {
    const Base *matrix;
    dim_t size[2]; /* of the latest view that stopped short of the far edge, or 0 */
} Tiling;

static Tiling *tiling_of(Array *tilings, const Base *matrix)
{
    Tiling *known = tilings->items;

    for (size_t k = 0; k < tilings->count; k++) {
        if (known[k].matrix == matrix)
            return &known[k];
    }

    Tiling *added = array_add(tilings, sizeof *added);

    if (added)
        *added = (Tiling){.matrix = matrix};
    return added;
}

static unsigned index_in(Tiling *tiling, FLA_Obj view, Axis axis)
{
    const dim_t offset = axis == ROWS ? view.offm : view.offn;
    const dim_t extent = axis == ROWS ? view.m : view.n;

    if (offset + extent < view.base->extent[axis])
        tiling->size[axis] = extent;
    else if (tiling->size[axis] > 0)
        return (unsigned)divide_up(offset, tiling->size[axis]);
    return block_index(view, axis);
}

bool locate_leaf(Array *tilings, FLA_Obj leaf, BlockName *name)
{
    if (leaf.base->hierarchy || (leaf.m == leaf.base->m && leaf.n == leaf.base->n)) {
        name->row = block_index(leaf, ROWS);
        name->column = block_index(leaf, COLUMNS);
        return true;
    }

    Tiling *tiling = tiling_of(tilings, leaf.base);

    if (!tiling)
        return false;
    name->row = index_in(tiling, leaf, ROWS);
    name->column = index_in(tiling, leaf, COLUMNS);
    return true;
}
