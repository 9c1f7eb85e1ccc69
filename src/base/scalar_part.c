#include "base/scalar_part.h"

/* The blocks that hold a range. An empty one lies at an end of the view. */
static IndexRange blocks_holding(FLA_Obj A, Axis axis, IndexRange numbers)
{
    if (numbers.count == 0)
        return (IndexRange){numbers.first == 0 ? 0 : axis == ROWS ? A.m : A.n, 0};

    const dim_t first = first_share(A, axis, numbers).block;
    const dim_t last =
        first_share(A, axis, (IndexRange){numbers.first + numbers.count - 1, 1}).block;

    return (IndexRange){first, last + 1 - first};
}

static IndexRange after(IndexRange whole, BlockShare share)
{
    return (IndexRange){whole.first + share.within.count, whole.count - share.within.count};
}

static void fill_node(Check *check, FLA_Obj A, IndexRange down, IndexRange across, FLA_Obj *block)
{
    while (across.count > 0) {
        const BlockShare column = first_share(A, COLUMNS, across);

        for (IndexRange rest = down; rest.count > 0;) {
            const BlockShare row = first_share(A, ROWS, rest);

            *block++ = create_scalar_part(check, block_at(A, row.block, column.block), row.within,
                                          column.within);
            rest = after(rest, row);
        }
        across = after(across, column);
    }
}

FLA_Obj create_scalar_part(Check *check, FLA_Obj A, IndexRange down, IndexRange across)
{
    if (is_leaf(A))
        return part(A, down.first, across.first, down.count, across.count);

    const IndexRange i = blocks_holding(A, ROWS, down);
    const IndexRange j = blocks_holding(A, COLUMNS, across);
    const FLA_Obj view = part(A, i.first, j.first, i.count, j.count);

    /* A part of a part has nodes of its own, so that either may be freed first. */
    if (!A.base->cuts_blocks && scalar_rows(view) == down.count &&
        scalar_columns(view) == across.count)
        return view;

    Base *node = malloc(sizeof(Base) + view.m * view.n * sizeof(FLA_Obj));

    if (!node) {
        refuse(check, FLA_OUT_OF_MEMORY, "no memory to describe a %lu by %lu part", down.count,
               across.count);
        return (FLA_Obj){0};
    }
    *node = (Base){
        .datatype = A.base->datatype,
        .depth = A.base->depth,
        .m = view.m,
        .n = view.n,
        .rs = 1,
        .cs = max_dim(view.m, 1),
        .buffer = node + 1,
        .hierarchy = A.base->hierarchy,
        .cuts_blocks = true,
        .origin = {root_offset(A, ROWS) + down.first, root_offset(A, COLUMNS) + across.first},
        .extent = {down.count, across.count}};
    fill_node(check, A, down, across, node->buffer);
    return view_of(node);
}

void free_scalar_part(FLA_Obj A)
{
    if (!is_object(A) || !A.base->cuts_blocks)
        return;

    const FLA_Obj *blocks = A.base->buffer;

    for (dim_t k = 0; k < A.base->m * A.base->n; k++)
        free_scalar_part(blocks[k]);
    free(A.base);
}
