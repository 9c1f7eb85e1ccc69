#include "lapack/scratch.h"

Scratch create_scratch(MemorySpace space, FLA_Datatype type, dim_t m, dim_t n, Blocking blocking)
{
    const Tile tile = space_allocate(space, type, m, n, "the workspace");
    const FLA_Obj object = create_over(space.check, tile, blocking);

    if (object.base && is_device(space))
        attach_array(object, tile, space.where);
    return (Scratch){space, tile, object};
}

Scratch create_scratch_like(Check *check, FLA_Obj A, dim_t m, dim_t n)
{
    const dim_t depth = A.base->depth;
    dim_t sizes[MAX_DEPTH];

    for (dim_t level = 0; level < depth; level++)
        sizes[level] =
            block_size_at(A, depth - level, ROWS) / block_size_at(A, depth - level - 1, ROWS);
    return create_scratch(space_of(check, A), A.base->datatype, m, n,
                          (Blocking){depth, sizes, sizes});
}

void free_scratch(Scratch scratch)
{
    if (scratch.object.base)
        destroy(scratch.object);
    space_free(scratch.space, scratch.tile);
}
