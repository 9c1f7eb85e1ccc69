/* Where each block of a graph lies in its matrix. */
#include <search.h>

#include "supermatrix/graph/blocks.h"

typedef struct Matrix {
    uintptr_t address;
    unsigned number;
    dim_t view_size[2]; /* of the latest flat view that did not reach the far edge, or 0 */
} Matrix;

static int compare_addresses(const void *a, const void *b)
{
    const Matrix *first = a;
    const Matrix *second = b;

    return (first->address > second->address) - (first->address < second->address);
}

/* A hierarchy and the array under it are one matrix. NULL if there is no memory. */
static Matrix *matrix_of(Matrices *matrices, const Base *leaf)
{
    const void *address = leaf->hierarchy ? tile_address(leaf->hierarchy->storage) : leaf->buffer;
    const Matrix wanted = {(uintptr_t)address, .number = matrices->count};
    Matrix *const *known = tfind(&wanted, &matrices->by_address, compare_addresses);

    if (known)
        return *known;

    Matrix *added = malloc(sizeof *added);

    if (added)
        *added = wanted;
    if (!added || !tsearch(added, &matrices->by_address, compare_addresses)) {
        free(added);
        return NULL;
    }
    matrices->count++;
    return added;
}

/*
 * A flat view counts in its own size. One at the far edge may be short, so it uses an earlier size.
 */
static unsigned index_along(Axis axis, Matrix *matrix, FLA_Obj leaf)
{
    const dim_t offset = root_offset(leaf, axis);
    const dim_t extent = axis == ROWS ? leaf.m : leaf.n;

    if (leaf.base->hierarchy)
        return (unsigned)(offset / leaf.base->hierarchy->block_sizes[0][axis]);
    if (offset + extent < leaf.base->extent[axis])
        matrix->view_size[axis] = extent;
    else if (matrix->view_size[axis] > 0)
        return (unsigned)divide_up(offset, matrix->view_size[axis]);
    return (unsigned)(offset / max_dim(extent, 1));
}

bool name_block(Matrices *matrices, FLA_Obj leaf, BlockName *name)
{
    Matrix *matrix = matrix_of(matrices, leaf.base);

    if (matrix)
        *name = (BlockName){matrix->number, index_along(ROWS, matrix, leaf),
                            index_along(COLUMNS, matrix, leaf)};
    return matrix != NULL;
}

void free_matrices(Matrices *matrices)
{
    tdestroy(matrices->by_address, free);
}
