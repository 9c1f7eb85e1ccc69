/* OpenBLAS's getrf overflows on a subnormal pivot, and cannot do without pivoting. */
#include "backends/cpu/lu.h"

#include "backends/cpu/cpu.h"
#include "backends/cpu/safe_diagonal.h"
#include "backends/cpu/strided.h"
#include "base/elements.h"
#include "kernels/recursive_lu.h"

enum {
    LEAF_WIDTH = 8,
    SMALL_HEIGHT = 20, /* a matrix with no more rows is one leaf */
    VECTORS_AT_ONCE = 4,
    SEARCHED_AT_ONCE = 256, /* rows, of which only the best group is searched for the row itself */
    SHORT_COLUMN = 16       /* is searched without vectors */
};

#define TYPED_LOOPS "backends/cpu/lu_typed.h"
#include "base/each_type.h"

FLA_Error unblocked_lu(const Tile *A, const Tile *p)
{
    static FLA_Error (*const loops[])(const Tile *, int *) = {factor_s, factor_d, factor_c,
                                                              factor_z};

    return loops[type_index(A->type)](A, tile_is_empty(*p) ? NULL : tile_address(*p));
}

static Status factor_leaf(Stream *stream, Tile A, Tile p, dim_t first_row, int *pivot)
{
    const FLA_Error row = unblocked_lu(&A, &p);

    (void)stream;
    if (row != FLA_SUCCESS && *pivot == FLA_SUCCESS)
        *pivot = (int)first_row + row;
    return status_ok;
}

Status cpu_lu(Stream *stream, Tile A, Tile p, int *pivot)
{
    const LuLeaf leaf = {A.m <= SMALL_HEIGHT ? A.m : LEAF_WIDTH, factor_leaf};
    int row = FLA_SUCCESS;
    const Status status = lu_recursive(tuned_routines(), leaf, stream, A, p, 0, &row);

    if (row != FLA_SUCCESS)
        *pivot = row;
    return status;
}
