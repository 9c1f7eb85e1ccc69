#include "dispatch/scratch.h"

FLA_Obj create_located(Check *check, Location where, Tile array, Blocking blocking)
{
    const FLA_Obj A = create_over(check, array, blocking);

    if (A.base && where.backend)
        attach_array(A, array, where);
    return A;
}

static FLA_Obj create_in_blocks_of(Check *check, Tile array, FLA_Obj A)
{
    const dim_t depth = A.base->depth;
    dim_t sizes[MAX_DEPTH];

    for (dim_t level = 0; level < depth; level++)
        sizes[level] =
            block_size_at(A, depth - level, ROWS) / block_size_at(A, depth - level - 1, ROWS);
    return create_located(check, A.base->location, array, (Blocking){depth, sizes, sizes});
}

static Tile allocate(MemorySpace space, FLA_Datatype type, dim_t m, dim_t n)
{
    return space_allocate(space, type, m, n, "the workspace");
}

Scratch create_scratch(MemorySpace space, FLA_Datatype type, dim_t m, dim_t n, Blocking blocking)
{
    const Tile tile = allocate(space, type, m, n);

    return (Scratch){space, tile, create_located(space.check, space.where, tile, blocking)};
}

Scratch create_scratch_like(Check *check, FLA_Obj A, dim_t m, dim_t n)
{
    const MemorySpace space = space_of(check, A);
    const Tile tile = allocate(space, A.base->datatype, m, n);

    return (Scratch){space, tile, create_in_blocks_of(check, tile, A)};
}

Scratch describe_scratch_like(Check *check, FLA_Obj A, dim_t m, dim_t n)
{
    const Tile tile = tile_packed(A.base->datatype, m, n, NULL);

    return (Scratch){space_of(check, A), tile, create_in_blocks_of(check, tile, A)};
}

void free_scratch(Scratch scratch)
{
    if (scratch.object.base)
        destroy(scratch.object);
    space_free(scratch.space, scratch.tile);
}
